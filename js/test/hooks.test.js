import assert from "node:assert/strict";
import { test } from "node:test";
import { createElement } from "react";
import { renderToString as renderReact } from "react-dom/server";
import { build } from "rolldown";
import { useChat as useReactChat } from "tavern-kit/react";
import { useChat as useVueChat } from "tavern-kit/vue";
import { createTavernClient } from "tavern-kit/wasm";
import { createSSRApp } from "vue";
import { renderToString as renderVue } from "vue/server-renderer";
import { openPage } from "./support/browser.js";
import { serveTavern } from "./support/tavern.js";

test("rendering on a server makes no request", async (t) => {
  const fetchImpl = t.mock.fn();
  const client = createTavernClient({ baseUrl: "http://127.0.0.1", fetchImpl });
  assert.equal(renderReact(createElement(() => useReactChat(client, { sessionId: "s1" }).status)), "loading");
  const setup = () => {
    const { status } = useVueChat(client, { sessionId: "s1" });
    return () => status.value;
  };
  assert.equal(await renderVue(createSSRApp({ setup })), "loading");
  assert.equal(fetchImpl.mock.callCount(), 0);
});

test("useChat in Chromium", async (t) => {
  const [{ page }, baseUrl] = await Promise.all([openPage(t), serveTavern(t)]);
  const input = `${import.meta.dirname}/support/hooks-page.js`;
  const { output } = await build({
    input,
    write: false,
    platform: "browser",
    output: { format: "iife", name: "apps" },
  });
  await page.addScriptTag({ content: output[0].code });
  const client = createTavernClient({ baseUrl });

  for (const framework of ["react", "vue"]) {
    await t.test(`${framework} streams, changes its session, and lets a turn finish when it is unmounted`, async () => {
      const [first, second] = [(await client.sessions.create()).id, (await client.sessions.create()).id];
      const start = ([framework, baseUrl]) => globalThis.apps[framework](globalThis.document.body, baseUrl);
      const app = await page.evaluateHandle(start, [framework, baseUrl]);
      const shows = (pattern) => page.locator("body", { hasText: pattern }).waitFor({ state: "attached" });

      await app.evaluate((app, id) => app.render(id), first);
      await shows(/^idle\|$/);
      assert.equal(await app.evaluate((app) => app.send("Hello", { generationParams: { maxOutputTokens: 2 } })), true);
      await shows(/^idle\|Hello\|You said:\s*\|$/);

      await app.evaluate((app, id) => app.render(id), second);
      await shows(/^idle\|$/);
      const sent = app.evaluate((app) => app.send("Leaving ".repeat(50)));
      await shows(/^streaming\|You/);
      await app.evaluate((app) => app.unmount());
      assert.equal(await sent, true);
      assert.equal((await client.sessions.timeline({ sessionId: second })).floors.length, 1);
    });
  }
});
