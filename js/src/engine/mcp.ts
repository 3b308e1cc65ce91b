import { type Handle, later, now, own } from "./core/calls.js";

/** A value of `env` or `headers` that is exactly `${NAME}` is looked up in this process's environment. */
export type McpTransport =
  | { transport: "stdio"; command: string; args?: string[]; env?: Record<string, string>; cwd?: string }
  | { transport: "http"; url: string; headers?: Record<string, string> };

export type McpServer = McpTransport & {
  /** The server's own names for the tools that may be seen and called. It approves nothing. */
  toolAllowlist?: string[];
  /** By default nothing starts until the model calls `McpDiscover`. */
  load?: "lazy" | "eager";
  enabled?: boolean;
  reconnect?: { enabled?: boolean; initialBackoffMs?: number; maxBackoffMs?: number; maxAttempts?: number };
  timeouts?: { handshakeMs?: number; listMs?: number; callMs?: number };
};

export interface McpOptions {
  servers: Record<string, McpServer>;
}

/** Connections that sessions share. Each is made on first use, and closing a session leaves it open. */
export class McpHost {
  readonly #handle: Handle;

  constructor(options: McpOptions) {
    this.#handle = own(now("openMcpHost", options));
  }

  /** Ends every connection and child process. It is safe to repeat. */
  dispose(): Promise<void> {
    return later("disposeMcpHost", this.#handle);
  }

  /** @internal */
  toJSON(): Handle {
    return this.#handle;
  }
}

export function createMcpHost(options: McpOptions): McpHost {
  return new McpHost(options);
}
