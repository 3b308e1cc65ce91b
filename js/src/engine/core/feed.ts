import { Backlog } from "../../bridge/backlog.js";
import type { Call } from "../../bridge/call.js";
import { begin, encodeArguments, valueOf } from "./calls.js";

// By a registered symbol, the events of one copy of the package serve the view of another.
export const LISTEN: unique symbol = /* @__PURE__ */ Symbol.for("tavern-kit.listen");

export interface FeedSource<Item> {
  method: string;
  args: unknown[];
  /** Whether waiting for more lets the process end, as it does while a session is idle. */
  isIdle?: boolean;
  signal?: AbortSignal | undefined;
  unpack?: (batch: unknown[]) => Item[];
}

/** A method that gives batches. Each loop or listener calls it anew, and so has a cursor of its own. */
export class Feed<Item> implements AsyncIterable<Item> {
  readonly #source: FeedSource<Item>;

  constructor(source: FeedSource<Item>) {
    this.#source = source;
  }

  [Symbol.asyncIterator](): AsyncIterator<Item, void, undefined> {
    const { unpack, signal } = this.#source;
    const backlog = new Backlog<Item>();
    const hear = (batch: unknown[]): void => backlog.append(unpack ? unpack(batch) : (batch as Item[]));
    const call = this.#open(hear, () => backlog.isBehind());
    return backlog.read(call, signal, valueOf(call));
  }

  /** Hands over each batch as it crossed. It gives the function that stops listening. */
  [LISTEN](hear: (batch: unknown[]) => void, fail: (error: unknown) => void): () => void {
    let isStopped = false;
    const call = this.#open(hear, () => false);
    valueOf(call).catch((error: unknown) => isStopped || fail(error));
    return () => {
      isStopped = true;
      call.cancel();
    };
  }

  #open(hear: (batch: unknown[]) => void, isBehind: () => boolean): Call {
    const { method, args, isIdle = false, signal } = this.#source;
    const message = (topic: string, batch: unknown, call: Call): void => {
      call.setIdle(isIdle && topic === "waiting");
      if (topic === "batch") hear(batch as unknown[]);
    };
    return begin(method, encodeArguments(args), { listener: { message, isBehind }, signal });
  }
}

/** As a feed's own method, for any events. */
export function listen(
  events: AsyncIterable<unknown>,
  hear: (batch: unknown[]) => void,
  fail: (error: unknown) => void,
): () => void {
  if (LISTEN in events) return (events as Feed<unknown>)[LISTEN](hear, fail);
  const iterator = events[Symbol.asyncIterator]();
  let isStopped = false;
  const read = async (): Promise<void> => {
    for (let next = await iterator.next(); !next.done && !isStopped; next = await iterator.next()) hear([next.value]);
  };
  read().catch(fail);
  return () => {
    isStopped = true;
    void iterator.return?.();
  };
}
