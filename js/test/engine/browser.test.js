import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openPage } from "../support/browser.js";
import { scratch, serveModel } from "../support/engine.js";
import { serveTavern } from "../support/tavern.js";

const ENTRY = "/dist/engine/browser.js";

async function serveAgents(t, answer, session = {}) {
  const { baseUrl } = await serveModel(t, answer);
  const config = join(scratch(t), "tavern.json");
  writeFileSync(config, JSON.stringify({ session: { models: { main: { model: "tiny", baseUrl } }, ...session } }));
  return serveTavern(t, "--config", config);
}

test("a page runs a session with its own tool and store, and resumes it after a reload", async (t) => {
  const baseUrl = await serveAgents(t, ({ messages }) => [
    messages.at(-1).role === "user" ? { name: "title" } : `It is ${messages.at(-1).content}`,
  ]);
  const { page } = await openPage(t);
  const visit = async ([entry, baseUrl]) => {
    const { createSession, defineTool } = await import(entry);
    const store = {
      create() {},
      get: (id) => JSON.parse(localStorage[id]),
      commit: (id, history) => (localStorage[id] = JSON.stringify({ history })),
    };
    const custom = [
      defineTool({
        name: "title",
        description: "The page",
        schema: { type: "object" },
        kind: "readonly",
        execute: () => "龙",
      }),
    ];
    const session = await createSession({
      token: "local",
      baseUrl,
      tools: { custom },
      store,
      sessionId: "s",
      resume: localStorage.s && { sessionId: "s", store },
    });
    session.send("Which page?");
    await session.idle();
    return [session.messages().length, session.messages().at(-1).content[0].text];
  };
  assert.deepEqual(await page.evaluate(visit, [ENTRY, baseUrl]), [4, "It is 龙"]);
  await page.reload();
  await assert.rejects(
    page.evaluate(async (entry) => (await import(entry)).loadEngine({ url: "/missing.wasm" }), ENTRY),
    /from \/missing.wasm/,
  );
  assert.deepEqual(await page.evaluate(visit, [ENTRY, baseUrl]), [8, "It is 龙"]);
});

test("a page reloads in mid-reply, picks the stream up, and answers an approval from before a reload", async (t) => {
  let goOn;
  const reloaded = new Promise((resolve) => (goOn = resolve));
  async function* answer({ messages }) {
    if (messages.at(-1).role === "tool") return yield `It said ${messages.at(-1).content.trim()}`;
    yield "Let me ";
    await reloaded;
    yield* ["look", { name: "Shell", args: { command: "echo hello" } }];
  }
  const baseUrl = await serveAgents(t, answer, { cwd: scratch(t), tools: { builtin: ["shell"] } });
  const { page } = await openPage(t);
  const visit = async ([entry, baseUrl]) => {
    const { AgentClient, createSessionView, loadEngine } = await import(entry);
    await loadEngine();
    const client = new AgentClient({ baseUrl });
    if (!localStorage.id) await client.send((localStorage.id = (await client.createSession()).sessionId), "Say hello");
    createSessionView(client.follow(localStorage.id)).subscribe(({ messages, activeTools: [tool] }) => {
      document.body.textContent = messages
        .flatMap(({ parts }) => parts.map((part) => part.text ?? part.status))
        .join("|");
      window.approve = () =>
        client.resolvePermission(localStorage.id, { permissionRequestId: tool.permissionRequestId, approved: true });
    });
  };
  const shows = (text) => page.waitForFunction((text) => document.body.textContent === text, text);
  const reloadShows = async (text) => {
    await page.reload();
    await page.evaluate(visit, [ENTRY, baseUrl]);
    await shows(text);
  };
  await reloadShows("Say hello|Let me ");
  await reloadShows("Say hello|Let me ");
  goOn();
  await shows("Say hello|Let me look|awaiting_permission");
  await reloadShows("Say hello|Let me look|awaiting_permission");
  await page.evaluate(() => window.approve());
  await shows("Say hello|Let me look|completed|It said hello");
  await reloadShows("Say hello|Let me look|completed|It said hello");
});
