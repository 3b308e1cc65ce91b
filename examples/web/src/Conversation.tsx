import { RefreshCw } from "lucide-react";
import { type ReactNode, useRef } from "react";
import type { SessionRecord } from "tavern-kit";

import { Composer } from "./Composer";
import { IconButton } from "./IconButton";
import { Message, Versions } from "./Message";
import { Notice } from "./Notice";
import { characterName } from "./sessions";
import { type SavedChat, useSavedChat } from "./useSavedChat";

export function Conversation({ session, onTurn }: { session: SessionRecord; onTurn: () => void }): ReactNode {
  const chat = useSavedChat(session.id);
  const { pending } = chat;
  const scroller = useRef<HTMLDivElement>(null);
  const messages = chat.messages.filter(({ role, floorId }) => role === "user" || floorId !== pending?.replacesFloorId);
  const last = chat.status === "idle" ? messages.at(-1) : undefined;

  async function send(): Promise<void> {
    chat.setDraft("");
    scroller.current?.scrollTo({ top: 0 });
    if (await chat.send(chat.draft.trim())) onTurn();
  }

  return (
    <>
      <div className="scroller" ref={scroller}>
        <div className="messages" role="log">
          {chat.hasEarlier && <button onClick={() => void chat.loadEarlier()}>Load earlier messages</button>}
          {messages.map((message) => (
            <Message key={message.id} role={message.role} text={message.content} reasoning={message.reasoning}>
              {message === last && message.role !== "user" && (
                <footer>
                  <Versions message={message} onSelect={(version) => void chat.selectPage(message.floorId, version)} />
                  {messages.at(-2)?.role === "user" && (
                    <IconButton icon={RefreshCw} label="Regenerate" onClick={() => void chat.regenerate()} />
                  )}
                </footer>
              )}
            </Message>
          ))}
          {pending?.input && <Message role="user" text={pending.input} />}
          {pending && <Message role="assistant" text={pending.text} reasoning={pending.reasoning} isPending />}
        </div>
      </div>
      <div className="dock">
        <Trouble chat={chat} />
        <Composer
          placeholder={`Message ${characterName(session)}`}
          text={chat.draft}
          onChange={chat.setDraft}
          onSend={chat.status === "idle" ? () => void send() : undefined}
          onStop={chat.canStop ? chat.stop : undefined}
        />
      </div>
    </>
  );
}

function Trouble({ chat }: { chat: SavedChat }): ReactNode {
  if (chat.status === "reconnecting") return <Notice role="status" text="Reconnecting…" />;
  const isUnsure = chat.status === "unconfirmed";
  const text = isUnsure ? "The server has not said whether it got your message." : chat.error?.message;
  if (!text) return null;
  return (
    <Notice role="alert" text={text}>
      {(isUnsure || chat.messages.length === 0) && <button onClick={() => void chat.refresh()}>Try again</button>}
    </Notice>
  );
}
