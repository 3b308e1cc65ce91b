import assert from "node:assert/strict";
import { getEventListeners, once } from "node:events";
import { test } from "node:test";
import { setImmediate, setTimeout } from "node:timers/promises";
import { TavernApiError, readSseStream } from "tavern-kit";
import { onEachBackend } from "./support/backends.js";
import { chunk, done, event, openStream, serve } from "./support/mock-server.js";

const turn = { sessionId: "s1", message: "Hello" };

async function collect(stream) {
  const items = [];
  for await (const item of stream) items.push(item);
  return items;
}

onEachBackend((connect) => {
  const streaming = async (t, write, options) => {
    const server = await serve(t, (_, response) => write(openStream(response)));
    return { ...server, client: connect({ baseUrl: server.baseUrl, ...options }) };
  };
  const textOf = async (client) => {
    const pieces = [];
    await client.sessions.respondStream({ ...turn, onChunk: ({ chunk }) => pieces.push(chunk) });
    return pieces;
  };

  test("a stream that arrives a byte at a time gives whole characters", async (t) => {
    const { client } = await streaming(t, async (response) => {
      for (const byte of Buffer.from((chunk("龙🐉") + done()).replaceAll("\n", "\r\n"))) {
        response.write(Buffer.of(byte));
        await setImmediate();
      }
      response.end();
    });
    assert.deepEqual(await textOf(client), ["龙🐉"]);
  });

  test("every legal framing is read, and a lone surrogate costs only itself", async (t) => {
    const frames = [
      '\ufeff: busy\n\nevent:chunk\ndata:{"chunk":"a\u2028b"}\n\n',
      'event: chunk\rdata: {"chunk":\rdata: "c"}\r\r',
      'event: chunk\ndata: {"chunk":"hi \\ud83d"}\n\nevent: newer\ndata: {}\n\n',
    ];
    const { client } = await streaming(t, (response) => response.end(frames.join("") + done()));
    assert.deepEqual(await textOf(client), ["a\u2028b", "c", "hi \ufffd"]);
  });

  test("onEvent hears each event before its own callback does", async (t) => {
    const { client } = await streaming(t, (response) =>
      response.end(event("start", { floor_id: "f1" }) + chunk("a") + done("a")),
    );
    const heard = [];
    const result = await client.sessions.respondStream({
      ...turn,
      onEvent: ({ type }) => heard.push(type),
      onStart: ({ floorId }) => heard.push(floorId),
      onChunk: ({ chunk }) => heard.push(chunk),
    });
    assert.deepEqual(heard, ["start", "f1", "chunk", "a", "done"]);
    assert.equal(result.generatedText, "a");
  });

  test("a loop that begins late misses nothing, and the call still gives its result", async (t) => {
    const { client } = await streaming(t, (response) => response.end(chunk("a") + chunk("b") + done("ab")));
    const call = client.sessions.respondStream(turn);
    assert.equal((await call).generatedText, "ab");
    assert.deepEqual(
      (await collect(call)).map(({ type }) => type),
      ["chunk", "chunk", "done"],
    );
  });

  test("a stream that is cut short fails with its partial text, after its events", async (t) => {
    const { client } = await streaming(t, (response) => response.end(chunk("The door ") + chunk("op")));
    const events = [];
    const read = async () => {
      for await (const each of client.sessions.respondStream(turn)) events.push(each);
    };
    await assert.rejects(read, {
      name: "TavernApiError",
      kind: "incomplete",
      partialText: "The door op",
      mayHaveRun: true,
    });
    assert.equal(events.length, 2);
  });

  test("a turn whose connection breaks is not sent again", async (t) => {
    const { client, requests } = await streaming(t, (response) => response.write(chunk("a"), () => response.destroy()));
    await assert.rejects(client.sessions.respondStream(turn), { name: "TypeError", kind: "network", mayHaveRun: true });
    assert.equal(requests.length, 1);
  });

  test("silence past the idle limit is a timeout", async (t) => {
    const { client, requests } = await streaming(t, () => {}, { timeouts: { idleMs: 50 } });
    await assert.rejects(client.sessions.respondStream(turn), { name: "TypeError", kind: "timeout" });
    await requests[0].closed;
  });

  test("aborting closes the socket, and no callback follows", async (t) => {
    const { client, requests } = await streaming(t, (response) => response.write(chunk("a") + chunk("b")));
    const controller = new AbortController();
    const onChunk = t.mock.fn(() => controller.abort());
    await assert.rejects(client.sessions.respondStream({ ...turn, onChunk, signal: controller.signal }), {
      name: "AbortError",
    });
    await requests[0].closed;
    assert.equal(onChunk.mock.callCount(), 1);
  });

  test("leaving the loop closes the socket", async (t) => {
    const { client, requests } = await streaming(t, (response) => response.write(chunk("a")));
    const call = client.sessions.respondStream(turn);
    for await (const { payload } of call) if (payload.chunk === "a") break;
    await requests[0].closed;
    await assert.rejects(call, { name: "AbortError", kind: "cancelled" });
  });

  test("a callback that throws closes the socket, and the call rejects with what it threw", async (t) => {
    const { client, requests } = await streaming(t, (response) => response.write(chunk("a")));
    const thrown = new RangeError("from the app");
    const onChunk = () => {
      throw thrown;
    };
    await assert.rejects(client.sessions.respondStream({ ...turn, onChunk }), (error) => error === thrown);
    await requests[0].closed;
  });

  test("a signal that has already aborted sends nothing", async (t) => {
    const { client, requests } = await streaming(t, (response) => response.end(done()));
    await assert.rejects(
      client.sessions.respondStream({ ...turn, signal: AbortSignal.abort("no") }),
      (reason) => reason === "no",
    );
    await client.sessions.respondStream(turn);
    assert.equal(requests.length, 1);
  });

  test("calls that share a signal put one listener on it, and leave none", async (t) => {
    const { client } = await streaming(t, (response) => response.end(done()));
    const { signal } = new AbortController();
    const calls = Array.from({ length: 500 }, () => client.sessions.respondStream({ ...turn, signal }));
    assert.equal(getEventListeners(signal, "abort").length, 1);
    await Promise.all(calls);
    assert.equal(getEventListeners(signal, "abort").length, 0);
  });

  test("a slow loop slows the server, and then gets everything", async (t) => {
    const total = 1000;
    let written = 0;
    const { client } = await streaming(t, async (response) => {
      for (; written < total; written++) if (!response.write(chunk("x".repeat(50_000)))) await once(response, "drain");
      response.end(done());
    });
    let read = 0;
    for await (const { type } of client.sessions.respondStream(turn)) {
      if (type !== "chunk" || read++ > 0) continue;
      for (let before = -1; written !== before; await setTimeout(200)) before = written;
      assert.ok(written < total / 2, `${written} chunks were written while one was read`);
    }
    assert.equal(read, total);
  });

  test("a refused argument reaches the loop, and a stream with callbacks cannot be iterated", async (t) => {
    const { client } = await streaming(t, (response) => response.end(done()));
    await assert.rejects(collect(client.sessions.respondStream({ sessionId: "s1" })), /message/);
    await assert.rejects(collect(client.sessions.respondStream({ ...turn, message: 1n })), { kind: "invalidInput" });
    const call = client.sessions.respondStream({ ...turn, onChunk() {} });
    await assert.rejects(collect(call), /cannot also be iterated/);
    await call;
  });

  test("project events can be iterated, with heartbeats beside them", async (t) => {
    const record = (sequence) => event("floor.committed", { id: `e${sequence}`, sequence, project_id: "p1" });
    const { client } = await streaming(t, (response) => response.end(`${record(1)}: heartbeat\n\n${record(2)}`));
    const onHeartbeat = t.mock.fn();
    const events = await collect(client.projects.streamEvents({ projectId: "p1", onHeartbeat }));
    assert.deepEqual(
      events.map(({ sequence, projectId }) => [sequence, projectId]),
      [
        [1, "p1"],
        [2, "p1"],
      ],
    );
    assert.equal(onHeartbeat.mock.callCount(), 1);
  });
});

test("readSseStream reads a response that the app has fetched", async () => {
  const pieces = [];
  const result = await readSseStream(new Response(chunk("a") + done("a")), {
    onChunk: ({ chunk }) => pieces.push(chunk),
  });
  assert.deepEqual([pieces, result.floorId, result.generatedText], [["a"], "f1", "a"]);
  const failed = readSseStream(new Response(event("error", { code: "generation_conflict", message: "Busy" })));
  await assert.rejects(failed, (error) => error instanceof TavernApiError && error.code === "generation_conflict");
});
