import assert from "node:assert/strict";
import { test } from "node:test";
import * as kit from "tavern-kit";
import { openPage } from "./support/browser.js";
import { firstChat } from "./support/scenario.js";
import { serveTavern } from "./support/tavern.js";

const PACE = ["--offline-pace-ms", "60"];
const EXPECTED = {
  streamedWhole: true,
  cancelledFloor: "failed",
  timeline: [
    ["assistant", "Welcome, 旅人."],
    ["user", "Any rooms? 🐉"],
    ["assistant", "the reply"],
  ],
  missing: [true, 404, "not_found"],
};

test("a first chat in Node", async (t) => {
  assert.deepEqual(await firstChat(kit, await serveTavern(t, ...PACE)), { backend: "native", ...EXPECTED });
});

test("a first chat in Chromium", async (t) => {
  const { page, origin } = await openPage(t);
  const inPage = async (baseUrl) =>
    (await import("/test/support/scenario.js")).firstChat(await import("/dist/index.js"), baseUrl);
  assert.deepEqual(await page.evaluate(inPage, await serveTavern(t, "--origin", origin, ...PACE)), {
    backend: "wasm",
    ...EXPECTED,
  });
});
