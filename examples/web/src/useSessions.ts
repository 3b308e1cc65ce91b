import { useCallback, useEffect, useState, useSyncExternalStore } from "react";
import type { SessionRecord } from "tavern-kit";

import { client } from "./client";
import { listSessions, startAnother, startFromCard } from "./sessions";

interface Sessions {
  /** Undefined until the server has answered. */
  sessions: SessionRecord[] | undefined;
  /** The one in the page's address, or else the latest. */
  current: SessionRecord | undefined;
  problem: string | undefined;
  reload: () => void;
  addCard: (file: File) => void;
  addAnother: (session: SessionRecord) => void;
  remove: (session: SessionRecord) => void;
  dismiss: () => void;
}

function onHashChange(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

export function useSessions(): Sessions {
  const [sessions, setSessions] = useState<SessionRecord[]>();
  const [problem, setProblem] = useState<string>();
  const chosenId = useSyncExternalStore(onHashChange, () => location.hash.slice(1));
  const current = sessions?.find(({ id }) => id === chosenId) ?? sessions?.[0];

  /** Lists the sessions once `work` is done, and goes to the one that it gives. */
  const after = useCallback((work: Promise<SessionRecord | void>, failure: string): void => {
    setProblem(undefined);
    work
      .then(async (opened) => {
        setSessions(await listSessions());
        if (opened) location.hash = opened.id;
      })
      .catch((error: Error) => setProblem(`${failure}. ${error.message}`));
  }, []);
  const reload = useCallback(() => after(Promise.resolve(), "Could not list the chats"), [after]);
  useEffect(reload, [reload]);

  // Otherwise the page would follow whichever chat became the latest.
  useEffect(() => {
    if (current && current.id !== chosenId) location.replace(`#${current.id}`);
  }, [current, chosenId]);

  return {
    sessions,
    current,
    problem,
    reload,
    addCard: (file) => after(startFromCard(file), `Could not add ${file.name}`),
    addAnother: (session) => after(startAnother(session), "Could not start a chat"),
    remove: ({ id }) =>
      after(
        client.sessions.remove({ sessionId: id }).then(() => {}),
        "Could not delete the chat",
      ),
    dismiss: () => setProblem(undefined),
  };
}
