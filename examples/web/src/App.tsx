import { Menu, SquarePen, Trash2, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";

import { Conversation } from "./Conversation";
import { IconButton } from "./IconButton";
import { Notice } from "./Notice";
import { Portrait } from "./Portrait";
import { Sidebar } from "./Sidebar";
import { Welcome } from "./Welcome";
import { characterName } from "./sessions";
import { useFileDrop } from "./useFileDrop";
import { useSessions } from "./useSessions";

export function App(): ReactNode {
  const { sessions, current, problem, reload, addCard, addAnother, remove, dismiss } = useSessions();
  const [isDrawerOpen, setDrawerOpen] = useState(false);
  const dropTarget = useFileDrop(addCard);
  const picker = useRef<HTMLInputElement>(null);
  const chooseCard = (): void => picker.current?.click();

  return (
    <div className="app" {...dropTarget}>
      <input
        ref={picker}
        type="file"
        accept=".png,.json"
        multiple
        hidden
        onChange={({ target }) => {
          Array.from(target.files ?? []).forEach(addCard);
          target.value = "";
        }}
      />
      <Sidebar
        sessions={sessions ?? []}
        currentId={current?.id}
        isOpen={isDrawerOpen}
        onClose={() => setDrawerOpen(false)}
        onAdd={chooseCard}
      />
      <main>
        <header>
          <IconButton className="menu" icon={Menu} label="Chats" onClick={() => setDrawerOpen(true)} />
          {current && (
            <>
              <Portrait session={current} />
              <h1 className="clipped">{characterName(current)}</h1>
              <IconButton icon={SquarePen} label="New chat" onClick={() => addAnother(current)} />
              <IconButton
                icon={Trash2}
                label="Delete chat"
                onClick={() => confirm("Delete this chat for good?") && remove(current)}
              />
            </>
          )}
        </header>
        {current && <Conversation key={current.id} session={current} onTurn={reload} />}
        {sessions?.length === 0 && <Welcome onChoose={chooseCard} onCard={addCard} />}
      </main>
      {problem && (
        <Notice role="alert" text={problem}>
          {sessions ? (
            <IconButton icon={X} label="Dismiss" onClick={dismiss} />
          ) : (
            <button onClick={reload}>Try again</button>
          )}
        </Notice>
      )}
    </div>
  );
}
