export type TavernErrorKind = "api" | "network" | "timeout" | "cancelled" | "decode" | "incomplete" | "invalidInput";

/** An answer such as a proxy's error page, or a web site behind a wrong base URL. */
export interface StrangeAnswer {
  /** Without its query. */
  url: string;
  contentType: string;
  /** The start of the body. */
  excerpt: string;
}

/** What every error of the client tells, whatever its class. */
export interface TavernError extends Error {
  kind: TavernErrorKind;
  /** False only when the server is known not to have acted on the request, so that it is safe to resend. */
  mayHaveRun: boolean;
  /** Such as `sessions.respond`. */
  operation?: string;
  /** 200 for an error that arrived inside a stream. */
  status?: number;
  /** The server's name for the error, such as `not_found`. */
  code?: string;
  /** The server's `error.details`, with its keys as they came. */
  details?: unknown;
  /** The `x-request-id` header of the response. */
  requestId?: string;
  /** What answered, when it does not seem to be the API. */
  strangeAnswer?: StrangeAnswer;
  /** How long the server asked us to wait. */
  retryAfterMs?: number;
  /** The reply as far as it had streamed. */
  partialText?: string;
}

export interface TavernApiErrorOptions {
  message: string;
  status: number;
  code?: string | undefined;
  details?: unknown;
  requestId?: string | undefined;
}

// A program can hold several copies of this module: ESM beside CommonJS, or one under each npm alias.
const API_ERROR = Symbol.for("tavern-kit.TavernApiError");

/** The server refused or failed a call, gave an answer that cannot be read, or ended a stream early. */
export class TavernApiError extends Error implements TavernError {
  override name = "TavernApiError";
  kind: TavernErrorKind = "api";
  mayHaveRun = true;
  status: number;
  declare code?: string;
  declare details?: unknown;
  declare requestId?: string;
  declare operation?: string;
  declare strangeAnswer?: StrangeAnswer;
  declare retryAfterMs?: number;
  declare partialText?: string;

  constructor({ message, status, code, details, requestId }: TavernApiErrorOptions) {
    super(message);
    this.status = status;
    Object.assign(this, { code, details, requestId });
    Object.defineProperty(this, API_ERROR, { value: true });
  }

  static override [Symbol.hasInstance](value: unknown): boolean {
    if (this !== TavernApiError) return super[Symbol.hasInstance](value);
    return typeof value === "object" && value !== null && API_ERROR in value;
  }
}

export function isTavernApiError(value: unknown): value is TavernApiError {
  return value instanceof TavernApiError;
}

/** True for every failure of a call, except a signal's reason and what the app's own functions throw. */
export function isTavernError(value: unknown): value is TavernError {
  return typeof value === "object" && value !== null && "kind" in value && "mayHaveRun" in value;
}

/** An error as the core describes it. */
export interface ErrorInfo {
  kind: TavernErrorKind;
  message: string;
  mayHaveRun: boolean;
  status?: number | null;
  detailsJson?: string | null;
}

export function toError({ message, detailsJson, ...info }: ErrorInfo, cause?: unknown): TavernError {
  const facts = Object.fromEntries(Object.entries(info).filter(([, value]) => value !== null)) as typeof info;
  const details = detailsJson ? { details: JSON.parse(detailsJson) as unknown } : {};
  const error = blankError(info, message, cause === undefined ? {} : { cause });
  return Object.assign(error, facts, details) as TavernError;
}

function blankError({ kind, status }: Omit<ErrorInfo, "message">, message: string, options: ErrorOptions): Error {
  switch (kind) {
    case "network":
    case "timeout":
      return new TypeError(message, options);
    case "cancelled":
      return Object.assign(new Error(message), { name: "AbortError" });
    case "invalidInput":
      return new Error(message, options);
    default:
      return new TavernApiError({ message, status: status ?? 0 });
  }
}
