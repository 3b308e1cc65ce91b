import { RefreshCw } from "lucide-react";
import { type ReactNode, useRef } from "react";
import type { SessionRecord } from "tavern-kit";

import { Composer } from "./Composer";
import { Message, Versions } from "./Message";
import { Trouble } from "./Trouble";
import { characterName, textOf } from "./sessions";
import { useSavedChat } from "./useSavedChat";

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
            <Message key={message.id} role={message.role} text={textOf(message, session)} reasoning={message.reasoning}>
              {message === last && message.role !== "user" && (
                <footer>
                  <Versions message={message} onSelect={(version) => void chat.selectPage(message.floorId, version)} />
                  {messages.at(-2)?.role === "user" && (
                    <button onClick={() => void chat.regenerate()}>
                      <RefreshCw /> Regenerate
                    </button>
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
