import type { LogEntry } from "../../generated/api.js";
import type { HeaderValues } from "../calls.js";
import { type ErrorInfo, toError } from "../errors.js";
import { onAbort } from "./abort.js";
import { headerPairs } from "./headers.js";
import { type FetchRequest, type Fetch, serveFetch } from "./host-fetch.js";
import type { Port } from "./port.js";
import type { Switchboard } from "./switchboard.js";

/** The app's functions, which the core asks for by message. */
export interface Hooks {
  fetchImpl?: Fetch | undefined;
  getHeaders?:
    ((state: { rejected: boolean }) => HeaderValues | undefined | Promise<HeaderValues | undefined>) | undefined;
  onLog?: ((entry: LogEntry) => void) | undefined;
}

/** Hears a call's messages. If it throws, the call is cancelled and rejects with that. */
export interface Listener {
  /** For `batch`, `head`, `bytes` and whatever else a command posts. */
  message?(topic: string, payload: unknown, call: Call, mailbox: number): void;
  /** Whether the reader is behind. If so, the core waits for `Call.resume`. */
  isBehind?(): boolean;
  /** The call outlives its requests, so a `getHeaders` that throws fails only one of them. */
  isLasting?: boolean;
}

export interface CallStart {
  /** Starts the task, and gives its id. */
  begin: () => number;
  signal?: AbortSignal | null | undefined;
  listener?: Listener | undefined;
}

type Outcome = { value: unknown } | { info: ErrorInfo } | { thrown: unknown };

/** One task in the core, from its command to its value or error. */
export class Call {
  readonly result: Promise<unknown>;
  ended = false;
  /** What the host's `fetch` last failed with, for the error's `cause`. */
  cause: unknown;

  readonly #switchboard: Switchboard<Port>;
  readonly #hooks: Hooks;
  readonly #listener: Listener;
  #id = 0;
  #settle!: (outcome: Outcome) => void;
  #stopWatching: (() => void) | undefined;
  #requestBody: Uint8Array<ArrayBuffer> | undefined;
  #awaitsAnswer = true;
  #isIdle = false;
  #isBusy = false;
  #pause: { mailbox: number; over: Promise<void>; end: () => void } | undefined;

  constructor(switchboard: Switchboard<Port>, hooks: Hooks, { begin, signal, listener = {} }: CallStart) {
    this.#switchboard = switchboard;
    this.#hooks = hooks;
    this.#listener = listener;
    this.result = this.#unwrap(new Promise((settle) => (this.#settle = settle)));
    if (signal?.aborted) {
      this.ended = true;
      this.#settle({ thrown: signal.reason });
      return;
    }
    this.#id = begin();
    this.#countBusy();
    if (signal) this.#stopWatching = onAbort(signal, () => this.cancel(signal.reason));
    switchboard.connect(this.#id, this);
  }

  /** Closes the call's connection, and rejects its result with `reason`. */
  cancel(reason: unknown = toError({ kind: "cancelled", message: "The call was cancelled", mayHaveRun: true })): void {
    if (this.#end({ thrown: reason })) this.#switchboard.cancel(this.#id);
  }

  /** The wasm module has trapped, so there is no task to cancel. */
  abandon(trap: unknown): void {
    this.#end({ info: { kind: "decode", message: `Tavern Kit has failed: ${String(trap)}`, mayHaveRun: true } });
  }

  /** Delivers to the task's own mailbox. */
  send(value: unknown): void {
    if (!this.ended) this.#switchboard.send(this.#id, value);
  }

  /** An idle call does not keep the process alive. */
  setIdle(isIdle: boolean): void {
    this.#isIdle = isIdle;
    this.#countBusy();
  }

  /** Lets the core go on, if it was waiting for the reader. */
  resume(): void {
    const mailbox = this.#endPause();
    if (mailbox !== undefined) this.#switchboard.send(mailbox, null);
  }

  /** While the reader is behind, what to wait for before reading more. */
  get resumed(): Promise<void> | undefined {
    return this.#pause?.over;
  }

  receive(topic: string, mailbox: number, payload: unknown): void {
    try {
      this.#handle(topic, mailbox, payload);
    } catch (thrown) {
      this.cancel(thrown);
    }
  }

  #handle(topic: string, mailbox: number, payload: unknown): void {
    const switchboard = this.#switchboard;
    switch (topic) {
      case "value":
        return void this.#end({ value: payload });
      case "error":
        return void this.#end({ info: payload as ErrorInfo });
      case "log":
        return this.#hooks.onLog?.(payload as LogEntry);
      case "headers":
        return void this.#provideHeaders(mailbox, payload as boolean);
      case "sleep": {
        // A longer delay would overflow, and ring at once.
        const timer = setTimeout(() => switchboard.send(mailbox, null), Math.min(payload as number, 2 ** 31 - 1));
        return switchboard.onRelease(mailbox, () => clearTimeout(timer));
      }
      case "drain":
        return this.#listener.isBehind?.() ? this.#beginPause(mailbox) : switchboard.send(mailbox, null);
      case "fetch": {
        const exchange = { call: this, switchboard, mailbox, body: this.#requestBody };
        this.#requestBody = undefined;
        return void serveFetch(this.#hooks.fetchImpl ?? fetch, payload as FetchRequest, exchange);
      }
      case "bytes":
        if (this.#awaitsAnswer) return void (this.#requestBody = payload as Uint8Array<ArrayBuffer>);
        break;
      case "head":
        this.#awaitsAnswer = false;
    }
    this.#listener.message?.(topic, payload, this, mailbox);
  }

  async #provideHeaders(mailbox: number, rejected: boolean): Promise<void> {
    try {
      this.#switchboard.send(mailbox, headerPairs(await this.#hooks.getHeaders?.({ rejected })));
    } catch (thrown) {
      if (this.#listener.isLasting) this.#switchboard.send(mailbox, { failure: `getHeaders threw ${String(thrown)}` });
      else this.cancel(thrown);
    }
  }

  /** Nor does a call that waits for its reader keep the process alive. */
  #countBusy(): void {
    const isBusy = !this.ended && !this.#isIdle && !this.#pause;
    if (isBusy !== this.#isBusy) this.#switchboard.countBusy(isBusy ? 1 : -1);
    this.#isBusy = isBusy;
  }

  #beginPause(mailbox: number): void {
    let end!: () => void;
    this.#pause = { mailbox, over: new Promise((resolve) => (end = resolve)), end };
    this.#countBusy();
  }

  #endPause(): number | undefined {
    const pause = this.#pause;
    if (!pause) return undefined;
    this.#pause = undefined;
    this.#countBusy();
    pause.end();
    return pause.mailbox;
  }

  #end(outcome: Outcome): boolean {
    if (this.ended) return false;
    this.ended = true;
    this.#endPause();
    this.#stopWatching?.();
    this.#switchboard.forget(this.#id);
    this.#countBusy();
    this.#settle(outcome);
    return true;
  }

  /** Made after an `await`, an error has the frames of the code that waits for it. */
  async #unwrap(pending: Promise<Outcome>): Promise<unknown> {
    const outcome = await pending;
    if ("value" in outcome) return outcome.value;
    throw "info" in outcome ? toError(outcome.info, this.cause) : outcome.thrown;
  }
}
