import { ArrowUp, Square } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";

import { IconButton } from "./IconButton";

/** On a phone Enter adds a line, and a keyboard that opened by itself would cover the chat. */
const hasKeyboard = matchMedia("(pointer: fine)").matches;

interface Props {
  placeholder: string;
  text: string;
  onChange: (text: string) => void;
  /** Each is absent while it cannot be done. */
  onSend: (() => void) | undefined;
  onStop: (() => void) | undefined;
}

export function Composer({ placeholder, text, onChange, onSend, onStop }: Props): ReactNode {
  const send = text.trim() ? onSend : undefined;

  function onKeyDown(event: KeyboardEvent): void {
    // Enter and Escape also end a word in a Chinese or Japanese input method.
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") onStop?.();
    if (event.key === "Enter" && hasKeyboard && !event.shiftKey) {
      event.preventDefault();
      send?.();
    }
  }

  return (
    <div className="composer">
      <textarea
        aria-label="Message"
        rows={1}
        autoFocus={hasKeyboard}
        placeholder={placeholder}
        value={text}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={onKeyDown}
      />
      {onStop ? (
        <IconButton className="primary" icon={Square} label="Stop" onClick={onStop} />
      ) : (
        <IconButton className="primary" icon={ArrowUp} label="Send" disabled={!send} onClick={send} />
      )}
    </div>
  );
}
