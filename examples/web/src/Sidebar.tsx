import { Lamp, Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { SessionRecord } from "tavern-kit";

import { Portrait } from "./Portrait";
import { characterName } from "./sessions";

const when = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

interface Props {
  sessions: SessionRecord[];
  currentId: string | undefined;
  /** On a phone, where it is a drawer. */
  isOpen: boolean;
  onClose: () => void;
  onAdd: () => void;
}

export function Sidebar({ sessions, currentId, isOpen, onClose, onAdd }: Props): ReactNode {
  return (
    <>
      {isOpen && <div className="backdrop" onClick={onClose} />}
      <nav aria-label="Chats" className={isOpen ? "open" : undefined} onClick={onClose}>
        <h2>
          <Lamp /> Tavern
        </h2>
        <button className="outlined" onClick={onAdd}>
          <Plus /> Add a card
        </button>
        <ul>
          {sessions.map((session) => (
            <li key={session.id}>
              <a href={`#${session.id}`} aria-current={session.id === currentId}>
                <Portrait session={session} />
                <div>
                  <span className="clipped">{session.title ?? characterName(session)}</span>
                  <time>{when.format(session.updatedAt)}</time>
                </div>
              </a>
            </li>
          ))}
        </ul>
      </nav>
    </>
  );
}
