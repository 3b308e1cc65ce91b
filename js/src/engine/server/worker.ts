import { abortable } from "../conversation.js";
import { later } from "../core/calls.js";
import type { SessionId } from "../ids.js";
import type { Awaitable } from "../json.js";
import { type SessionOptions, encodeOptions } from "../options.js";
import type { RuntimeStore } from "./store.js";

export interface HostedSession {
  tenantId: string;
  sessionId: SessionId;
  model: string | null;
}

export interface AgentWorkerOptions {
  store: RuntimeStore;
  /** Gives a session's model, tools and rules, each time that it has work. Without `askUser`, its client is asked. */
  sessionRunner: (
    session: HostedSession,
  ) => Awaitable<Omit<SessionOptions, "store" | "resume" | "sessionId" | "signal">>;
  workerId?: string;
  /** Sessions at once: 64 by default. */
  capacity?: number;
  /** How long its sessions wait if it falls silent: 15 seconds by default. */
  leaseMs?: number;
  /** Between looks for sessions whose worker has died: 250 by default. */
  pollMs?: number;
  /** Until an unanswered approval is denied: 5 minutes by default. */
  approvalTimeoutMs?: number;
  /** How long `stop` lets turns finish before it hands them off: 20 seconds by default. */
  drainMs?: number;
}

/** Runs hosted sessions, from the moment that it is made. Any number can share a store, and any of them can die. */
export class AgentWorker {
  readonly #stop = new AbortController();
  readonly #running: Promise<void>;

  constructor({ store, sessionRunner, ...options }: AgentWorkerOptions) {
    const run = async (session: HostedSession): Promise<object> => encodeOptions(await sessionRunner(session));
    this.#running = abortable(this.#stop.signal, (stop) => later("server.work", store, stop, run, options));
  }

  /** Claims no more, lets turns finish, and hands the rest to other workers. */
  stop(): Promise<void> {
    this.#stop.abort();
    return this.#running;
  }
}
