import type { Call } from "./call.js";

const DONE = { done: true, value: undefined } as const;

/** What a call has delivered and a `for await` loop has not yet taken. */
export class Backlog<Item> {
  #items: Item[] = [];
  #taken = 0;
  #arrival: { promise: Promise<void>; resolve: () => void } | undefined;
  #hasReader = false;

  push(item: Item): void {
    this.#items.push(item);
    this.#wake();
  }

  append(items: Item[]): void {
    for (const item of items) this.#items.push(item);
    this.#wake();
  }

  /** Without a loop nobody would catch up, and the call would never end. */
  isBehind(): boolean {
    return this.#hasReader && this.#arrival === undefined;
  }

  /**
   * Ends as `ending` does, after the call's last item. Leaving the loop cancels the call. It is no generator, since
   * one of those costs three promises an item.
   */
  read(
    call: Call,
    signal?: AbortSignal | null,
    ending: Promise<unknown> = call.result,
  ): AsyncIterableIterator<Item, void, undefined> {
    if (this.#hasReader) throw new Error("A stream can be iterated only once");
    this.#hasReader = true;
    const wake = (): void => this.#wake();
    ending.then(wake, wake);
    let hasLeft = false;
    const next = (): Promise<IteratorResult<Item, void>> => {
      if (hasLeft) return Promise.resolve(DONE);
      if (signal?.aborted) return Promise.reject(signal.reason as unknown);
      if (this.#taken < this.#items.length)
        return Promise.resolve({ done: false, value: this.#items[this.#taken++] as Item });
      this.#items = [];
      this.#taken = 0;
      return call.ended ? ending.then(() => DONE) : this.#awaitMore(call).then(next);
    };
    return {
      next,
      return() {
        hasLeft = true;
        call.cancel();
        return Promise.resolve(DONE);
      },
      [Symbol.asyncIterator]() {
        return this;
      },
    };
  }

  #awaitMore(call: Call): Promise<void> {
    if (this.#arrival) return this.#arrival.promise;
    let resolve!: () => void;
    const promise = new Promise<void>((given) => (resolve = given));
    this.#arrival = { promise, resolve };
    call.resume();
    return promise;
  }

  #wake(): void {
    this.#arrival?.resolve();
    this.#arrival = undefined;
  }
}
