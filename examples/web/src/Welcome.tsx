import { Lamp } from "lucide-react";
import type { ReactNode } from "react";

import sampleCard from "./sample-card.json?raw";

interface Props {
  onChoose: () => void;
  onCard: (file: File) => void;
}

export function Welcome({ onChoose, onCard }: Props): ReactNode {
  return (
    <section className="welcome">
      <Lamp />
      <h2>Who is at the table?</h2>
      <p>Drop a character card anywhere on this page. It can be a PNG or a JSON file, as SillyTavern saves them.</p>
      <div>
        <button className="outlined primary" onClick={onChoose}>
          Choose a card
        </button>
        <button className="outlined" onClick={() => onCard(new File([sampleCard], "odile.json"))}>
          Meet Odile, the mapmaker
        </button>
      </div>
    </section>
  );
}
