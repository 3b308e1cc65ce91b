import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useDeferredValue } from "react";
import type { ChatMessage } from "tavern-kit";

import { IconButton } from "./IconButton";
import { Markdown } from "./Markdown";

interface Props {
  role: string;
  text: string;
  reasoning?: string | null;
  isPending?: boolean;
  children?: ReactNode;
}

export function Message({ role, text, reasoning, isPending, children }: Props): ReactNode {
  // Typing and Stop come before laying out a long reply again.
  const shown = useDeferredValue(text);
  return (
    <article className={role === "user" ? "user" : "reply"} aria-busy={isPending}>
      {reasoning && (
        <details>
          <summary>Thoughts</summary>
          {reasoning}
        </details>
      )}
      <Markdown text={shown} />
      {children}
    </article>
  );
}

/** Steps through a card's greetings, or the swipes of an imported chat. */
export function Versions({
  message,
  onSelect,
}: {
  message: ChatMessage;
  onSelect: (version: number) => void;
}): ReactNode {
  const { version, versionCount } = message;
  if (versionCount < 2) return null;
  return (
    <>
      <IconButton icon={ChevronLeft} label="Previous version" onClick={() => onSelect(version - 1 || versionCount)} />
      <span>
        {version} / {versionCount}
      </span>
      <IconButton icon={ChevronRight} label="Next version" onClick={() => onSelect((version % versionCount) + 1)} />
    </>
  );
}
