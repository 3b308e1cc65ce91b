import type { ReactNode } from "react";
import { isTavernError } from "tavern-kit";

import { Notice } from "./Notice";
import type { SavedChat } from "./useSavedChat";

/** What is wrong with the chat, if anything. */
export function Trouble({ chat }: { chat: SavedChat }): ReactNode {
  const { status, error, unsent } = chat;
  const retry = <button onClick={() => void chat.refresh()}>Try again</button>;
  if (status === "reconnecting") return <Notice role="status" text="Reconnecting…" />;
  if (status === "unconfirmed") {
    return (
      <Notice role="alert" text="The server has not said whether it got your message.">
        {retry}
      </Notice>
    );
  }
  if (!error) return null;

  const isLost = isTavernError(error) && ["network", "timeout", "incomplete"].includes(error.kind);
  const cause = isLost ? "The connection to the server was lost." : error.message;
  if (unsent) return <Notice role="alert" text={`Not sent, so your message is back below. ${cause}`} />;
  return (
    <Notice role="alert" text={cause}>
      {isLost && retry}
    </Notice>
  );
}
