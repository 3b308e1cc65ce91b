import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { done, json, openStream, serve } from "../support/mock-server.js";
import { ADDON, project, tarball } from "./project.js";

const MB = 1_000_000;

test("the packed package in a Node project", async (t) => {
  const { folder, run } = await project(t, "node", {
    "tavern-kit": tarball("tavern-kit"),
    "@tavern/client-helpers": tarball("tavern-kit-helpers"),
    [ADDON]: tarball(ADDON),
    vite: "6",
    vitest: "5",
    vue: "3",
  });
  const { baseUrl: SERVER } = await serve(t, (_, response) => openStream(response).end(done("龙")));

  await t.test("as ES modules", async () =>
    assert.equal(await run("node", ["esm.js"], { SERVER }), "native 龙 3\nwasm 龙 3"),
  );

  await t.test("as CommonJS", async () => assert.equal(await run("node", ["common.cjs"], { SERVER }), "native 龙 3"));

  await t.test("under Vitest", async () =>
    assert.match(await run("npx", ["vitest", "run"], { NO_COLOR: "1" }), /1 passed/),
  );

  await t.test("a 50 MB backup goes out and back in bounded memory", async (t) => {
    const backup = JSON.stringify({
      spec: "x",
      sessions: Array.from({ length: 1.2 * MB }, (_, id) => ({ id, text: "The rain 还没停" })),
    });
    assert.ok(Buffer.byteLength(backup) > 49 * MB);
    const { baseUrl: SERVER, requests } = await serve(t, ({ url, method }, response) =>
      method === "POST"
        ? json(response, { data: { job_id: "j1" } })
        : response.end(url.includes("large") ? backup : "{}"),
    );
    // Through a shell, since a process starts with the peak of the one that forked it.
    const measure = async (entry) => JSON.parse(await run("sh", ["-c", `node backup.js ${entry} && true`], { SERVER }));
    // wasm sends with Node's fetch, which makes four copies of its own.
    for (const [entry, limit] of Object.entries({ "tavern-kit": 200, "tavern-kit/wasm": 480 })) {
      const { out, back } = await measure(entry);
      t.diagnostic(`${entry}: ${out.toFixed(0)} MB out, ${back.toFixed(0)} MB back`);
      assert.ok(requests.at(-1).body === `{"data":${backup}}`);
      assert.ok(out < 80 && back < limit, `${entry}: ${out} MB out, ${back} MB back`);
    }
  });

  await t.test("with no addon", async () => {
    rmSync(join(folder, "node_modules", ADDON), { recursive: true });
    assert.equal(await run("node", ["esm.js"], { SERVER }), "wasm 龙 3\nwasm 龙 3");
    assert.equal(await run("node", ["common.cjs"], { SERVER }), "wasm 龙 3");
  });
});
