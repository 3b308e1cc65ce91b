import { type Handle, begin, encodeArguments, now, own, valueOf } from "./core/calls.js";
import { Feed } from "./core/feed.js";
import { type SessionStreamEvent, eventFeed } from "./events.js";
import type { InputId, RequestId } from "./ids.js";
import type { Token, UserMessageContent } from "./model.js";
import type {
  AgentCommands,
  AgentServerEvent,
  InputOptions,
  PermissionAnswer,
  RemoteSession,
  RemoteSessionList,
  SessionSnapshot,
} from "./protocol.js";

export interface AgentClientOptions {
  baseUrl: string;
  /** Sent as `Authorization: Bearer`. A function lets streams outlive a token. */
  token?: Token | undefined;
  headers?: Record<string, string>;
  /** For a command: 10 by default, which takes about half a minute. Streams reconnect for as long as they are read. */
  maxAttempts?: number;
}

export interface CommandOptions {
  /** Give your own to be able to repeat the command after your process has died. */
  commandId?: string;
  signal?: AbortSignal | undefined;
}

/** The client of an agent server. It resends a command under the same id, so that it is done once. */
export class AgentClient {
  readonly #handle: Handle;

  constructor(options: AgentClientOptions) {
    this.#handle = own(now("remote.connect", options));
  }

  async execute<Type extends keyof AgentCommands>(
    type: Type,
    data: AgentCommands[Type][0],
    { commandId, signal }: CommandOptions = {},
  ): Promise<AgentCommands[Type][1]> {
    return valueOf(begin("remote.execute", encodeArguments([this.#handle, { type, data }, commandId]), { signal }));
  }

  createSession(session: { name?: string; model?: string } = {}): Promise<RemoteSession> {
    return this.execute("session.create", session);
  }

  readSession(sessionId: string): Promise<SessionSnapshot> {
    return this.execute("session.read", { sessionId });
  }

  /** The newest first. */
  listSessions(query: { cursor?: string | null; limit?: number } = {}): Promise<RemoteSessionList> {
    return this.execute("session.list", query);
  }

  /** Opens a session that was closed, or tries one again that failed. */
  resumeSession(sessionId: string): Promise<RemoteSession> {
    return this.execute("session.resume", { sessionId });
  }

  forkSession(sessionId: string): Promise<RemoteSession> {
    return this.execute("session.fork", { sessionId });
  }

  closeSession(sessionId: string): Promise<RemoteSession> {
    return this.execute("session.close", { sessionId });
  }

  /** Resolves once the input is stored. */
  send(sessionId: string, input: UserMessageContent, options: InputOptions = {}): Promise<{ inputId: InputId }> {
    return this.execute("input.submit", { sessionId, input, ...options });
  }

  abort(sessionId: string, requestId?: RequestId): Promise<RemoteSession> {
    return this.execute("request.abort", { sessionId, requestId });
  }

  resolvePermission(sessionId: string, answer: PermissionAnswer): Promise<RemoteSession> {
    return this.execute("permission.resolve", { sessionId, ...answer });
  }

  /** The protocol's events after that one, each once and in order, until the session closes. */
  events(
    sessionId: string,
    { after, signal }: { after?: number; signal?: AbortSignal | undefined } = {},
  ): AsyncIterable<AgentServerEvent> {
    return new Feed({ method: "remote.events", args: [this.#handle, sessionId, after], signal });
  }

  /** For `createSessionView`: the history, then any turn that is running from its start, and then what happens. */
  follow(sessionId: string, { signal }: { signal?: AbortSignal | undefined } = {}): AsyncIterable<SessionStreamEvent> {
    return eventFeed("remote.follow", [this.#handle, sessionId], { signal });
  }
}
