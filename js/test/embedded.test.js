import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { isTavernApiError } from "tavern-kit";
import { openEmbedded } from "tavern-kit/embedded";
import { firstChat } from "./support/scenario.js";

const OFFLINE = { model: "offline", offlinePaceMs: 0 };

async function scratchFolder(t) {
  const folder = await mkdtemp(join(tmpdir(), "tavern-"));
  t.after(() => rm(folder, { recursive: true }));
  return folder;
}

test("a first chat in process, past a stubbed fetch", async (t) => {
  t.mock.method(globalThis, "fetch", () => assert.fail("a request left the process"));
  const server = openEmbedded({ model: "offline", offlinePaceMs: 60 });
  t.after(server.close);
  assert.deepEqual(await firstChat({ createTavernClient: () => server.client(), isTavernApiError }), {
    backend: "native",
    streamedWhole: true,
    cancelledFloor: "failed",
    timeline: [
      ["assistant", "Welcome, 旅人."],
      ["user", "Any rooms? 🐉"],
      ["assistant", "the reply"],
    ],
    missing: [true, 404, "not_found"],
  });
});

test("a script that keeps only a client and never closes exits, and its turn is on the disk", async (t) => {
  const folder = await scratchFolder(t);
  const script = `
    const client = require("tavern-kit/embedded").openEmbedded(${JSON.stringify({ folder, ...OFFLINE })}).client();
    client.sessions.create().then(({ id }) => (gc(), client.sessions.respond({ sessionId: id, message: "Hi" })));`;
  await promisify(execFile)(process.execPath, ["--expose-gc", "--input-type=commonjs", "-e", script]);

  const server = openEmbedded({ folder, ...OFFLINE });
  const { sessions } = server.client();
  const [{ id: sessionId }] = await sessions.list();
  assert.equal((await sessions.timeline({ sessionId })).floors[0].messages[0].content, "Hi");
  assert.deepEqual(await openEmbedded(OFFLINE).client().sessions.list(), []);
  await server.close();
});

test("closing cancels a running turn, and later calls fail", async () => {
  const server = openEmbedded({ model: "offline", offlinePaceMs: 600_000 });
  const { sessions } = server.client();
  const { id: sessionId } = await sessions.create();
  const turn = sessions.respondStream({ sessionId, message: "Hi", onStart: server.close });
  await assert.rejects(turn, { code: "generation_cancelled" });
  await server.close();
  await assert.rejects(sessions.list(), { code: "server_closed" });
});

test("what cannot be opened is named", async (t) => {
  const folder = await scratchFolder(t);
  await writeFile(join(folder, "tavern.db"), "not a database ".repeat(100));
  assert.throws(() => openEmbedded({ folder, ...OFFLINE }), /Cannot open .*tavern\.db/);
  assert.throws(() => openEmbedded({ modelUrl: "http://localhost/v1" }), /has an address but no name/);
  assert.throws(() => openEmbedded({ folder: 7 }), /folder/);
});
