import assert from "node:assert/strict";
import { describe } from "node:test";
import * as native from "tavern-kit";
import * as wasm from "tavern-kit/wasm";

/** Runs a suite on each way that a request can go. `suite` is given `createTavernClient`, and the way's name. */
export function onEachBackend(suite) {
  const ways = [
    ["native", native, "native", {}],
    ["native with fetchImpl", native, "native", { fetchImpl: fetch }],
    ["wasm", wasm, "wasm", {}],
  ];
  for (const [name, kit, backend, settings] of ways) {
    const connect = (options) => {
      const client = kit.createTavernClient({ ...settings, ...options });
      assert.equal(client.backend, backend);
      return client;
    };
    describe(name, () => suite(connect, name));
  }
}
