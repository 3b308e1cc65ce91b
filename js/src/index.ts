// The entry for everywhere but Node, and `tavern-kit/wasm`.

import { wasmSwitchboard } from "./bridge/wasm-port.js";
import { type TavernClient, createClient } from "./client/client.js";
import type { TavernClientOptions } from "./client/connection.js";

export type * from "../generated/api.js";
export type * from "./calls.js";
export { type Chat, type ChatActions, createChat } from "./chat/chat.js";
export type { ChatSnapshot, ChatStatus } from "./chat/snapshot.js";
export type { TavernClient } from "./client/client.js";
export type { TavernClientOptions } from "./client/connection.js";
export * from "./client/functions.js";
export { type WaitForJobOptions, waitForJob } from "./client/jobs.js";
export type { FetchOptions, RawClient, RouteOptions } from "./client/raw.js";
export type { RawResult } from "./client/response.js";
export { type ProjectWatch, type WatchProjectEventsOptions, watchProjectEvents } from "./client/watch.js";
export type { StrangeAnswer, TavernApiErrorOptions, TavernError, TavernErrorKind } from "./errors.js";
export { TavernApiError, isTavernApiError, isTavernError } from "./errors.js";
export * from "./helpers/index.js";

/** A client for one server. It sends nothing until a method is called, and needs no closing. */
export function createTavernClient(options: TavernClientOptions): TavernClient {
  return createClient(wasmSwitchboard(), options);
}
