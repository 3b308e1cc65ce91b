// Where sessions are kept.
import { type Handle, now, own, promised } from "./core/calls.js";
import type { EventSequence, ExecutionCheckpointId, ExecutionLeaseId, SessionId } from "./ids.js";
import type { DurableEventEnvelope, DurableSessionProjection } from "./journal.js";
import type { Awaitable } from "./json.js";
import type { ConversationMessage, MessageInput } from "./model.js";

export interface SessionSummary {
  id: SessionId;
  name: string | null;
  model: string | null;
  pinned: boolean;
  archived: boolean;
  /** Milliseconds since the Unix epoch. */
  createdAt: number;
  updatedAt: number;
  revision: number;
  head: EventSequence;
  messageCount: number;
}

export interface CatalogQuery {
  cursor?: string | null | undefined;
  /** 1 to 200, and 50 by default. */
  limit?: number;
  /** Lists the archived sessions in place of the others. */
  archived?: boolean;
}

export interface CatalogPage {
  items: SessionSummary[];
  nextCursor: string | null;
}

export interface CommitMeta {
  sessionId: SessionId;
  /** This history does not begin with the last one, so replace what you hold. Otherwise you may append. */
  rewritten: boolean;
  /** For a store's `get` to give back, so that a turn which a crash cut off can be continued. */
  recovery?: DurableSessionProjection;
}

export interface CheckpointInfo {
  /** Ids sort by time. */
  checkpointId: ExecutionCheckpointId;
  sessionId: SessionId;
  trigger: "manual" | "pre_compaction" | "pre_restore";
  label: string | null;
  messageCount: number;
  createdAt: number;
}

export interface Checkpoint extends CheckpointInfo {
  messages: ConversationMessage[];
}

export interface CheckpointStore {
  save(checkpoint: Checkpoint): Awaitable<unknown>;
  list(sessionId: SessionId): Awaitable<CheckpointInfo[]>;
  load(id: ExecutionCheckpointId): Awaitable<Checkpoint | null | undefined>;
  delete(id: ExecutionCheckpointId): Awaitable<unknown>;
}

/** It is given the whole history at every boundary of a turn. It has no lease: open each session once at a time. */
export interface SessionStore {
  create(summary: SessionSummary): Awaitable<unknown>;
  get(
    id: SessionId,
  ): Awaitable<{ history: MessageInput[]; recovery?: DurableSessionProjection | null | undefined } | null | undefined>;
  list(): Awaitable<SessionSummary[]>;
  commit(id: SessionId, history: ConversationMessage[], meta: CommitMeta): Awaitable<unknown>;
  delete(id: SessionId): Awaitable<boolean>;
  checkpoints?: CheckpointStore | undefined;
}

export interface LeaseClaim {
  sessionId: SessionId;
  owner: ExecutionLeaseId;
  host: string;
  staleMs: number;
}
export interface Lease extends LeaseClaim {
  fencingToken: number;
}

export interface Append {
  sessionId: SessionId;
  expectedHead: EventSequence;
  lease: Lease | null;
  events: DurableEventEnvelope[];
  messageCount: number;
  /** Whether they must survive a power cut. */
  mustSync: boolean;
}

/** Reads sessions, and manages the storage. */
export interface SessionRepository {
  /** Names the storage, in errors. The event store must give the same. */
  backend: string;
  initialize(): Promise<unknown>;
  summary(id: SessionId): Promise<SessionSummary | undefined>;
  /** The events that follow `after`, without those before the latest `context_replaced`. */
  read(
    id: SessionId,
    after: EventSequence,
  ): Promise<{ summary: SessionSummary; events: DurableEventEnvelope[] } | undefined>;
  readEvents(id: SessionId, after: EventSequence, limit: number): Promise<DurableEventEnvelope[]>;
  list(query: CatalogQuery): Promise<CatalogPage>;
  delete(id: SessionId): Promise<boolean>;
  /** Deletes the sessions last updated before that time, except those pinned or leased, and counts them. */
  cleanUp(beforeMs: number): Promise<number>;
  statistics(): Promise<{ sessions: number; events: number; bytes: number | null }>;
  health(): Promise<unknown>;
}

/** Writes sessions. Each method is atomic, and refuses by throwing an `EngineError`. */
export interface SessionEventStore {
  backend: string;
  create(summary: SessionSummary, events: DurableEventEnvelope[]): Promise<unknown>;
  append(append: Append): Promise<EventSequence>;
  update(
    id: SessionId,
    revision: number,
    patch: Partial<Pick<SessionSummary, "name" | "pinned" | "archived">>,
  ): Promise<SessionSummary>;
  acquire(claim: LeaseClaim): Promise<Lease>;
  renew(lease: Lease): Promise<unknown>;
  release(lease: Lease): Promise<unknown>;
}

/** A full backend, with leases and a journal. */
export interface SessionStorage {
  repository: SessionRepository;
  events: SessionEventStore;
  checkpoints?: CheckpointStore | undefined;
}

/** One of the engine's own. A session uses it without a call into JavaScript. */
export interface EngineStore extends SessionStore, SessionStorage {
  checkpoints: CheckpointStore;
}

/** @internal */
export interface OpenedStore {
  store: Handle;
  backend: string;
}

const METHODS = {
  store: ["create", "get", "list", "commit", "delete"],
  checkpoints: ["save", "list", "load", "delete"],
  repository: ["initialize", "summary", "read", "readEvents", "list", "delete", "cleanUp", "statistics", "health"],
  events: ["create", "append", "update", "acquire", "renew", "release"],
};

const handles = /* @__PURE__ */ new WeakMap<object, Handle>();

/** It lasts as long as it is held. */
export function createMemorySessionStore(): EngineStore {
  return engineStore(now("openMemoryStore"));
}

/** SQLite, in `dir/sessions.db`. Any number of processes may share it. */
export function createFileSessionStore({ dir }: { dir: string }): EngineStore {
  return engineStore(now("openFileStore", dir));
}

/** Runs the conformance suite on an empty backend of your own, and rejects at the first thing that it gets wrong. */
export function checkSessionStorage(storage: SessionStorage): Promise<void> {
  return promised("checkStorage", encodeStorage(storage));
}

/** @internal */
export function engineStore({ store, backend }: OpenedStore): EngineStore {
  own(store);
  const port = (name: keyof typeof METHODS): object =>
    Object.fromEntries(
      METHODS[name].map((method) => [method, (...args: unknown[]) => promised(`${name}.${method}`, store, ...args)]),
    );
  const ports = {
    repository: { ...port("repository"), backend },
    events: { ...port("events"), backend },
    checkpoints: port("checkpoints"),
  };
  const whole = { ...port("store"), ...ports } as EngineStore;
  handles.set(whole, store);
  return whole;
}

/** @internal */
export function encodeStore(store: SessionStore | SessionStorage): object {
  if (handles.has(store) || !("commit" in store)) return encodeStorage(store as SessionStorage);
  return { ...bound(store, "store"), checkpoints: bound(store.checkpoints, "checkpoints") };
}

/** @internal */
export function encodeStorage(storage: SessionStorage): object {
  const { repository, events, checkpoints } = storage;
  return (
    handles.get(storage) ?? {
      repository: bound(repository, "repository"),
      events: bound(events, "events"),
      checkpoints: bound(checkpoints, "checkpoints"),
    }
  );
}

/** @internal A class keeps its methods on its prototype, where JSON does not look. */
export function bound(port: object | undefined, name: keyof typeof METHODS): object | undefined {
  if (!port) return undefined;
  const members = port as Record<string, ((...args: unknown[]) => unknown) | undefined>;
  return {
    backend: members.backend,
    ...Object.fromEntries(METHODS[name].map((method) => [method, members[method]?.bind(port)])),
  };
}
