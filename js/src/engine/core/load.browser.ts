import instantiate, * as exports from "../../../generated/engine.js";
import type { EnginePort } from "../../bridge/port.js";
import { Switchboard } from "../../bridge/switchboard.js";
import { portOf } from "../../bridge/wasm-exports.js";
import { EngineError } from "../errors.js";

export interface LoadOptions {
  /** Where `tavern-kit/engine/engine.wasm` is served. By default, beside this module. */
  url?: string | URL | undefined;
  /** The file itself, where it cannot be fetched. */
  bytes?: BufferSource | undefined;
}

let switchboard: Switchboard<EnginePort> | undefined;
let underWay: Promise<void> | undefined;

/** Fetches and compiles the engine, once. `createSession` does so by itself, and all else needs it done first. */
export function loadEngine({ url, bytes }: LoadOptions = {}): Promise<void> {
  return (underWay ??= load(bytes ?? url ?? new URL("./engine.wasm", import.meta.url)));
}

async function load(source: BufferSource | string | URL): Promise<void> {
  try {
    await instantiate({ module_or_path: source });
  } catch (cause) {
    underWay = undefined;
    const place = typeof source === "string" || source instanceof URL ? String(source) : "the given bytes";
    const advice = "Serve tavern-kit/engine/engine.wasm, and give its address to loadEngine({ url })";
    throw new EngineError("assembly_failed", `The engine cannot be loaded from ${place}: ${String(cause)}. ${advice}`);
  }
  switchboard = new Switchboard({ ...portOf(exports), openEngine: exports.openEngine, callEngine: exports.callEngine });
}

export function engineSwitchboard(): Switchboard<EnginePort> {
  if (!switchboard) throw new EngineError("invalid_options", "The engine is not loaded yet: first await loadEngine()");
  return switchboard;
}

export function loading(): Promise<void> | undefined {
  return switchboard ? undefined : loadEngine();
}

export function isLoaded(): boolean {
  return switchboard !== undefined;
}
