import type { Limits, RetryPolicy, Timeouts } from "../../generated/api.js";
import { Call, type Hooks, type Listener } from "../bridge/call.js";
import { headerPairs } from "../bridge/headers.js";
import type { Switchboard } from "../bridge/switchboard.js";
import type { HeaderValues, RequestOptions } from "../calls.js";
import { toError } from "../errors.js";

export interface TavernClientOptions {
  /** Such as `http://localhost:3000`. A prefix is kept, and a page may give only a path. */
  baseUrl: string;
  /** An API key, a client key or a token, sent as `Authorization: Bearer`. */
  apiKey?: string | undefined;
  /** For every request. */
  headers?: HeaderValues | undefined;
  /**
   * Gives headers, such as credentials, for each attempt and reconnection. It is asked once more, with `rejected`,
   * when the server has refused them: a cached token should then be renewed.
   */
  getHeaders?: Hooks["getHeaders"];
  /** Used in place of the global `fetch`, and of the addon's own HTTP client. */
  fetchImpl?: Hooks["fetchImpl"];
  timeouts?: Timeouts | undefined;
  retry?: RetryPolicy | undefined;
  limits?: Limits | undefined;
  /** Hears of every attempt. Entries hold no body, query or credential. */
  onLog?: Hooks["onLog"];
}

export interface Request {
  /** The command's `kind`, and what is particular to it. */
  command: { kind: string } & Record<string, unknown>;
  args: object;
  options: RequestOptions;
  file?: Uint8Array | undefined;
  listener?: Listener | undefined;
}

// By a registered symbol, a client from one copy of the package serves the chat store of another.
const CONNECTION = Symbol.for("tavern-kit.connection");

/** A client's settings and back end: all that its methods need to start a call. */
export class Connection {
  readonly #hooks: Hooks;
  readonly #settings: string;
  readonly #transport: () => string;

  /** `transport` names the one for the next call, among those that the back end has. */
  constructor(
    readonly switchboard: Switchboard,
    { baseUrl, apiKey, headers, timeouts, retry, limits, fetchImpl, getHeaders, onLog }: TavernClientOptions,
    transport: () => string = () => "fetch",
  ) {
    const hooks = { getHeaders: getHeaders ? true : undefined, onLog: onLog ? true : undefined };
    this.#hooks = { fetchImpl, getHeaders, onLog };
    this.#settings = members({ baseUrl, apiKey, headers: headerPairs(headers), timeouts, retry, limits, ...hooks });
    this.#transport = transport;
  }

  static of(client: object): Connection {
    const connection = (client as { [CONNECTION]?: () => Connection })[CONNECTION]?.();
    if (!connection) throw invalidInput("This is not a client from createTavernClient");
    return connection;
  }

  /** As a function, which Vue does not wrap in a proxy. */
  attachTo(client: object): void {
    Object.assign(client, { [CONNECTION]: () => this });
  }

  start({ command, args, options, file, listener }: Request): Call {
    const { accountId, callerOwner, timeouts, retry, signal } = options;
    const headers = options.headers && Object.fromEntries(headerPairs(options.headers));
    const own = members({ ...command, options: { accountId, callerOwner, headers, timeouts, retry } });
    const json = `{${own},"client":{"transport":"${this.#transport()}",${this.#settings}}}`;
    const begin = (): number => this.switchboard.port.start(json, toJson(args), file);
    return new Call(this.switchboard, this.#hooks, { begin, signal, listener });
  }
}

export function toJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch (cause) {
    throw invalidInput(`An argument cannot be sent as JSON: ${(cause as Error).message}`, cause);
  }
}

export function invalidInput(message: string, cause?: unknown): Error {
  return toError({ kind: "invalidInput", message, mayHaveRun: false }, cause);
}

function members(object: object): string {
  return toJson(object).slice(1, -1);
}
