// Turns that outlive the request which began them.
import {
  type ContinueOptions,
  type ConversationEngine,
  type ConversationTurnResult,
  type SubmitOptions,
  encodeTurn,
} from "./conversation.js";
import { type Handle, later, now, own } from "./core/calls.js";
import { Feed } from "./core/feed.js";
import type { EngineErrorCode } from "./errors.js";
import type { ExecutionId, PermissionRequestId } from "./ids.js";
import type { Awaitable } from "./json.js";
import type { ToolCallRequest } from "./permission.js";
import type { RunItem } from "./run-client.js";

/** At most one run is at an address. `scopeId` is your own, such as an account. */
export interface RunAddress {
  scopeId: string;
  sessionId: string;
}

export interface RunServiceOptions<Address> {
  /** 512 items, and 5 minutes after a run's end, by default. */
  replay?: { maxEventsPerRun?: number; retentionMs?: number };
  /** For addresses of another shape. */
  addressKey?: (address: Address) => string;
}

export interface StartOptions<Address, Turn> {
  address: Address;
  engine: ConversationEngine;
  /** Unless its host has an approver, approvals wait for `resolveApproval`. */
  turn: Omit<Turn, "abortSignal">;
  /** Makes the `result` item. It is awaited first, and its failure fails the run. */
  projectResult?: (result: ConversationTurnResult) => unknown;
  /** Makes the `error` item. By default that says nothing of its cause. */
  projectError?: (error: { code: EngineErrorCode; message: string }) => Awaitable<{ code: string; message: string }>;
}

export interface PendingApproval {
  requestId: PermissionRequestId;
  call: ToolCallRequest;
}
export interface ApprovalDecision {
  requestId: PermissionRequestId;
  type: "approve" | "deny";
  reason?: string;
}
export interface ReplayFrom {
  afterSequence?: number;
  signal?: AbortSignal | undefined;
}

interface OpenedRun {
  run: Handle;
  runId: ExecutionId;
}

export class ConversationRun {
  readonly runId: ExecutionId;
  readonly #handle: Handle;
  #result: Promise<ConversationTurnResult> | undefined;

  /** @internal */
  constructor({ run, runId }: OpenedRun) {
    this.#handle = own(run);
    this.runId = runId;
  }

  /** All that came of the turn, for the host. A run that was cancelled rejects with `run_cancelled`. */
  get result(): Promise<ConversationTurnResult> {
    return (this.#result ??= later("run.result", this.#handle));
  }

  /** Replays, and then follows. Leaving the loop never cancels the run. */
  events({ afterSequence, signal }: ReplayFrom = {}): AsyncIterable<RunItem> {
    return new Feed({ method: "run.events", args: [this.#handle, afterSequence], signal });
  }

  /** False if the run had ended. Otherwise it ends as cancelled, even if its turn has just succeeded. */
  cancel(): boolean {
    return now("run.cancel", this.#handle);
  }

  pendingApproval(): PendingApproval | undefined {
    return now("run.pendingApproval", this.#handle);
  }

  /** False if that request is not waiting, so that a late answer never approves the next call. */
  resolveApproval({ requestId, type, reason }: ApprovalDecision): boolean {
    return now("run.resolveApproval", this.#handle, requestId, { approved: type === "approve", reason });
  }
}

/** Make one for the process. A run's id is found only together with its address. */
export class ConversationRunService<Address = RunAddress> {
  readonly #handle: Handle;
  readonly #key: (address: Address) => unknown;

  constructor({ replay, addressKey }: RunServiceOptions<Address> = {}) {
    this.#handle = own(now("run.openService", replay));
    this.#key = (address) => (addressKey ? { scopeId: addressKey(address), sessionId: "" } : address);
  }

  /** While another run is at the address, this throws `run_conflict`. */
  startTurn(options: StartOptions<Address, SubmitOptions>): ConversationRun {
    return this.#start(options, options.turn.prompt ?? "");
  }

  startContinue(options: StartOptions<Address, ContinueOptions>): ConversationRun {
    return this.#start(options, null);
  }

  subscribe({
    address,
    runId,
    afterSequence,
    signal,
  }: ReplayFrom & { address: Address; runId: string }): AsyncIterable<RunItem> {
    return new Feed({
      method: "run.subscribe",
      args: [this.#handle, this.#key(address), runId, afterSequence],
      signal,
    });
  }

  getActiveRun(address: Address): ConversationRun | undefined {
    return this.#find("run.active", address);
  }

  /** One that is running, or that ended within the retention time. */
  getRetainedRun(address: Address, runId: string): ConversationRun | undefined {
    return this.#find("run.retained", address, runId);
  }

  getPendingApproval(address: Address): PendingApproval | undefined {
    return this.getActiveRun(address)?.pendingApproval();
  }

  #start(
    { address, engine, turn, projectResult, projectError }: StartOptions<Address, ContinueOptions>,
    prompt: unknown,
  ): ConversationRun {
    const args = [
      this.#handle,
      this.#key(address),
      engine,
      turn.sessionId,
      prompt,
      encodeTurn(turn),
      { projectResult, projectError },
    ];
    const run = new ConversationRun(now("run.start", ...args));
    // Waiting for it keeps the process alive, and its failure is among the items too.
    run.result.catch(() => {});
    return run;
  }

  #find(method: string, address: Address, runId?: string): ConversationRun | undefined {
    const found = now<OpenedRun | undefined>(method, this.#handle, this.#key(address), runId);
    return found && new ConversationRun(found);
  }
}
