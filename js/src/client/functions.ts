// The functions that stand beside the client.

import type { ProjectsResource, SessionsResource, TavernRespondDonePayload } from "../../generated/api.js";
import { wasmSwitchboard } from "../bridge/wasm-port.js";
import type { RequestOptions, RespondCall, RespondStreamCallbacks } from "../calls.js";
import { wasm } from "../wasm.js";
import type { TavernClient } from "./client.js";
import { Connection } from "./connection.js";
import { streamTurn } from "./streams.js";

/** Reads a response that the app has fetched by itself as the stream of a turn. */
export function readSseStream(
  response: Response,
  callbacks: RespondStreamCallbacks & Pick<RequestOptions, "signal"> = {},
): RespondCall<TavernRespondDonePayload> {
  const options = { baseUrl: "", fetchImpl: () => Promise.resolve(response), retry: { maxRetries: 0 } };
  const connection = new Connection(wasmSwitchboard(), options);
  return streamTurn(connection, { command: { kind: "operation" }, args: {}, options: callbacks });
}

export function buildAccountHeaders(accountId?: string): Record<string, string> | undefined {
  return accountId ? { "x-account-id": accountId } : undefined;
}

/** A path under a base URL, which keeps its prefix and may end in a slash or not. */
export function resolvePath(baseUrl: string, pathname: string): string {
  return wasm().resolvePath(baseUrl, pathname);
}

type FromSession = SessionsResource["createTemporaryConversation"];
type FromProject = ProjectsResource["createTemporaryConversation"];

export function createTemporaryConversationFromSession(
  client: TavernClient,
  options: Parameters<FromSession>[0],
): ReturnType<FromSession> {
  return client.sessions.createTemporaryConversation(options);
}

export function createTemporaryConversationFromProject(
  client: TavernClient,
  options: Parameters<FromProject>[0],
): ReturnType<FromProject> {
  return client.projects.createTemporaryConversation(options);
}
