import { Backlog } from "../../bridge/backlog.js";
import { valueOf } from "./calls.js";
import { Cursor, type CursorSource } from "./cursor.js";

// By a registered symbol, the events of one copy of the package serve the view of another.
export const LISTEN: unique symbol = /* @__PURE__ */ Symbol.for("tavern-kit.listen");

export interface FeedSource<Item> extends CursorSource {
  unpack?: (batch: unknown[]) => Item[];
}

/** A method that gives batches. Each loop or listener calls it anew, and so has a cursor of its own. */
export class Feed<Item> implements AsyncIterable<Item> {
  readonly #source: FeedSource<Item>;
  readonly #cursors = new Set<Cursor>();

  constructor(source: FeedSource<Item>) {
    this.#source = source;
  }

  [Symbol.asyncIterator](): AsyncIterator<Item, void, undefined> {
    const { unpack, signal } = this.#source;
    const backlog = new Backlog<Item>();
    const hear = (batch: unknown[]): void => backlog.append(unpack ? unpack(batch) : (batch as Item[]));
    const { call } = new Cursor(this.#source, { hear, isBehind: () => backlog.isBehind() }, this.#cursors);
    return backlog.read(call, signal, valueOf(call));
  }

  /** Hands over each batch as it crossed. It gives the function that stops listening. */
  [LISTEN](hear: (batch: unknown[]) => void, fail: (error: unknown) => void): () => void {
    let isStopped = false;
    const { call } = new Cursor(this.#source, { hear }, this.#cursors);
    valueOf(call).catch((error: unknown) => isStopped || fail(error));
    return () => {
      isStopped = true;
      call.cancel();
    };
  }

  /** Answers and batches cross apart, so an answer waits for this, or it could overtake the events before it. */
  catchUp(): Promise<unknown> {
    return Promise.all(Array.from(this.#cursors, (cursor) => cursor.catchUp()));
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
