// All that a screen shows of a session. It is plain data, and a part that has not changed keeps its identity.
import type { PermissionRequestId, ToolUseId } from "./ids.js";
import type { JsonObject, JsonValue } from "./json.js";

export type ToolCallStatus =
  "proposed" | "awaiting_permission" | "running" | "completed" | "failed" | "denied" | "aborted";

interface ShownCall {
  id: ToolUseId;
  name: string;
  args: JsonObject;
  status: ToolCallStatus;
}

export interface ToolCallPart extends ShownCall {
  type: "toolCall";
  /** What the tool gave for the application. */
  result?: JsonValue;
  /** What the model was told. */
  resultText?: string;
  errorType?: string;
  errorMessage?: string;
  durationMs?: number;
}

export type ViewPart = { type: "text" | "thinking"; text: string } | ToolCallPart;

export interface ViewMessage {
  id: string;
  role: "user" | "assistant";
  parts: readonly ViewPart[];
}

export interface ActiveTool extends ShownCall {
  progressMessage?: string;
  /** What an answer must name, while the call waits for one. */
  permissionRequestId?: PermissionRequestId;
  /** The last 4,000 characters. */
  outputTail: string;
}

export interface ViewError {
  seq: number;
  scope: string;
  code: string;
  message: string;
  at: number;
}

export interface ViewState {
  readonly status: "idle" | "thinking" | "responding" | "tooling" | "awaiting_permission" | "compacting" | "error";
  readonly messages: readonly ViewMessage[];
  /** The calls that have not ended. */
  readonly activeTools: readonly ActiveTool[];
  readonly usage: { turnTokens: number; sessionTokens: number; requests: number };
  /** What ended the last turn, until another starts. */
  readonly lastError?: ViewError | undefined;
  /** The last 20 recoverable errors. */
  readonly notices: readonly ViewError[];
}

interface Splice {
  start: number;
  removed: number;
  added: never[];
}

/** @internal */
export type ViewPatch =
  | ({ type: "messages" | "activeTools" | "notices" } & Splice)
  | ({ type: "parts"; message: number } & Splice)
  | { type: "append"; message: number; part: number; text: string }
  | { type: "status"; status: ViewState["status"] }
  | { type: "usage"; usage: ViewState["usage"] }
  | { type: "lastError"; lastError: ViewError | null };

/** @internal */
export function patched(state: ViewState, patch: ViewPatch): ViewState {
  switch (patch.type) {
    case "parts":
      return withParts(state, patch.message, (parts) => spliced(parts, patch));
    case "append":
      return withParts(state, patch.message, (parts) => {
        const part = parts[patch.part] as Extract<ViewPart, { text: string }>;
        return parts.with(patch.part, { ...part, text: part.text + patch.text });
      });
    case "status":
      return { ...state, status: patch.status };
    case "usage":
      return { ...state, usage: patch.usage };
    case "lastError":
      return { ...state, lastError: patch.lastError ?? undefined };
    default:
      return { ...state, [patch.type]: spliced<unknown>(state[patch.type], patch) };
  }
}

function withParts(state: ViewState, at: number, change: (parts: readonly ViewPart[]) => ViewPart[]): ViewState {
  const message = state.messages[at] as ViewMessage;
  return { ...state, messages: state.messages.with(at, { ...message, parts: change(message.parts) }) };
}

function spliced<Item>(list: readonly Item[], { start, removed, added }: Splice): Item[] {
  return list.slice(0, start).concat(added, list.slice(start + removed));
}
