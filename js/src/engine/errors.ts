export type EngineErrorCode =
  | "invalid_options"
  | "assembly_failed"
  | "capability_disabled"
  | "session_closed"
  | "session_not_found"
  | "session_exists"
  | "session_store_corrupted"
  | "store_failed"
  | "turn_running"
  | "request_mismatch"
  | "nothing_to_continue"
  | "reconciliation_required"
  | "tool_attempt_not_found"
  | "lease_conflict"
  | "lease_lost"
  | "head_conflict"
  | "revision_conflict"
  | "command_conflict"
  | "checkpoints_not_wired"
  | "checkpoint_not_found"
  | "hook_blocked"
  | "turn_failed"
  | "host_failed"
  | "run_conflict"
  | "run_not_found"
  | "run_cancelled"
  | "stale_cursor";

export type AgentErrorCode =
  | "PROTOCOL_VERSION_UNSUPPORTED"
  | "INVALID_COMMAND"
  | "UNAUTHENTICATED"
  | "FORBIDDEN"
  | "SESSION_NOT_FOUND"
  | "SESSION_CONFLICT"
  | "COMMAND_CONFLICT"
  | "COMMAND_IN_PROGRESS"
  | "COMMAND_ABANDONED"
  | "STREAM_FRAME_TOO_LARGE"
  | "RATE_LIMITED"
  | "OVERLOADED"
  | "STALE_CURSOR"
  | "PERMISSION_NOT_FOUND"
  | "INTERNAL_ERROR"
  | "UNREACHABLE";

/** Misuse, or a failure of storage. A model's failure is an event, or a part of a turn's result. */
export class EngineError extends Error {
  override name = "EngineError";

  constructor(
    readonly code: EngineErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export interface AgentErrorInfo {
  code: AgentErrorCode;
  message: string;
  /** The same command may succeed later. */
  retryable: boolean;
  retryAfterMs?: number;
}

/** An agent server refused a command or a stream, or could not be reached. */
export class AgentError extends Error implements AgentErrorInfo {
  override name = "AgentError";
  readonly code: AgentErrorCode;
  readonly retryable: boolean;
  declare readonly retryAfterMs?: number;

  constructor({ code, message, retryable, ...rest }: AgentErrorInfo) {
    super(message);
    this.code = code;
    this.retryable = retryable;
    Object.assign(this, rest);
  }
}
