// Runs in the process that is measured, in Node or in a page.

import { createTavernClient } from "tavern-kit";
import { chatWorkloads } from "./chat.js";
import { clientWorkloads } from "./client.js";
import { helperWorkloads } from "./helpers.js";

/** Each has a `title`, its `targets` by host, and the same job done by `kit(client)` and by `peer(baseUrl)`. */
export const workloads = { ...clientWorkloads, ...chatWorkloads, ...helperWorkloads };

let client;
let result;

/** Gives the elapsed time. */
export async function run({ name, side, baseUrl }) {
  if (side === "kit") {
    client ??= createTavernClient({ baseUrl });
    if (globalThis.process && client.backend !== "native") throw new Error("The addon is not installed");
  }
  const began = performance.now();
  result = await workloads[name][side](side === "kit" ? client : baseUrl);
  return performance.now() - began;
}

/** Of the last result, whatever the order of its keys. */
export async function digest() {
  const sorted = (_, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(result, sorted)));
  return new Uint8Array(hash).join();
}
