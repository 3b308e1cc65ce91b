import { type Handle, now, own, promised } from "../core/calls.js";
import type { EngineError } from "../errors.js";
import type { RemoteSession, RemoteSessionList } from "../protocol.js";
import { type EngineStore, type OpenedStore, engineStore } from "../store.js";

/** A runtime store fails as the engine's own stores do. */
export type RuntimeStoreError = EngineError;

/** One tenant's sessions. Another's are not found. */
export interface RuntimeTenantStore {
  session(id: string): Promise<RemoteSession | undefined>;
  /** The newest first. */
  sessions(query?: { cursor?: string | null; limit?: number }): Promise<RemoteSessionList>;
  /** Removes a session with its events and journal, unless a worker has it. True if it existed. */
  delete(id: string): Promise<boolean>;
}

/** What servers and workers share, and the only way in which they talk. */
export class RuntimeStore {
  /** The journals and checkpoints. A session or a conversation engine can use them without a server. */
  readonly sessions: EngineStore;
  readonly #handle: Handle;

  private constructor(url?: string, dir?: string) {
    const [handle, sessions] = now<[Handle, OpenedStore]>("server.openStore", url, dir);
    this.#handle = own(handle);
    this.sessions = engineStore(sessions);
  }

  /** For one process, until it ends. */
  static memory(): RuntimeStore {
    return new RuntimeStore();
  }

  /** For one process at a time, in SQLite files. */
  static open(dir: string): RuntimeStore {
    return new RuntimeStore(undefined, dir ?? "");
  }

  /** For any number of machines. It connects on first use. */
  static postgres(url: string): RuntimeStore {
    // An unset variable must be refused, and not mean memory.
    return new RuntimeStore(String(url));
  }

  /** Makes or migrates the tables. Any number of processes may do so at once. */
  async initialize(): Promise<void> {
    await this.sessions.repository.initialize();
  }

  forTenant(tenantId: string): RuntimeTenantStore {
    return {
      session: (id) => promised("server.session", this, tenantId, id),
      sessions: ({ cursor, limit = 50 } = {}) => promised("server.sessions", this, tenantId, cursor, limit),
      delete: (id) => promised("server.delete", this, tenantId, id),
    };
  }

  /** @internal */
  toJSON(): Handle {
    return this.#handle;
  }
}
