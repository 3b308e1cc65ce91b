// Calling the engine's methods. `bridge/engine` is the other end.
import { Call, type CallStart } from "../../bridge/call.js";
import type { EnginePort } from "../../bridge/port.js";
import type { Switchboard } from "../../bridge/switchboard.js";
import { AgentError, type AgentErrorInfo, EngineError, type EngineErrorCode } from "../errors.js";
import { type Encoded, encode, obey } from "./callbacks.js";
import { engineSwitchboard } from "./load.js";

/** An object in the engine, which lives for as long as this does. */
export interface Handle {
  readonly handle: number;
}

type Outcome = { value: unknown } | { error: AgentErrorInfo | { code: EngineErrorCode; message: string } };

let switchboard: Switchboard<EnginePort> | undefined;
const collector = /* @__PURE__ */ new FinalizationRegistry<number>((handle) => now("free", { handle }));

function connect(): Switchboard<EnginePort> {
  const opened = engineSwitchboard();
  const message = (topic: string, payload: unknown, _: Call, mailbox: number): void =>
    obey(opened, topic, mailbox, payload);
  new Call(opened, {}, { begin: () => opened.port.openEngine(), listener: { message } }).setIdle(true);
  return opened;
}

/** Makes a handle that the engine gave free its object once it is collected. */
export function own(handle: Handle): Handle {
  collector.register(handle, handle.handle);
  return handle;
}

/** For a method that answers at once. */
export function now<Value = void>(method: string, ...args: unknown[]): Value {
  const outcome = invoke(method, encodeArguments(args));
  switchboard?.run();
  return unwrap(outcome as Outcome);
}

/** The method has acted by the time that this returns. If it refuses at once, this throws. */
export function later<Value = void>(method: string, ...args: unknown[]): Promise<Value> {
  return valueOf(begin(method, encodeArguments(args)));
}

/** As `later`, but it never throws. */
export async function promised<Value = void>(method: string, ...args: unknown[]): Promise<Value> {
  return later(method, ...args);
}

export function begin(method: string, args: Encoded, settings: Omit<CallStart, "begin"> = {}): Call {
  const start = (): number => {
    const outcome = invoke(method, args);
    return "call" in outcome ? outcome.call : unwrap(outcome);
  };
  return new Call((switchboard ??= connect()), {}, { ...settings, begin: start });
}

export async function valueOf<Value>(call: Call): Promise<Value> {
  return unwrap((await call.result) as Outcome);
}

export function encodeArguments(args: unknown[]): Encoded {
  try {
    return encode(args);
  } catch (cause) {
    throw new EngineError("invalid_options", `An argument cannot be sent as JSON: ${(cause as Error).message}`);
  }
}

function invoke(method: string, { scope, json }: Encoded): Outcome | { call: number } {
  return JSON.parse((switchboard ??= connect()).port.callEngine(method, scope, json)) as Outcome | { call: number };
}

function unwrap<Value>(outcome: Outcome): Value {
  if ("value" in outcome) return (outcome.value ?? undefined) as Value;
  const { error } = outcome;
  throw "retryable" in error ? new AgentError(error) : new EngineError(error.code, error.message);
}
