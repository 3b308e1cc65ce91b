// Where a browser's `fetch` and rules differ from Node's.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { openPage } from "./support/browser.js";
import { chunk, done, json, openStream, serve } from "./support/mock-server.js";

const serveAnyOrigin = (t, handle) =>
  serve(t, (request, response) => {
    response
      .setHeader("access-control-allow-origin", "*")
      .setHeader("access-control-allow-headers", "content-type, x-api-key");
    return request.method === "OPTIONS" ? response.end() : handle(request, response);
  });

test("in Chromium", async (t) => {
  const { page } = await openPage(t);
  /** Runs `use(client)` in the page, and gives its value or its error. */
  const inPage = (options, use) =>
    page.evaluate(`import("/dist/index.js")
      .then((kit) => (${use})(kit.createTavernClient(${JSON.stringify(options)})))
      .catch((error) => ({ ...error, name: error.name, message: error.message }))`);
  const turn = (client) => client.sessions.respondStream({ sessionId: "s1", message: "Hello" });

  await t.test("a stream cut inside characters, and then cut short, keeps its text", async (t) => {
    const { baseUrl } = await serveAnyOrigin(t, async (_, response) => {
      openStream(response);
      for (const byte of Buffer.from(chunk("龙🐉"))) await setTimeout(2, response.write(Buffer.of(byte)));
      response.end();
    });
    const { kind, partialText } = await inPage({ baseUrl }, turn);
    assert.deepEqual([kind, partialText], ["incomplete", "龙🐉"]);
  });

  await t.test("a stall is a timeout, which closes the socket", async (t) => {
    const { baseUrl, requests } = await serveAnyOrigin(t, (_, response) => openStream(response).write(chunk("a")));
    const { name, kind } = await inPage({ baseUrl, timeouts: { idleMs: 100 } }, turn);
    assert.deepEqual([name, kind], ["TypeError", "timeout"]);
    await requests.at(-1).closed;
  });

  await t.test("a key does not follow a redirect, and a write is not turned into a read", async (t) => {
    const other = await serveAnyOrigin(t, (_, response) => json(response, { data: [] }));
    const { baseUrl } = await serveAnyOrigin(t, ({ url }, response) =>
      response.writeHead(302, { location: other.baseUrl + url }).end(),
    );
    const list = (client) => client.sessions.list();
    const retry = { maxRetries: 0 };
    assert.match((await inPage({ baseUrl, retry, headers: { "x-api-key": "secret" } }, list)).message, /redirects/);
    assert.match((await inPage({ baseUrl, retry }, turn)).message, /redirects/);
    assert.equal(other.requests.length, 0);
    assert.deepEqual(await inPage({ baseUrl }, list), []);
  });

  await t.test("a call sends no header that the server's CORS rules would refuse", async (t) => {
    const { baseUrl, requests } = await serveAnyOrigin(t, (_, response) => openStream(response).end(done("a")));
    assert.equal((await inPage({ baseUrl }, turn)).generatedText, "a");
    assert.equal(requests[0].headers["access-control-request-headers"], "content-type");
  });
});

test("a strict Content-Security-Policy needs only 'wasm-unsafe-eval', and the error says so", async (t) => {
  const outcomeUnder = async (sources) => {
    const { page } = await openPage(t, { "content-security-policy": `script-src ${sources}` });
    // What the debugger evaluates is exempt from the policy, until it has yielded.
    return page.evaluate(() =>
      import("/dist/index.js").then((kit) => kit.resolvePath("/api/", "health")).catch((error) => error.message),
    );
  };
  assert.match(await outcomeUnder("'self'"), /'wasm-unsafe-eval'/);
  assert.equal(await outcomeUnder("'self' 'wasm-unsafe-eval'"), "/api/health");
});
