// What only a whole Node process shows: whether it exits, and what it takes from its environment.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:https";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";
import { TavernApiError, createTavernClient } from "tavern-kit";
import { chunk, done, json, openStream, serve } from "./support/mock-server.js";

const healthy = (_, response) => json(response, { ok: true, service: "inn" });

async function run(entry, baseUrl, body, env = {}) {
  const source = `import { createTavernClient } from "${entry}";
    const client = createTavernClient({ baseUrl: "${baseUrl}", retry: { maxRetries: 0 } }); ${body}`;
  const options = { env: { ...process.env, ...env }, cwd: import.meta.dirname, timeout: 30_000 };
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "--eval", source], options);
  return stdout.trim();
}

for (const entry of ["tavern-kit", "tavern-kit/wasm"]) {
  test(`${entry}: a script waits for its calls, and then exits by itself`, async (t) => {
    const { baseUrl } = await serve(t, (_, response) =>
      setTimeout(() => openStream(response).end(chunk("late") + done()), 200),
    );
    const script = `client.sessions.respondStream({ sessionId: "s", message: "m", onChunk: (c) => console.log(c.chunk) });`;
    assert.equal(await run(entry, baseUrl, script), "late");
  });

  test(`${entry}: a script exits after aborting a call that would never end`, async (t) => {
    const { baseUrl } = await serve(t, () => {});
    const script = `client.health.get({ signal: AbortSignal.timeout(50) }).catch((error) => console.log(error.name));`;
    assert.equal(await run(entry, baseUrl, script), "TimeoutError");
  });
}

test("a download that nobody reads does not keep the process alive", async (t) => {
  const { baseUrl } = await serve(t, (_, response) => response.end(Buffer.alloc(20_000_000)));
  assert.equal(await run("tavern-kit", baseUrl, `console.log((await client.fetchRaw("/big")).status);`), "200");
});

test("loopback goes past a proxy that is set", async (t) => {
  const [server, proxy] = [await serve(t, healthy), await serve(t, healthy)];
  const env = { HTTP_PROXY: proxy.baseUrl, http_proxy: proxy.baseUrl, NO_PROXY: "", no_proxy: "" };
  await run("tavern-kit", server.baseUrl, "await client.health.get();", env);
  assert.deepEqual([server.requests.length, proxy.requests.length], [1, 0]);
});

test("a private certificate is trusted through NODE_EXTRA_CA_CERTS, and otherwise named as the cause", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "tavern-kit-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const subject = [
    "-subj",
    "/CN=inn",
    "-addext",
    "subjectAltName=IP:127.0.0.1",
    "-addext",
    "basicConstraints=CA:FALSE",
  ];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...subject], {
    stdio: "ignore",
  });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, healthy);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());

  const baseUrl = `https://127.0.0.1:${server.address().port}`;
  const script = "console.log(await client.health.get().then((health) => health.service, (error) => error.message));";
  assert.equal(await run("tavern-kit", baseUrl, script, { NODE_EXTRA_CA_CERTS: cert }), "inn");
  assert.match(await run("tavern-kit", baseUrl, script), /certificate/);
});

test("a global fetch that is replaced after the client was made is used, until it is put back", async (t) => {
  const { baseUrl, requests } = await serve(t, healthy);
  const client = createTavernClient({ baseUrl });
  const stub = t.mock.method(globalThis, "fetch", async () => Response.json({ ok: true, service: "stub" }));
  assert.equal((await client.health.get()).service, "stub");
  stub.mock.restore();
  assert.equal((await client.health.get()).service, "inn");
  assert.match(requests[0].headers["user-agent"], /^tavern-kit/);
});

test("requests go through undici's global dispatcher only while the app has set one of its own", async (t) => {
  const { baseUrl, requests } = await serve(t, healthy);
  const client = createTavernClient({ baseUrl });
  const { MockAgent, getGlobalDispatcher, setGlobalDispatcher } = await import("undici");
  const [usual, mock] = [getGlobalDispatcher(), new MockAgent()];
  mock.get(baseUrl).intercept({ path: "/health" }).reply(200, { ok: true, service: "mock" });
  setGlobalDispatcher(mock);
  assert.equal((await client.health.get()).service, "mock");
  setGlobalDispatcher(usual);
  await fetch("data:,");
  assert.equal((await client.health.get()).service, "inn");
  assert.match(requests[0].headers["user-agent"], /^tavern-kit/);
});

test("a worker that is ended in mid-stream closes its socket", async (t) => {
  const { baseUrl, requests } = await serve(t, (_, response) => openStream(response).write(chunk("a")));
  const source = `require(${JSON.stringify(createRequire(import.meta.url).resolve("tavern-kit"))})
    .createTavernClient({ baseUrl: "${baseUrl}" })
    .sessions.respondStream({ sessionId: "s", message: "m", onChunk: () => require("worker_threads").parentPort.postMessage(1) });`;
  const worker = new Worker(source, { eval: true });
  await once(worker, "message");
  await worker.terminate();
  await requests[0].closed;
});

test("an error from the CommonJS copy is an instance of the ES module's class", () => {
  const commonJs = createRequire(import.meta.url)("tavern-kit");
  class OwnError extends TavernApiError {}
  const error = new commonJs.TavernApiError({ message: "No", status: 404 });
  assert.notEqual(commonJs.TavernApiError, TavernApiError);
  assert.deepEqual(
    [error instanceof TavernApiError, error instanceof OwnError, new Error() instanceof TavernApiError],
    [true, false, false],
  );
  assert.ok(new OwnError({ message: "No", status: 404 }) instanceof OwnError);
});
