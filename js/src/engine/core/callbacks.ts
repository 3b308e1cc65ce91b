// The application's functions, as the engine calls them. Those among one call's arguments make a scope, which is
// kept until the engine lets go of it.
import type { EnginePort } from "../../bridge/port.js";
import type { Switchboard } from "../../bridge/switchboard.js";
import { guarded } from "../../guarded.js";
import { EngineError } from "../errors.js";

type Callback = (this: Errand | undefined, ...args: unknown[]) => unknown;
type Summons = [scope: number, index: number, args: unknown[]];

export interface Encoded {
  json: string;
  /** 0 when there are no functions. */
  scope: number;
}

const scopes = new Map<number, Callback[]>();
let lastScope = 0;

/** What a callback that the engine waits for has as `this`. */
export class Errand {
  readonly #switchboard: Switchboard<EnginePort>;
  readonly #mailbox: number;
  #controller: AbortController | undefined;
  #isOver = false;

  constructor(switchboard: Switchboard<EnginePort>, mailbox: number) {
    this.#switchboard = switchboard;
    this.#mailbox = mailbox;
    switchboard.onRelease(mailbox, () => {
      this.#isOver = true;
      this.#controller?.abort();
    });
  }

  /** Fires once the engine no longer waits. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#isOver) this.#controller.abort();
    return this.#controller.signal;
  }

  /** Sends an item ahead of the result. False if nobody listens any more. */
  emit(item: unknown): boolean {
    this.#switchboard.send(this.#mailbox, { is: "item", item });
    return !this.#isOver;
  }

  async run([scope, index, args]: Summons): Promise<void> {
    // With wasm, the application's own call may still be on the stack.
    const callback = await Promise.resolve(scopes.get(scope)?.[index]);
    try {
      if (!callback) throw new EngineError("session_closed", "The session is closed");
      const value = await callback.apply(this, args);
      if (this.#isOver) return;
      const result = encode(value ?? null);
      this.#switchboard.port.send(this.#mailbox, `{"is":"value","scope":${result.scope},"value":${result.json}}`);
      this.#switchboard.run();
    } catch (thrown) {
      const { code, message } = Object(thrown) as { code?: unknown; message?: unknown };
      const words = typeof message === "string" ? message : String(thrown);
      this.#switchboard.send(this.#mailbox, { is: "thrown", code: String(code), message: words });
    }
  }
}

export function encode(value: unknown): Encoded {
  const callbacks: Callback[] = [];
  const mark = (_: string, part: unknown): unknown =>
    typeof part === "function" ? { function: callbacks.push(part as Callback) - 1 } : part;
  const json = JSON.stringify(value, mark);
  if (callbacks.length === 0) return { json, scope: 0 };
  scopes.set(++lastScope, callbacks);
  return { json, scope: lastScope };
}

/** Functions mostly hold the object that they were given to, so the engine alone would never let go of them. */
export function forget(scope: number): void {
  scopes.delete(scope);
}

export function obey(switchboard: Switchboard<EnginePort>, topic: string, mailbox: number, payload: unknown): void {
  if (topic === "forget") return forget(payload as number);
  if (topic === "call") return void new Errand(switchboard, mailbox).run(payload as Summons);
  const [scope, index, args] = payload as Summons;
  guarded(() => scopes.get(scope)?.[index]?.apply(undefined, args));
}
