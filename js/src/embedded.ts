// `tavern-kit/embedded`: the chat part of the API in this process, on SQLite. It needs the Node addon.

import { type Addon, addonSwitchboard, loadAddon } from "./bridge/addon-port.js";
import { type TavernClient, createClient } from "./client/client.js";
import type { TavernClientOptions } from "./client/connection.js";

/** With no model set here or in `TAVERN_MODEL_URL` and `TAVERN_MODEL`, replies come from the offline stand-in. */
export interface EmbeddedOptions {
  /** Where the data is kept. With none, it is in memory and is gone when the server closes. */
  folder?: string | undefined;
  /** The base of an OpenAI-compatible API, such as Ollama's `http://localhost:11434/v1`. */
  modelUrl?: string | undefined;
  /** The model's name at that address. `"offline"` is the stand-in, whatever the environment says. */
  model?: string | undefined;
  modelKey?: string | undefined;
  /** In tokens; 8,192 by default. */
  contextWindow?: number | undefined;
  /** The stand-in's wait before each word; 20 by default. */
  offlinePaceMs?: number | undefined;
  /** On by default. Off, `sessions.respondStream` is 404, as on a real server with its default settings. */
  streaming?: boolean | undefined;
  /** The largest card for `imports.character`; 200,000 by default. */
  maxCardBytes?: number | undefined;
  /** The largest request to `imports.chat`; 1 MiB by default. */
  maxChatBytes?: number | undefined;
}

export type EmbeddedClientOptions = Pick<TavernClientOptions, "timeouts" | "retry" | "limits" | "onLog">;

/** It does not keep the process alive, and what it has acknowledged is on the disk without `close`. */
export interface EmbeddedServer {
  /** A client like any other, whose requests never leave the process. */
  client(options?: EmbeddedClientOptions): TavernClient;
  /** Cancels the running turns, ends the streams and closes the files. Later requests fail. */
  close(): Promise<void>;
}

interface EmbeddedAddon extends Addon {
  EmbeddedServer: new (options: EmbeddedOptions) => { readonly name: string; close(): Promise<void> };
}

/** Opens the data, or throws an error that names what is wrong with it or with the model's settings. */
export function openEmbedded(options: EmbeddedOptions = {}): EmbeddedServer {
  const server = new (loadAddon() as EmbeddedAddon).EmbeddedServer(options);
  // Each client holds `server`, which the garbage collector would otherwise close.
  const transport = (): string => server.name;
  return {
    client: (settings) =>
      createClient(addonSwitchboard(), { ...settings, baseUrl: "http://embedded.invalid" }, transport),
    close: () => server.close(),
  };
}
