import type { Call } from "../../bridge/call.js";
import { begin, encodeArguments } from "./calls.js";

export interface CursorSource {
  method: string;
  args: unknown[];
  /** Whether waiting for more lets the process end, as it does while a session is idle. */
  isIdle?: boolean;
  signal?: AbortSignal | undefined;
}

export interface Reader {
  hear: (batch: unknown[]) => void;
  /** Only a loop can fall behind. A listener takes each batch as it comes. */
  isBehind?: () => boolean;
}

/** One reader's call of a method that gives batches. */
export class Cursor {
  readonly call: Call;
  readonly #reader: Reader;
  readonly #isIdle: boolean;
  /** Who has asked to catch up, the oldest first. The engine answers each once. */
  readonly #askers: (() => void)[] = [];

  constructor({ method, args, isIdle = false, signal }: CursorSource, reader: Reader, open: Set<Cursor>) {
    this.#reader = reader;
    this.#isIdle = isIdle;
    const message = this.#receive.bind(this);
    this.call = begin(method, encodeArguments(args), { listener: { ...reader, message }, signal });
    open.add(this);
    const close = (): void => {
      open.delete(this);
      for (const answer of this.#askers) answer();
    };
    this.call.result.then(close, close);
  }

  /** Keeps the process alive until the reader has all that has happened. It waits for no loop, which may be the caller. */
  catchUp(): Promise<void> {
    const caughtUp = new Promise<void>((answer) => this.#askers.push(answer));
    this.call.setIdle(false);
    this.call.send(null);
    return this.#reader.isBehind ? Promise.resolve() : caughtUp;
  }

  #receive(topic: string, payload: unknown, call: Call): void {
    if (topic === "caughtUp") this.#askers.shift()?.();
    call.setIdle(this.#isIdle && topic !== "batch" && this.#askers.length === 0);
    if (topic === "batch") this.#reader.hear(payload as unknown[]);
  }
}
