// The entry for Node: the same exports, with the client on the addon.

import { addonSwitchboard } from "./bridge/addon-port.js";
import type { Switchboard } from "./bridge/switchboard.js";
import { wasmSwitchboard } from "./bridge/wasm-port.js";
import { type TavernClient, createClient } from "./client/client.js";
import type { TavernClientOptions } from "./client/connection.js";

export * from "./index.js";

const DISPATCHER = Symbol.for("undici.globalDispatcher.2");

let switchboard: Switchboard | undefined;
let knownAsNodes: unknown;

export function createTavernClient(options: TavernClientOptions): TavernClient {
  switchboard ??= bestSwitchboard();
  return createClient(switchboard, options, () => (options.fetchImpl || appControlsFetch() ? "fetch" : "reqwest"));
}

function bestSwitchboard(): Switchboard {
  try {
    return addonSwitchboard();
  } catch {
    return wasmSwitchboard();
  }
}

/** Whether a test stub, an interceptor or a proxy agent expects to see our requests. It is asked for each call. */
function appControlsFetch(): boolean {
  const { fetch, [DISPATCHER]: dispatcher } = globalThis as { fetch?: unknown; [DISPATCHER]?: object };
  if (dispatcher && dispatcher.constructor.name !== "Agent") return true;
  if (fetch === knownAsNodes || !fetch) return false;
  if (!Function.prototype.toString.call(fetch).includes("internal/deps/undici")) return true;
  knownAsNodes = fetch;
  return false;
}
