import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { promisify } from "node:util";
import { createChat, isTavernApiError } from "tavern-kit";
import { openEmbedded } from "tavern-kit/embedded";
import { onEachBackend } from "./support/backends.js";
import { openPage } from "./support/browser.js";
import { runChatScenario, until } from "./support/chat-scenario.js";
import { chunk, done, json, openStream, serve } from "./support/mock-server.js";
import { serveTavern } from "./support/tavern.js";

const scenario = JSON.parse(readFileSync(new URL("../../conformance/chat.json", import.meta.url), "utf8"));

/** A session with one greeting, whose turns `stream` writes. */
function serveSession(t, stream) {
  const messages = [{ id: "m0", seq: 0, role: "assistant", content: "Welcome" }];
  const floors = [{ id: "f0", floor_no: 0, state: "committed", active_page: { id: "p0", version: 1, messages } }];
  return serve(t, ({ method, url }, response) => {
    if (method === "POST") return stream(openStream(response));
    json(
      response,
      url.includes("active-run") ? { data: { active_run: null } } : { data: { floors }, meta: { total: 1 } },
    );
  });
}

async function open(t, client, options = { sessionId: "s1" }) {
  const chat = createChat(client, options);
  t.after(() => chat.dispose());
  await until(chat, ({ status }) => status !== "loading");
  return chat;
}

onEachBackend((connect) => {
  test("the chat scenario", async (t) => {
    const client = connect({ baseUrl: await serveTavern(t) });
    assert.deepEqual(await runChatScenario(createChat, client, scenario), scenario.chats);
  });

  test("a burst makes few snapshots, which share what has not changed", async (t) => {
    let response;
    const { baseUrl } = await serveSession(t, (opened) => (response = opened).write(chunk("a").repeat(3000)));
    const chat = await open(t, connect({ baseUrl }));
    const snapshots = [chat.getSnapshot()];
    chat.subscribe((snapshot) => snapshots.push(snapshot));
    const sent = chat.send("Hello");
    await until(chat, ({ pending }) => pending?.text.length === 3000);
    response.end(done());
    assert.equal(await sent, true);
    assert.ok(snapshots.length < 50, `${snapshots.length} snapshots`);
    assert.equal(new Set(snapshots.map(({ messages }) => messages)).size, 1);
    assert.deepEqual([snapshots[0].pending, snapshots.at(-1).pending], [null, null]);
    assert.equal(chat.getSnapshot(), snapshots.at(-1));
  });

  test("unsubscribing leaves a turn running, and disposing closes its socket and leaves a record of it", async (t) => {
    let response;
    const { baseUrl, requests } = await serveSession(t, (opened) => (response = opened).write(chunk("The ")));
    const client = connect({ baseUrl });
    const chat = await open(t, client);
    const sent = chat.send("Hello");
    await until(chat, ({ pending }) => pending?.text);
    response.write(chunk("door"));
    await until(chat, ({ pending }) => pending.text === "The door");
    chat.dispose();
    await requests.at(-1).closed;
    assert.deepEqual([await sent, await chat.refresh(), chat.getSnapshot().status], [false, false, "closed"]);

    const unconfirmed = JSON.parse(JSON.stringify(chat.getSnapshot().unconfirmed));
    const later = await open(t, client, { sessionId: "s1", unconfirmed });
    const { unsent } = await until(later, ({ status }) => status === "idle");
    assert.deepEqual(unsent, { input: "Hello", partialText: "The door" });
    assert.equal(requests.filter(({ method }) => method === "POST").length, 1);
  });

  test("a getHeaders that throws costs one order, and not the chat or the text", async (t) => {
    const { baseUrl } = await serveSession(t, (response) => response.end(done()));
    let fails = false;
    const chat = await open(
      t,
      connect({ baseUrl, getHeaders: () => (fails ? Promise.reject(new Error("offline")) : {}) }),
    );
    fails = true;
    assert.equal(await chat.send("Hello"), false);
    assert.match(chat.getSnapshot().error.message, /offline/);
    assert.equal(chat.getSnapshot().unsent.input, "Hello");
    fails = false;
    assert.equal(await chat.send("Hello"), true);
    assert.deepEqual([chat.getSnapshot().error, chat.getSnapshot().unsent], [null, null]);
  });

  test("errors are the client's own, and bad options close the chat", async (t) => {
    const { baseUrl } = await serve(t, (_, response) => json(response, { error: { code: "not_found" } }, 404));
    const { error } = (await open(t, connect({ baseUrl }))).getSnapshot();
    assert.ok(isTavernApiError(error) && error.code === "not_found");

    const chat = createChat(connect({ baseUrl }), { sessionId: "s1", pageSize: "many" });
    assert.equal(await chat.send("Hello"), false);
    assert.equal(chat.getSnapshot().status, "closed");
    assert.match(chat.getSnapshot().error.message, /pageSize/);
  });
});

for (const entry of ["tavern-kit", "tavern-kit/wasm"]) {
  test(`with ${entry}, Node waits for a turn, survives a listener that throws, and exits beside an idle chat`, async (t) => {
    const { baseUrl, requests } = await serveSession(t, (response) => response.end(chunk("Hi") + done("Hi")));
    const script = `
      import { createChat, createTavernClient } from "${entry}";
      process.on("uncaughtException", (error) => console.log(error.message));
      const chat = createChat(createTavernClient({ baseUrl: "${baseUrl}" }), { sessionId: "s1" });
      const unsubscribe = chat.subscribe(() => { unsubscribe(); throw new Error("thrown"); });
      chat.send("Hello").then(console.log);`;
    const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", script], {
      cwd: import.meta.dirname,
    });
    assert.deepEqual([stdout, requests.length], ["thrown\ntrue\n", 5]);
  });
}

test("the chat scenario in process", async (t) => {
  const server = openEmbedded({ model: "offline" });
  t.after(() => server.close());
  assert.deepEqual(await runChatScenario(createChat, server.client(), scenario), scenario.chats);
});

test("the chat scenario in Chromium", async (t) => {
  const [{ page }, baseUrl] = await Promise.all([openPage(t), serveTavern(t)]);
  const run = async ({ baseUrl, scenario }) => {
    const { createChat, createTavernClient } = await import("/dist/index.js");
    const { runChatScenario } = await import("/test/support/chat-scenario.js");
    return runChatScenario(createChat, createTavernClient({ baseUrl }), scenario);
  };
  assert.deepEqual(await page.evaluate(run, { baseUrl, scenario }), scenario.chats);
});
