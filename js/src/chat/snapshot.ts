import type { ChatMessage, ChatPending, ChatTurn, ChatUnsent } from "../../generated/api.js";
import { type ErrorInfo, type TavernError, toError } from "../errors.js";

/**
 * - `waiting`: a turn has been sent, and none of its reply has come.
 * - `stopping`: the turn was stopped, and may have been saved just before.
 * - `reconnecting`: the connection broke, and the chat is finding out what became of the turn.
 * - `unconfirmed`: it could not find out in time. `refresh` tries again.
 */
export type ChatStatus =
  "loading" | "idle" | "waiting" | "streaming" | "stopping" | "reconnecting" | "unconfirmed" | "closed";

/** A chat at one moment. It never changes, and the next one shares the parts that are the same. */
export interface ChatSnapshot {
  /** What the server has saved, oldest first. */
  readonly messages: readonly ChatMessage[];
  readonly hasEarlier: boolean;
  readonly pending: ChatPending | null;
  readonly status: ChatStatus;
  readonly canStop: boolean;
  /** What last went wrong, until the next order. */
  readonly error: TavernError | null;
  /** The user's text, given back because it was not saved. It stays until the next message is sent. */
  readonly unsent: ChatUnsent | null;
  /** This chat's turn, from when it is sent until its fate is known. Save it whenever it changes. */
  readonly unconfirmed: ChatTurn | null;
}

export const LOADING: ChatSnapshot = {
  messages: [],
  hasEarlier: false,
  pending: null,
  status: "loading",
  canStop: false,
  error: null,
  unsent: null,
  unconfirmed: null,
};

export type Patch =
  | { type: "append"; text: string; reasoning: string }
  | { type: "messages"; start: number; removed: number; added: ChatMessage[] }
  | { type: "failure"; error: ErrorInfo | null }
  // Any other sets the fields that it has.
  | { type?: undefined };

/** A string is the usual case: more of the reply, and nothing else. */
export function patched(snapshot: ChatSnapshot, patches: Patch[] | string): ChatSnapshot {
  const next = { ...snapshot };
  if (typeof patches === "string") {
    next.pending = appended(next, patches, "");
    return next;
  }
  for (const patch of patches) {
    if (patch.type === "append") {
      next.pending = appended(next, patch.text, patch.reasoning);
    } else if (patch.type === "messages") {
      const { messages } = next;
      next.messages = messages.slice(0, patch.start).concat(patch.added, messages.slice(patch.start + patch.removed));
    } else if (patch.type === "failure") {
      next.error = patch.error && toError(patch.error);
    } else {
      delete patch.type;
      Object.assign(next, patch);
    }
  }
  return next;
}

function appended(snapshot: ChatSnapshot, text: string, reasoning: string): ChatPending {
  const pending = { ...(snapshot.pending as ChatPending) };
  pending.text += text;
  pending.reasoning += reasoning;
  return pending;
}
