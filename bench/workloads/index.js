// Runs in the process that is measured, in Node or in a page.

import { createTavernClient } from "tavern-kit";
import { chatWorkloads } from "./chat.js";
import { clientWorkloads } from "./client.js";
import { engineWorkloads } from "./engine.js";
import { helperWorkloads } from "./helpers.js";

/**
 * Each has a `title`, its `targets` by host, and the same job done by `kit(client)` and `peer(baseUrl, name)`.
 * `floor(baseUrl)` is the part of it that no client in a page can spare.
 */
export const workloads = { ...clientWorkloads, ...chatWorkloads, ...helperWorkloads, ...engineWorkloads };

let client;
let result;

/** Gives the elapsed time. */
export async function run({ name, side, baseUrl }) {
  if (side === "kit") {
    client ??= createTavernClient({ baseUrl });
    if (globalThis.process && client.backend !== "native") throw new Error("The addon is not installed");
  }
  const began = performance.now();
  const { kit, peer, floor } = workloads[name];
  if (side === "kit") result = await kit(client, baseUrl);
  else if (side === "floor") result = await floor(baseUrl);
  else result = await peer(baseUrl, side);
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

/** 10,000 calls, and 1,000 streams that are cancelled after their first chunk. */
export async function churn(baseUrl) {
  client ??= createTavernClient({ baseUrl });
  for (let round = 0; round < 1000; round++) {
    await Promise.all(Array.from({ length: 10 }, () => client.sessions.getDetail({ sessionId: "s1" })));
    for await (const { type } of client.sessions.respondStream({ sessionId: "endless", message: "Hello" }))
      if (type === "chunk") break;
  }
}
