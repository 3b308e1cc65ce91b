import { useEffect, useState } from "react";
import type { ChatTurn } from "tavern-kit";
import { useChat } from "tavern-kit/react";

import { client } from "./client";

interface Saved {
  draft: string;
  /** A turn that was sent, and is not known to have been stored. */
  unconfirmed?: ChatTurn;
}

export type SavedChat = ReturnType<typeof useChat> & { draft: string; setDraft: (text: string) => void };

/** A chat and its draft. What was typed survives a failed turn, and a reload in mid-reply. */
export function useSavedChat(sessionId: string): SavedChat {
  const key = `tavern-chat/1/${sessionId}`;
  const [saved] = useState(() => JSON.parse(sessionStorage.getItem(key) ?? '{"draft":""}') as Saved);
  const [draft, setDraft] = useState(saved.draft);
  const chat = useChat(client, { sessionId, unconfirmed: saved.unconfirmed });

  const [givenBack, setGivenBack] = useState(chat.unsent);
  if (chat.unsent !== givenBack) {
    setGivenBack(chat.unsent);
    setDraft([chat.unsent?.input, draft].filter(Boolean).join("\n"));
  }

  const unconfirmed = chat.status === "loading" ? saved.unconfirmed : (chat.unconfirmed ?? undefined);
  useEffect(() => sessionStorage.setItem(key, JSON.stringify({ draft, unconfirmed })), [key, draft, unconfirmed]);

  const { refresh } = chat;
  useEffect(() => {
    const catchUp = (): void => void refresh();
    addEventListener("online", catchUp);
    document.addEventListener("visibilitychange", catchUp);
    return () => {
      removeEventListener("online", catchUp);
      document.removeEventListener("visibilitychange", catchUp);
    };
  }, [refresh]);

  return { ...chat, draft, setDraft };
}
