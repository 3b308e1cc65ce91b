// A session's record, and what it adds up to.
import type { CommandId, EventId, EventSequence, InputId, RequestId, SessionId, ToolAttemptId } from "./ids.js";
import type { JsonValue } from "./json.js";
import type { ContentBlock, ConversationMessage, TokenUsage, ToolCallBlock } from "./model.js";

export type TurnOutcome = "done" | "max_steps" | "budget_exceeded" | "interrupted" | "error";

export interface DurableEventEnvelope {
  schemaVersion: number;
  eventId: EventId;
  sequence: EventSequence;
  sessionId: SessionId;
  /** `context_replaced` holds the whole state, so a session loads from the latest one. */
  type: string;
  data: JsonValue;
  recordedAt: number;
  commandId?: CommandId;
  requestId?: RequestId;
  step?: number;
}

/** What is unfinished in a session, and its totals. */
export interface DurableSessionProjection {
  pendingInputs: { inputId: InputId; content: ContentBlock[] }[];
  /** The turn that is running, or that a crash cut off. */
  openTurn: { requestId: RequestId } | null;
  /** Calls of the last reply that have no result. */
  openCalls: {
    call: Omit<ToolCallBlock, "type">;
    stage: "scheduled" | "awaiting_permission" | "started";
    toolAttemptId?: ToolAttemptId;
  }[];
  lastOutcome: TurnOutcome | null;
  usage: TokenUsage;
  requests: number;
}

export interface SessionState {
  head: EventSequence;
  messages: ConversationMessage[];
  projection: DurableSessionProjection;
}
