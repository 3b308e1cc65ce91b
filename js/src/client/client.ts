import type { TavernResources } from "../../generated/api.js";
import type { Switchboard } from "../bridge/switchboard.js";
import { Connection, type TavernClientOptions } from "./connection.js";
import { createResources } from "./operations.js";
import { type RawClient, createRawClient } from "./raw.js";

/** One property for each resource of the server, and the raw client. */
export interface TavernClient extends TavernResources, RawClient {
  readonly baseUrl: string;
  /** Whether the core runs as the Node addon or as WebAssembly. */
  readonly backend: "native" | "wasm";
}

export function createClient(
  switchboard: Switchboard,
  options: TavernClientOptions,
  transport?: () => string,
): TavernClient {
  const connection = new Connection(switchboard, options, transport);
  const about = { baseUrl: options.baseUrl, backend: switchboard.port.backend };
  const client = { ...createResources(connection), ...createRawClient(connection), ...about };
  connection.attachTo(client);
  return client as TavernClient;
}
