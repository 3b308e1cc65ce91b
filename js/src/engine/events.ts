// What a session tells its subscribers. Ignore the types and fields that you do not know.
import { Feed } from "./core/feed.js";
import type { ExecutionCheckpointId, MessageId, PermissionRequestId, RequestId, SessionId, ToolUseId } from "./ids.js";
import type { JsonObject, JsonValue } from "./json.js";
import type { ConversationMessage, TokenUsage } from "./model.js";

interface Block {
  messageId: MessageId;
  index: number;
  kind: "text" | "thinking";
}
interface Call {
  id: ToolUseId;
  name: string;
}
type Trigger = "manual" | "auto" | "overflow";

interface Payloads {
  "session.created": { model: string };
  "session.resumed": { model: string; messageCount: number };
  /** A remote session's history, which replaces what has been shown. */
  "session.reloaded": { messages: ConversationMessage[] };
  "session.compacting": { trigger: Trigger };
  "session.compacted": {
    compactionId: string;
    trigger: Trigger;
    removedRange: [number, number];
    tokensBefore: number;
    tokensAfter: number;
  };
  "session.checkpointed": { checkpointId: ExecutionCheckpointId; label: string | null };
  "session.restored": { checkpointId: ExecutionCheckpointId; fromMessages: number; toMessages: number };
  "session.ended": unknown;
  /** Stands for the oldest events, which this subscriber was too late or too slow for. */
  "session.events_dropped": { count: number };
  "turn.started": { model: string };
  "turn.completed": {
    reason: "done" | "max_steps" | "budget_exceeded";
    text: string;
    steps: number;
    usage: TokenUsage;
  };
  "turn.aborted": unknown;
  /** With `recoverable`, this is a notice and the turn goes on. */
  "turn.error": { scope: string; code: string; message: string; recoverable: boolean };
  "msg.block.start": Block;
  "msg.block.end": Block;
  "msg.text.delta": { text: string };
  "msg.thinking.delta": { text: string };
  "tool.proposed": Call & { messageId: MessageId; args: JsonObject };
  "tool.permission.requested": Call & { permissionRequestId: PermissionRequestId; args: JsonObject };
  "tool.permission.decided": Call & {
    permissionRequestId: PermissionRequestId | null;
    decision: "allow" | "deny";
    decidedBy: string;
    reason: string | null;
  };
  "tool.started": Call & { args: JsonObject };
  "tool.progress": { id: ToolUseId; message: string };
  "tool.output.delta": { id: ToolUseId; text: string };
  "tool.completed": Call & { resultText: string; result: JsonValue; durationMs: number };
  "tool.failed": Call & { errorType: string; errorMessage: string; durationMs: number };
  "cost.usage.updated": { usage: TokenUsage; turnTokens: number; sessionTokens: number; requests: number };
  "mcp.connected": { server: string };
  "mcp.connect_failed": { server: string; message: string };
  "mcp.discovered": { server: string; tools: string[] };
  "mcp.closed": { server: string };
}

interface Envelope<Type> {
  type: Type;
  sessionId: SessionId;
  /** From 1, and rising across turns. */
  seq: number;
  /** Milliseconds since the Unix epoch. */
  ts: number;
  v: number;
  source: "session" | "model" | "tool" | "mcp";
  turnId?: RequestId;
}

export type SessionEventType = keyof Payloads;
export type SessionStreamEvent<Type extends SessionEventType = SessionEventType> = {
  [Each in Type]: Envelope<Each> & Payloads[Each];
}[Type];

/** @internal */
export function eventFeed(
  method: string,
  args: unknown[],
  settings: { isIdle?: boolean; signal?: AbortSignal | undefined } = {},
): Feed<SessionStreamEvent> {
  return new Feed({ method, args, unpack, ...settings });
}

/** @internal A bare string is the next delta, and otherwise the same as the event before it. */
export function unpack(batch: unknown[]): SessionStreamEvent[] {
  for (let at = 1; at < batch.length; at++) {
    const text = batch[at];
    if (typeof text !== "string") continue;
    const { type, sessionId, seq, ts, v, source, turnId } = batch[at - 1] as SessionStreamEvent;
    batch[at] = { type, text, sessionId, seq: seq + 1, ts, v, source, turnId };
  }
  return batch as SessionStreamEvent[];
}
