import type { ConversationHost, ConversationTurnResult } from "./conversation.js";
import { now, own } from "./core/calls.js";

type TextMode = "off" | "status" | "verbose";

export interface TextHostOptions {
  /** Standard output by default. */
  output?: { write(text: string): unknown } | ((text: string) => unknown);
  /** The reply as it streams, and a line for each tool call. `status` by default. */
  activity?: TextMode;
  /** `off` by default. */
  trace?: TextMode;
  /** `status` by default. */
  compaction?: TextMode;
}

export interface ConversationTextHost {
  host: ConversationHost;
  renderTurnResult: (result: ConversationTurnResult) => void;
}

/** Shows turns as plain text. No text from a model can steer the terminal. */
export function createConversationTextHost({
  output = process.stdout,
  ...modes
}: TextHostOptions = {}): ConversationTextHost {
  const page = own(now("conversation.createTextHost", modes));
  const show =
    (kind: string) =>
    (subject: unknown): void => {
      const text = now<string>("conversation.show", page, kind, subject);
      if (text) void (typeof output === "function" ? output(text) : output.write(text));
    };
  return {
    host: {
      events: { onActivity: show("activity") },
      compaction: { onStatus: show("compaction") },
      trace: { onEvent: show("trace") },
    },
    renderTurnResult: show("result"),
  };
}
