import { onAbort } from "../bridge/abort.js";
import { forget } from "./core/callbacks.js";
import { type Handle, begin, encodeArguments, later, now, own, promised, valueOf } from "./core/calls.js";
import type { Feed } from "./core/feed.js";
import { loading } from "./core/load.js";
import { type SessionStreamEvent, eventFeed } from "./events.js";
import type {
  CommandId,
  ExecutionCheckpointId,
  InputId,
  RequestId,
  SessionId,
  ToolAttemptId,
  ToolUseId,
} from "./ids.js";
import type { DurableSessionProjection, TurnOutcome } from "./journal.js";
import type { JsonObject, JsonValue } from "./json.js";
import {
  type ConversationMessage,
  type ModelService,
  type TokenUsage,
  type UserMessageContent,
  encodeSource,
} from "./model.js";
import { type SessionOptions, encodeOptions } from "./options.js";
import type { CheckpointInfo } from "./store.js";
import type { ToolResult } from "./tool.js";

export interface SendOptions {
  /** During a turn: `next` joins before the next model call, `now` cuts the current one short, `later` waits its turn. */
  priority?: "now" | "next" | "later";
  /** The input is refused unless this turn is the one that is running. */
  expectedRequestId?: RequestId | undefined;
  /** Kept with the message. */
  extensions?: JsonValue;
}

export interface SendReceipt {
  status: "started" | "steered" | "queued";
  inputId: InputId;
  requestId: RequestId;
}

export interface ToolRecord {
  id: ToolUseId;
  name: string;
  args: JsonObject;
  result: ToolResult;
  durationMs: number;
}

export interface TurnFailure {
  source: "model" | "store";
  code: string;
  message: string;
}

export interface TurnReport {
  requestId: RequestId;
  outcome: TurnOutcome;
  /** Of the last reply, as far as it got. */
  text: string;
  steps: number;
  usage: TokenUsage;
  toolResults: ToolRecord[];
  failure: TurnFailure | null;
}

export interface HistoryPage {
  messages: ConversationMessage[];
  offset: number;
  total: number;
  nextOffset: number | null;
}

export type CompactResult =
  | {
      status: "compacted";
      compactionId: string;
      removedRange: [number, number];
      checkpointId: ExecutionCheckpointId | null;
    }
  | { status: "rejected"; reason: "turn_running" | "empty_history" | "not_configured" | "hook_blocked" }
  | { status: "failed"; reason: string; checkpointId: ExecutionCheckpointId | null };

export type RestoreResult =
  | { status: "restored"; fromMessages: number; toMessages: number; checkpointId: ExecutionCheckpointId }
  | { status: "rejected"; reason: "turn_running" | "store_not_wired" | "session_mismatch" | "checkpoint_not_found" };

/** @internal */
export interface OpenedSession {
  session: Handle;
  sessionId: SessionId;
}

/** A live session. While it is idle it does not keep the process alive. Close it to free what it holds. */
export class AgentSession {
  readonly sessionId: SessionId;
  /** Each loop has its own cursor. The first gets what has happened so far, and later ones start from now. */
  readonly events: AsyncIterable<SessionStreamEvent>;
  readonly #feed: Feed<SessionStreamEvent>;
  readonly #handle: Handle;
  readonly #scope: number;
  #stopWatching: (() => void) | undefined;
  #closed: Promise<void> | undefined;

  /** @internal */
  constructor({ session, sessionId }: OpenedSession, scope: number, signal: AbortSignal | undefined) {
    this.#handle = own(session);
    this.#scope = scope;
    this.sessionId = sessionId;
    this.events = this.#feed = eventFeed("session.events", [session], { isIdle: true });
    if (signal?.aborted) this.close();
    else if (signal) this.#stopWatching = onAbort(signal, () => this.close());
  }

  /** Starts a turn, or joins the one that is running. The promise, which is safe to ignore, means that it is stored. */
  send(content: UserMessageContent, options?: SendOptions): Promise<SendReceipt> {
    const receipt = later<SendReceipt>("session.send", this.#handle, content, options);
    // A refusal is an event too.
    receipt.catch(() => {});
    void this.idle();
    return receipt;
  }

  /** Picks up a turn that was cut off or stopped. After one that ended normally, it asks the same again. */
  continue(): Promise<TurnReport> {
    return this.#ask("continue");
  }

  /** Resolves when no turn or other work is running or waiting. Views are up to date by then. */
  idle(): Promise<void> {
    return this.#ask("idle");
  }

  /** Aborts the turn, and keeps the session. */
  interrupt(): void {
    now("session.interrupt", this.#handle);
  }

  /** Aborts what is running. The events end with `session.ended`. */
  close(): void {
    void this.closeAsync();
  }

  /** Also waits for the store and for child processes. */
  closeAsync(): Promise<void> {
    return (this.#closed ??= this.#ask<void>("close").then(() => {
      this.#stopWatching?.();
      forget(this.#scope);
    }));
  }

  /** From the next turn. */
  setModel(choice: string | { client: ModelService; model: string }): void {
    now("session.setModel", this.#handle, typeof choice === "string" ? choice : encodeSource(choice));
  }

  /** A copy of the context. */
  messages(): ConversationMessage[] {
    return now("session.messages", this.#handle);
  }

  /** A page of the context, widened so that a tool call stays with its results. */
  history({ offset, limit }: { offset?: number; limit?: number } = {}): HistoryPage {
    return now("session.history", this.#handle, offset, limit);
  }

  /** What is unfinished, such as the calls that a crash cut off, and the session's totals. */
  projection(): DurableSessionProjection {
    return now("session.projection", this.#handle);
  }

  /** Records what came of a call that a crash cut off. The same command again does nothing. */
  reconcileToolOutcome(known: {
    commandId: CommandId;
    toolAttemptId: ToolAttemptId;
    outcome: ToolResult;
  }): Promise<void> {
    return this.#ask("reconcileToolOutcome", known);
  }

  /** Replaces the older messages with a summary, which loses detail. By default a checkpoint comes first. */
  compact(options?: { instructions?: string; checkpoint?: boolean }): Promise<CompactResult> {
    return this.#ask("compact", options);
  }

  checkpoint({ label }: { label?: string } = {}): Promise<CheckpointInfo> {
    return this.#ask("checkpoint", label);
  }

  /** Puts the context back as it was. It undoes nothing that a tool has done. */
  restore(id: ExecutionCheckpointId): Promise<RestoreResult> {
    return this.#ask("restore", id);
  }

  /** Makes a new session in the same store, which begins from that checkpoint. */
  fork(id: ExecutionCheckpointId): Promise<{ sessionId: SessionId; messageCount: number }> {
    return this.#ask("fork", id);
  }

  /** The oldest first. */
  listCheckpoints(): Promise<CheckpointInfo[]> {
    return this.#ask("listCheckpoints");
  }

  deleteCheckpoint(id: ExecutionCheckpointId): Promise<void> {
    return this.#ask("deleteCheckpoint", id);
  }

  /** The answer follows the events. Until then this holds the handle, since collecting it would close the session. */
  #ask<Value>(method: string, ...args: unknown[]): Promise<Value> {
    return promised<Value>(`session.${method}`, this.#handle, ...args).finally(() => this.#feed.catchUp());
  }
}

/** Opening a session never runs anything, whatever a crash left unfinished. */
export async function createSession(options: SessionOptions): Promise<AgentSession> {
  await loading();
  const args = encodeArguments([encodeOptions(options)]);
  return new AgentSession(await valueOf(begin("session.create", args)), args.scope, options.signal);
}
