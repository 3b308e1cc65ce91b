import type { ReactNode } from "react";
import type { SessionRecord } from "tavern-kit";

import { characterName, portraitOf } from "./sessions";

export function Portrait({ session }: { session: SessionRecord }): ReactNode {
  const picture = portraitOf(session);
  if (picture) return <img className="portrait" src={picture} alt="" />;

  const letters = Array.from(characterName(session));
  const hue = letters.reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  return (
    <span className="portrait" style={{ background: `oklch(0.55 0.09 ${hue})` }} aria-hidden>
      {letters[0]}
    </span>
  );
}
