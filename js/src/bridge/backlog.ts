import type { Call } from "./call.js";

/** What a call has delivered and a `for await` loop has not yet taken. */
export class Backlog<Item> {
  #items: Item[] = [];
  #wake: (() => void) | undefined;
  #hasReader = false;

  push(item: Item): void {
    this.#items.push(item);
    this.#wake?.();
    this.#wake = undefined;
  }

  /** Without a loop nobody would catch up, and the call would never end. */
  isBehind(): boolean {
    return this.#hasReader && this.#wake === undefined;
  }

  /** Ends as the call does, after its last item. Leaving the loop cancels the call. */
  async *read(call: Call, signal?: AbortSignal | null): AsyncGenerator<Item, void, undefined> {
    if (this.#hasReader) throw new Error("A stream can be iterated only once");
    this.#hasReader = true;
    const wake = (): void => this.#wake?.();
    call.result.then(wake, wake);
    try {
      while (this.#items.length > 0 || !call.ended) {
        if (this.#items.length === 0) await this.#arrival(call);
        for (const item of this.#items.splice(0)) {
          signal?.throwIfAborted();
          yield item;
        }
      }
      await call.result;
    } finally {
      call.cancel();
    }
  }

  #arrival(call: Call): Promise<void> {
    return new Promise((wake) => {
      this.#wake = wake;
      call.resume();
    });
  }
}
