import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { isTavernApiError, isTavernError } from "tavern-kit";
import { onEachBackend } from "./support/backends.js";
import { json, serve } from "./support/mock-server.js";

const session = { data: { id: "s1", title: "Inn" } };
const quick = { baseDelayMs: 1 };

onEachBackend((connect) => {
  const serving = async (t, handle, options) => {
    const server = await serve(t, handle);
    return { ...server, client: connect({ baseUrl: server.baseUrl, retry: quick, ...options }) };
  };

  test("an API error has the server's facts, and the caller's stack", async (t) => {
    const error = { code: "not_found", message: "No such session", details: { session_id: "s1" } };
    const { client } = await serving(t, (_, response) => json(response, { error }, 404, { "x-request-id": "r1" }));
    async function callerOfTheClient() {
      await client.sessions.getDetail({ sessionId: "s1" });
    }
    const thrown = await callerOfTheClient().catch((thrown) => thrown);
    assert.ok(isTavernApiError(thrown) && isTavernError(thrown) && thrown instanceof Error);
    assert.throws(
      () => {
        throw thrown;
      },
      { ...error, status: 404, requestId: "r1", kind: "api", mayHaveRun: false, operation: "sessions.getDetail" },
    );
    assert.match(thrown.stack, /callerOfTheClient/);
  });

  test("a page in place of the API is an error that shows it", async (t) => {
    for (const status of [200, 502]) {
      const page = (_, response) =>
        response.writeHead(status, { "content-type": "text/html" }).end("<html>Gateway down</html>");
      const { client, baseUrl } = await serving(t, page);
      const strangeAnswer = {
        url: `${baseUrl}/sessions`,
        contentType: "text/html",
        excerpt: "<html>Gateway down</html>",
      };
      await assert.rejects(client.sessions.list(), { name: "TavernApiError", status, strangeAnswer });
    }
  });

  test("a server that is not there is a TypeError that names the cause, and the write has not run", async () => {
    const closed = createServer().listen(0, "127.0.0.1");
    await once(closed, "listening");
    const baseUrl = `http://127.0.0.1:${closed.address().port}`;
    await once(closed.close(), "close");
    const created = connect({ baseUrl, retry: quick }).sessions.create({ title: "Inn" });
    await assert.rejects(created, { name: "TypeError", kind: "network", mayHaveRun: false, message: /refused/i });
  });

  test("no first byte, and a body that stalls, are timeouts", async (t) => {
    const stall = ({ url }, response) => url.endsWith("body") && response.writeHead(200).write('{"data":');
    const { client } = await serving(t, stall, { retry: { maxRetries: 0 } });
    const get = (sessionId, timeouts) => client.sessions.getDetail({ sessionId, timeouts });
    await assert.rejects(get("head", { firstByteMs: 50 }), { kind: "timeout", message: /no answer within 50 ms/ });
    await assert.rejects(get("body", { idleMs: 50 }), { kind: "timeout", message: /silent for 50 ms/ });
  });

  test("a read is retried, and a write that may have run is not", async (t) => {
    const { client, requests } = await serving(t, (_, response, number) =>
      json(response, session, number === 3 ? 200 : 503),
    );
    assert.equal((await client.sessions.getDetail({ sessionId: "s1" })).title, "Inn");
    await assert.rejects(client.sessions.create({ title: "Inn" }), { status: 503, mayHaveRun: true });
    assert.equal(requests.length, 4);
  });

  test("a hopeless wait fails at once, and a wait can be aborted", async (t) => {
    const busy = ({ url }, response) => json(response, {}, 429, { "retry-after": url.split("/").at(-1) });
    const controller = new AbortController();
    const onLog = ({ kind }) => kind === "retry" && controller.abort();
    const { client, requests } = await serving(t, busy, { onLog });
    await assert.rejects(client.sessions.getDetail({ sessionId: "900000" }), {
      status: 429,
      retryAfterMs: 900_000_000,
    });
    await assert.rejects(client.sessions.getDetail({ sessionId: "25", signal: controller.signal }), {
      name: "AbortError",
    });
    assert.equal(requests.length, 2);
  });

  test("a rejected token is renewed once, and never logged", async (t) => {
    const guard = ({ headers }, response) =>
      headers.authorization === "Bearer fresh"
        ? json(response, session)
        : json(response, { error: { code: "auth_invalid_token" } }, 403);
    const log = [];
    const getHeaders = async ({ rejected }) => ({
      Authorization: `Bearer ${rejected ? "fresh" : "stale"}`,
      unset: undefined,
    });
    const { client, requests } = await serving(t, guard, { getHeaders, onLog: (entry) => log.push(entry) });
    assert.equal((await client.sessions.create({ title: "Inn" })).id, "s1");
    assert.deepEqual(
      requests.map(({ body }) => body),
      ['{"title":"Inn"}', '{"title":"Inn"}'],
    );
    assert.deepEqual(
      log.map(({ kind }) => kind),
      ["request", "response", "retry", "request", "response"],
    );
    assert.doesNotMatch(JSON.stringify(log), /fresh|stale/);
  });

  test("what getHeaders throws is what the call rejects with", async (t) => {
    const thrown = new Error("signed out");
    const { client, requests } = await serving(t, () => {}, { getHeaders: () => Promise.reject(thrown) });
    await assert.rejects(client.sessions.list(), (error) => error === thrown);
    assert.equal(requests.length, 0);
  });

  test("credentials do not follow a redirect to another origin", async (t) => {
    const other = await serve(t, (_, response) => json(response, session));
    const redirect = ({ url }, response) => response.writeHead(307, { location: other.baseUrl + url }).end();
    for (const credentials of [{ apiKey: "secret" }, { headers: { "x-api-key": "secret" } }]) {
      const { client } = await serving(t, redirect, credentials);
      assert.equal((await client.sessions.getDetail({ sessionId: "s1" })).id, "s1");
      assert.doesNotMatch(JSON.stringify(other.requests.at(-1).headers), /secret/);
    }
  });

  test("a request without a body has no content type, and an empty answer is not parsed", async (t) => {
    const { client, requests } = await serving(t, (_, response) => response.writeHead(204).end());
    await client.characters.remove({ characterId: "c1" });
    assert.deepEqual([requests[0].body, requests[0].headers["content-type"]], ["", undefined]);
  });

  test("text stays text in a path, a body and a header", async (t) => {
    const { client, requests } = await serving(t, (_, response) => json(response, session));
    await client.sessions.update({ sessionId: "a/b?c#龙", title: "hi \ud83d" });
    assert.deepEqual(
      [requests[0].url, JSON.parse(requests[0].body)],
      ["/sessions/a%2Fb%3Fc%23%E9%BE%99", { title: "hi \ufffd" }],
    );
    await assert.rejects(client.sessions.getDetail({ sessionId: ".." }), { kind: "invalidInput" });
    await assert.rejects(client.sessions.list({ accountId: "a\r\nx-admin: 1" }), {
      kind: "invalidInput",
      message: /x-account-id/,
    });
    assert.equal(requests.length, 1);
  });

  test("bad arguments are refused by name, and further keys are ignored whatever they hold", async (t) => {
    const { client, requests } = await serving(t, (_, response) => json(response, session));
    const hot = { sessionId: "s1", message: "Hi", generationParams: { temperature: 3 } };
    await assert.rejects(client.sessions.respond(hot), {
      kind: "invalidInput",
      mayHaveRun: false,
      message: /generationParams\.temperature/,
    });
    await assert.rejects(client.sessions.getDetail(), /sessionId/);
    await assert.rejects(client.sessions.create({ title: 5 }), /title/);
    await assert.rejects(client.sessions.list({ timeouts: { idleMs: -1 } }), { kind: "invalidInput" });
    const form = { title: "Inn", big: 1n };
    await client.sessions.create(Object.assign(form, { form }));
    assert.deepEqual(
      requests.map(({ body }) => body),
      ['{"title":"Inn"}'],
    );
  });

  test("a paged list is fetched as the loop asks for it", async (t) => {
    const { client, requests } = await serving(t, ({ url }, response) => {
      const offset = Number(new URL(url, "http://server").searchParams.get("offset"));
      const data = [offset, offset + 1].filter((index) => index < 5).map((index) => ({ id: `s${index}` }));
      json(response, { data, meta: { total: 5, limit: 2, offset, has_more: offset + 2 < 5 } });
    });
    const ids = [];
    for await (const { id } of client.sessions.list.items({ limit: 2 })) ids.push([id, requests.length]);
    assert.deepEqual(ids, [
      ["s0", 1],
      ["s1", 1],
      ["s2", 2],
      ["s3", 2],
      ["s4", 3],
    ]);
    for await (const page of client.sessions.list.pages({ limit: 2, offset: 1 })) if (page[0].id === "s1") break;
    assert.equal(requests.length, 4);
  });
});
