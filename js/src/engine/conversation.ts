// A catalog of durable sessions, where each call waits for a whole turn.
import { onAbort } from "../bridge/abort.js";
import { type Handle, later, now, own, promised } from "./core/calls.js";
import type { SessionStreamEvent } from "./events.js";
import type { SessionId } from "./ids.js";
import type { TurnOutcome } from "./journal.js";
import type { ConversationMessage, TokenUsage, UserMessageContent } from "./model.js";
import { type SessionOptions, encodeOptions } from "./options.js";
import { type Approver, encodeApprover } from "./permission.js";
import type { ToolRecord, TurnFailure } from "./session.js";
import {
  type CatalogPage,
  type CatalogQuery,
  type SessionStorage,
  type SessionSummary,
  encodeStorage,
} from "./store.js";
import type { ErasedToolDefinition } from "./tool.js";

type Listener = (event: SessionStreamEvent) => void;

export interface ConversationEngineOptions extends Omit<
  SessionOptions,
  "store" | "resume" | "sessionId" | "initialMessages" | "signal" | "tools"
> {
  /** The folder that the file tools work in. */
  workspaceRoot?: string | undefined;
  /** Holds `chat-sessions`, `memory`, `traces` and `artifacts`. */
  stateRoot: string;
  /** Added to the system prompt. */
  systemContext?: string;
  /** A list is short for `{ custom }`. */
  tools?: SessionOptions["tools"] | ErasedToolDefinition[];
  /** False leaves out the tools for notes that outlive sessions. */
  memory?: boolean;
  /** Keeps the sessions, in place of SQLite under the state root. */
  persistence?: SessionStorage;
}

/** How a turn reaches the application. */
export interface ConversationHost {
  events?: { onActivity?: Listener };
  approvals?: { requestToolApproval?: Approver };
  compaction?: { onStatus?: Listener };
  /** All events but deltas and progress. */
  trace?: { onEvent?: Listener };
}

export interface ContinueOptions {
  sessionId: string;
  host?: ConversationHost | undefined;
  /** Interrupts the turn, which then resolves with the outcome `interrupted`. */
  abortSignal?: AbortSignal | undefined;
  maxSteps?: number;
}

export interface SubmitOptions extends ContinueOptions {
  prompt: UserMessageContent;
}

export interface Artifact {
  id: string;
  sessionId: SessionId;
  name: string;
  bytes: number;
  createdAt: number;
}

export interface ConversationTurnResult {
  outcome: TurnOutcome;
  /** The reply, or why there is none. */
  summary: string;
  failure?: TurnFailure;
  session: SessionSummary;
  /** JSON Lines. Null if it could not be written. */
  traceFile: string | null;
  artifacts: Artifact[];
  toolResults: ToolRecord[];
  usage: TokenUsage;
}

interface NewSession {
  id?: string;
  name?: string;
  model?: string;
}

export interface ConversationEngine {
  sessions: {
    create(session?: NewSession): Promise<SessionSummary>;
    /** Of any number of callers, in any processes, one creates the session and all get it. */
    ensure(session: NewSession & { id: string }): Promise<{ session: SessionSummary; created: boolean }>;
    readExisting(id: string): Promise<SessionSummary | undefined>;
    /** As `readExisting`, but an empty catalog first gets the session `session-1`. */
    read(id: string): Promise<SessionSummary | undefined>;
    /** The context, for showing it. */
    messages(id: string): Promise<ConversationMessage[]>;
    /** Pinned sessions first, then the latest. */
    listCatalog(query?: CatalogQuery): Promise<CatalogPage>;
    rename(id: string, name: string): Promise<SessionSummary>;
    setPinned(id: string, pinned: boolean): Promise<SessionSummary>;
    setArchived(id: string, archived: boolean): Promise<SessionSummary>;
    /** Also removes its checkpoints, traces and artifacts. It is refused during a turn. True if it existed. */
    delete(id: string): Promise<boolean>;
  };
  turns: {
    /** While another turn has the session, in any process, this rejects with `lease_conflict`. */
    submit(turn: SubmitOptions): Promise<ConversationTurnResult>;
    /** Picks up the last run. It is not the way to send a second message. */
    continue(turn: ContinueOptions): Promise<ConversationTurnResult>;
  };
  artifacts: {
    list(query: { sessionId: string }): Promise<Artifact[]>;
    read(id: string): Promise<{ artifact: Artifact; content: string } | undefined>;
  };
  /** Aborts the turns that are running, and waits for the store and for child processes. */
  close(): Promise<void>;
}

/** Make one for the application. */
export function createConversationEngine({
  tools,
  persistence,
  ...options
}: ConversationEngineOptions): ConversationEngine {
  const session = encodeOptions({ ...options, tools: Array.isArray(tools) ? { custom: tools } : tools });
  const engine = own(now("conversation.open", { ...session, persistence: persistence && encodeStorage(persistence) }));
  const method =
    (name: string) =>
    (...args: unknown[]): Promise<never> =>
      promised(`conversation.${name}`, engine, ...args);
  const whole: ConversationEngine & { toJSON(): Handle } = {
    sessions: {
      create: method("create"),
      ensure: (session) => method("ensure")(session.id, session),
      readExisting: method("readExisting"),
      read: method("read"),
      messages: method("messages"),
      listCatalog: method("listCatalog"),
      rename: method("rename"),
      setPinned: method("setPinned"),
      setArchived: method("setArchived"),
      delete: method("delete"),
    },
    turns: {
      submit: (turn) =>
        abortable(turn.abortSignal, (signal) =>
          method("submit")(turn.sessionId, turn.prompt, encodeTurn(turn, signal)),
        ),
      continue: (turn) =>
        abortable(turn.abortSignal, (signal) => method("continue")(turn.sessionId, encodeTurn(turn, signal))),
    },
    artifacts: { list: ({ sessionId }) => method("listArtifacts")(sessionId), read: method("readArtifact") },
    close: () => later("conversation.close", engine),
    toJSON: () => engine,
  };
  return whole;
}

/** @internal */
export function encodeTurn({ host = {}, maxSteps }: ContinueOptions, signal?: Handle): object {
  const { events, compaction, trace, approvals } = host;
  return {
    onActivity: events?.onActivity?.bind(events),
    onCompaction: compaction?.onStatus?.bind(compaction),
    onTrace: trace?.onEvent?.bind(trace),
    approve: encodeApprover(approvals?.requestToolApproval?.bind(approvals)),
    maxSteps,
    signal,
  };
}

/** @internal Gives `work` the engine's own kind of signal. */
export function abortable<Value>(
  signal: AbortSignal | undefined,
  work: (signal?: Handle) => Promise<Value>,
): Promise<Value> {
  if (!signal) return work();
  const token = own(now("conversation.createSignal"));
  const abort = (): void => now("conversation.abort", token);
  if (signal.aborted) abort();
  return work(token).finally(onAbort(signal, abort));
}
