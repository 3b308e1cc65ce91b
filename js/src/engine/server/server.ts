import type { IncomingMessage, ServerResponse } from "node:http";
import { type Handle, begin, encodeArguments, now, own, valueOf } from "../core/calls.js";
import type { Awaitable } from "../json.js";
import type { ModelConfig } from "../model.js";
import type { Capabilities } from "../permission.js";
import type { Scope } from "../protocol.js";
import type { RuntimeStore } from "./store.js";

export interface Principal {
  /** All of a tenant's subjects see all of its sessions. Give each user a tenant to keep them apart. */
  tenantId: string;
  /** Only the subject whose input a turn is answering can approve its calls. */
  subject: string;
  scopes: Scope[];
  /** In Unix milliseconds. Event streams end then too. */
  expiresAt?: number;
  /** The aliases that it may use. By default, all. */
  models?: string[];
  /** For token mode, in place of the gateway's. */
  capabilities?: Capabilities;
}

export interface AgentServerOptions {
  store: RuntimeStore;
  /** Says who sent a request, or nothing for a stranger. The request has no body. */
  authenticate?: (request: Request) => Awaitable<Principal | null | undefined>;
  /** At least 32 random bytes. Tokens from `mintToken` are then taken without asking `authenticate`. */
  tokenSecret?: string | undefined;
  /** For each tenant. By default 8, 64, 600, 100 and 2,000. */
  limits?: Partial<
    Record<"concurrentCommands" | "queuedCommands" | "requestsPerMinute" | "activeSessions" | "openStreams", number>
  >;
  /** Serves token mode. */
  gateway?: {
    models: Record<string, ModelConfig>;
    defaultModel?: string;
    capabilities?: Capabilities;
    adjudicator?: string;
  };
}

interface Head {
  status: number;
  headers: [string, string][];
  body: Handle;
}

/** The server of the remote protocol. It keeps nothing but its limits, so any number can share a store. */
export class AgentServer {
  readonly #handle: Handle;
  readonly #tokenSecret: string | undefined;

  constructor({ store, authenticate, ...options }: AgentServerOptions) {
    const ask = (method: string, url: string, headers: [string, string][]): unknown =>
      authenticate?.(new Request(url, { method, headers }));
    this.#handle = own(now("server.open", store, { ...options, authenticate: authenticate && ask }));
    this.#tokenSecret = options.tokenSecret;
  }

  /** For any stack that speaks `Request` and `Response`. The paths begin with `/v1`. */
  readonly handle = async (request: Request): Promise<Response> => {
    const text = request.body?.pipeThrough(new TextDecoderStream()).getReader();
    const read = async (): Promise<string | undefined> => (await text?.read())?.value;
    const args = encodeArguments([
      this.#handle,
      request.method,
      request.url,
      Object.fromEntries(request.headers),
      read,
    ]);
    const { body, ...head } = await valueOf<Head>(begin("server.handle", args));
    return new Response(streamOf(own(body)), head);
  };

  /** For `node:http` and Express. */
  readonly listener = (incoming: IncomingMessage, outgoing: ServerResponse): void => {
    this.#relay(incoming, outgoing).catch(() => outgoing.destroy());
  };

  /** A token for a device. It is good for 15 minutes by default. */
  mintToken({ ttlMs = 900_000, ...principal }: Omit<Principal, "expiresAt"> & { ttlMs?: number }): string {
    return now("server.mintToken", this.#tokenSecret ?? "", { ...principal, expiresAt: Date.now() + ttlMs });
  }

  /** Fails `readyz` and ends the streams, so that their clients move to another server. */
  drain(): void {
    now("server.drain", this.#handle);
  }

  async #relay(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const { method = "GET", url = "/", headersDistinct } = incoming;
    const headers = Object.entries(headersDistinct).map<[string, string]>(([name, values = []]) => [
      name,
      values.join(", "),
    ]);
    const body = method === "GET" || method === "HEAD" ? null : incoming;
    const response = await this.handle(
      new Request(`http://localhost${url}`, { method, headers, body, duplex: "half" } as RequestInit),
    );
    outgoing.writeHead(response.status, [...response.headers].flat());
    await process
      .getBuiltinModule("stream/promises")
      .pipeline(process.getBuiltinModule("stream").Readable.fromWeb(response.body as never), outgoing);
  }
}

/** It reads only as its reader does. The body is freed at once, since it holds one of its tenant's places. */
function streamOf(body: Handle): ReadableStream<Uint8Array> {
  const stop = new AbortController();
  const free = (): void => now("free", body);
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const piece = await valueOf<string | undefined>(
        begin("server.read", encodeArguments([body]), { signal: stop.signal }),
      );
      if (piece !== undefined) return controller.enqueue(new TextEncoder().encode(piece));
      controller.close();
      free();
    },
    cancel(): void {
      stop.abort();
      free();
    },
  });
}
