import type { Errand } from "./core/callbacks.js";
import { Feed } from "./core/feed.js";
import type { SessionStreamEvent } from "./events.js";
import type { ExecutionId } from "./ids.js";
import type { JsonValue } from "./json.js";

/** Any number of activities, and then one ending. They are numbered from 1, without gaps. */
export type RunItem = { runId: ExecutionId; sequence: number; timestamp: number } & (
  | { kind: "activity"; activity: SessionStreamEvent }
  | { kind: "result"; result: JsonValue }
  | { kind: "cancelled" }
  | { kind: "error"; error: { code: string; message: string } }
);

export interface FollowRunOptions {
  /** Opens your own stream of the items after that one. An error with the code `stale_cursor` or `run_not_found` is final. */
  connect: (afterSequence: number, signal: AbortSignal) => AsyncIterable<RunItem>;
  afterSequence?: number;
  /** Failures in a row: 10 by default. */
  maxAttempts?: number;
  signal?: AbortSignal | undefined;
}

/** A run's items, each once and in order, over connections that break. A gap is the error `STALE_CURSOR`. */
export function followRun({ connect, afterSequence, maxAttempts, signal }: FollowRunOptions): AsyncIterable<RunItem> {
  async function open(this: Errand, after: number): Promise<void> {
    for await (const item of connect(after, this.signal)) if (!this.emit(item)) return;
  }
  return new Feed({ method: "remote.followRun", args: [open, afterSequence, maxAttempts], signal });
}
