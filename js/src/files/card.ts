import { type FileContent, bytesOf, call } from "./wasm.js";

/** The version of the Character Card specification. V1 is flat, and the others keep their fields in `data`. */
export type CardSpec = "v1" | "v2" | "v3";

export interface Card {
  spec: CardSpec;
  /** The known fields. */
  character: CardCharacter;
  /** What `imports.character` takes: the whole card, with mistyped fields repaired. */
  payload: Record<string, unknown>;
  /** The JSON as it came. */
  source: Record<string, unknown>;
  /** One sentence for each thing that was repaired. */
  warnings: string[];
}

/** Under the specification's own names. A field that the card lacks is empty, and `{{char}}` is left as it is. */
export interface CardCharacter {
  name: string;
  /** When not empty, it stands for `{{char}}` in place of the name. */
  nickname: string;
  description: string;
  personality: string;
  scenario: string;
  /** The greeting that opens a chat. */
  first_mes: string;
  alternate_greetings: string[];
  /** Example dialogues, each after a `<START>` line. */
  mes_example: string;
  system_prompt: string;
  post_history_instructions: string;
  /** For the user to read. It is never part of a prompt. */
  creator_notes: string;
  creator: string;
  character_version: string;
  tags: string[];
  character_book: Lorebook | null;
}

/** Pieces of background that join the prompt when the chat mentions them. */
export interface Lorebook {
  /** How many of the latest messages are searched for keys. */
  scan_depth: number | null;
  token_budget: number | null;
  /** Whether one entry's content can bring in another. */
  recursive_scanning: boolean;
  entries: LoreEntry[];
}

export interface LoreEntry {
  keys: string[];
  secondary_keys: string[];
  content: string;
  enabled: boolean;
  /** Always in the prompt, whatever the keys. */
  constant: boolean;
  /** One of the secondary keys must be mentioned too. */
  selective: boolean;
  case_sensitive: boolean;
  /** Lower comes first. */
  insertion_order: number;
  position: "before_char" | "after_char";
}

/** Reads a PNG or JSON character card of version 1, 2 or 3. The content decides, not the file's name. */
export function readCard(file: FileContent): Card {
  return JSON.parse(call((wasm) => wasm.readCard(bytesOf(file, wasm.maxCardBytes())))) as Card;
}

/** A card's JSON in another version's layout. Unknown keys stay. */
export function convertCard(json: Record<string, unknown>, spec: CardSpec): Record<string, unknown> {
  const converted = call((wasm) => wasm.convertCard(bytesOf(JSON.stringify(json), wasm.maxCardBytes()), spec));
  return JSON.parse(converted) as Record<string, unknown>;
}

/** The picture with this card's JSON in place of any card that it held. */
export function writeCardPng(
  json: Record<string, unknown>,
  image: ArrayBuffer | ArrayBufferView,
): Uint8Array<ArrayBuffer> {
  const png = call((wasm) => {
    const limit = wasm.maxCardBytes();
    return wasm.writeCardPng(bytesOf(JSON.stringify(json), limit), bytesOf(image, limit));
  });
  return png as Uint8Array<ArrayBuffer>;
}
