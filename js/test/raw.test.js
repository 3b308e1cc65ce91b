import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { test } from "node:test";
import { buildAccountHeaders, resolvePath } from "tavern-kit";
import { onEachBackend } from "./support/backends.js";
import { json, serve } from "./support/mock-server.js";

const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");

onEachBackend((connect) => {
  const serving = async (t, handle) => {
    const server = await serve(t, handle);
    return {
      ...server,
      client: connect({ baseUrl: `${server.baseUrl}/api/`, getHeaders: () => ({ "x-api-key": "k" }) }),
    };
  };

  test("a route is filled and sent with nothing renamed, and every status is an answer", async (t) => {
    const { client, requests } = await serving(t, (_, response) =>
      json(response, { own_key: 1 }, 409, { "x-note": "n" }),
    );
    const options = {
      path: { id: "a b" },
      query: { tag: ["x", "y"], none: null, pageSize: 2 },
      body: { someKey: null },
    };
    const { body, status, headers, raw } = await client.put("/things/{id}", options);
    assert.deepEqual([body, status, headers.get("x-note"), raw.ok], [{ own_key: 1 }, 409, "n", false]);
    const [sent] = requests;
    assert.deepEqual(
      [sent.method, sent.url, sent.body],
      ["PUT", "/api/things/a%20b?tag=x&tag=y&pageSize=2", '{"someKey":null}'],
    );
    assert.equal(sent.headers["x-api-key"], "k");
    await assert.rejects(client.get("/things/{id}"), { message: "Missing path parameter: id" });
    await assert.rejects(client.fetchJson("/things?a=1"), { name: "TavernApiError", status: 409 });
  });

  test("a body that is not JSON is null, and can still be read", async (t) => {
    const { client, requests } = await serving(t, ({ url }, response) => {
      if (url.endsWith("empty")) return response.writeHead(204).end();
      response
        .writeHead(200, { "content-type": url.endsWith("text") ? "text/plain" : "application/json" })
        .end("{oops");
    });
    const text = await client.get("/text");
    assert.deepEqual([text.body, await text.raw.text()], [null, "{oops"]);
    assert.equal((await client.get("/broken")).body, null);
    assert.equal((await client.delete("/empty")).status, 204);
    assert.equal(await (await client.fetchRaw("/broken", { body: [], accept: "text/csv" })).text(), "{oops");
    assert.deepEqual([requests[3].method, requests[3].headers.accept], ["POST", "text/csv"]);
  });

  test("a download arrives whole, with its headers", async (t) => {
    const file = randomBytes(5_000_000);
    const disposition = "attachment; filename*=UTF-8''%E9%BE%99.json";
    const { client } = await serving(t, (_, response) =>
      response.writeHead(200, { "content-disposition": disposition }).end(file),
    );
    const response = await client.exports.character({ characterId: "c1" });
    assert.equal(response.headers.get("content-disposition"), disposition);
    assert.equal(digest(Buffer.from(await response.arrayBuffer())), digest(file));
  });

  test("a download that breaks off fails, and one that is cancelled closes its socket", async (t) => {
    const { client, requests } = await serving(t, ({ url }, response) => {
      response.writeHead(200).write("start", () => url.includes("broken") && response.destroy());
    });
    await assert.rejects(async () => (await client.exports.character({ characterId: "broken" })).text(), {
      kind: "network",
    });
    await (await client.exports.character({ characterId: "endless" })).body.cancel();
    await requests.at(-1).closed;
  });

  test("a backup is restored from its bytes, as a Blob or not", async (t) => {
    const { client, requests } = await serving(t, (_, response) => json(response, { data: { job_id: "j1" } }, 202));
    const bytes = new TextEncoder().encode('\ufeff{"spec":"x","someKey":"龙"}\r\n');
    for (const data of [bytes, bytes.buffer, new Blob([bytes])]) {
      assert.equal((await client.backup.createRestoreJob({ data, mode: "create_copy" })).jobId, "j1");
      assert.deepEqual(JSON.parse(requests.at(-1).body), { data: { spec: "x", someKey: "龙" }, mode: "create_copy" });
    }
    await assert.rejects(client.backup.createRestoreJob({ data: bytes.subarray(0, 12) }), { kind: "invalidInput" });
  });
});

test("the small functions beside the client", () => {
  assert.deepEqual([buildAccountHeaders("a1"), buildAccountHeaders("")], [{ "x-account-id": "a1" }, undefined]);
  assert.equal(resolvePath("http://server/api/", "/health"), "http://server/api/health");
});
