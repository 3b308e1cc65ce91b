import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { it, test } from "node:test";
import { AgentServer, AgentWorker, RuntimeStore } from "tavern-kit/engine/server/infra";
import { OBJECT, eventually, onEachEngine, say, scripted, serveModel } from "../support/engine.js";

const ANN = { tenantId: "shop", subject: "ann", scopes: ["session:admin", "model:call"] };

async function host(t, options) {
  const store = RuntimeStore.memory();
  const authenticate = (request) => (request.headers.get("authorization") === "Bearer ann" ? ANN : undefined);
  const agents = new AgentServer({ store, authenticate, tokenSecret: "s".repeat(32), ...options });
  const server = createServer(agents.listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { store, agents, baseUrl: `http://127.0.0.1:${server.address().port}` };
}

onEachEngine(({ AgentClient, AgentError, createSession, createSessionView }) => {
  it("runs a session on a server and a worker in Node, into the same view as a local one", async (t) => {
    const { store, agents, baseUrl } = await host(t);
    const script = scripted({ name: "charge" }, "Paid");
    const sessionRunner = ({ tenantId }) => ({
      ...script,
      tools: { custom: [{ name: "charge", description: "Pays", schema: OBJECT, execute: () => tenantId }] },
    });
    const worker = new AgentWorker({ store, sessionRunner, drainMs: 0 });
    t.after(() => worker.stop());

    const client = new AgentClient({
      baseUrl,
      token: ({ rejected }) => agents.mintToken({ ...ANN, ttlMs: rejected ? 60_000 : -1 }),
    });
    const { sessionId } = await client.createSession({ name: "龙" });
    await client.send(sessionId, "Pay");
    const view = createSessionView(client.follow(sessionId));
    t.after(view.dispose);
    const permissionRequestId = await eventually(() => view.state.activeTools[0]?.permissionRequestId);
    await client.resolvePermission(sessionId, { permissionRequestId, approved: true });
    await eventually(() => view.state.status === "idle");
    assert.deepEqual(
      view.state.messages.map(({ parts: [part] }) => part.text ?? part.resultText),
      ["Pay", "shop", "Paid"],
    );

    await client.closeSession(sessionId);
    const types = [];
    for await (const { type, sequence } of client.events(sessionId)) assert.equal(sequence, types.push(type));
    assert.equal(types.at(-1), "session.closed");
    assert.equal((await store.forTenant("shop").sessions()).items[0].name, "龙");
    const stranger = new AgentClient({ baseUrl, token: "bob" });
    await assert.rejects(
      stranger.readSession(sessionId),
      (error) => error instanceof AgentError && error.code === "UNAUTHENTICATED",
    );
  });

  it("streams in token mode", async (t) => {
    const model = await serveModel(t, () => ["Hel", "lo"]);
    const { baseUrl } = await host(t, {
      gateway: { models: { main: { model: "tiny", baseUrl: model.baseUrl, apiKey: "sk-secret" } } },
    });
    assert.equal(await say(await createSession({ token: async () => "ann", baseUrl }), "Hi"), "Hello");
    assert.equal(model.requests[0].headers.authorization, "Bearer sk-secret");
    await assert.rejects(createSession({ token: "bob", baseUrl }), { code: "assembly_failed" });
  });

  it("masks a token that was renewed after the session began in what a tool gives back", async (t) => {
    const model = await serveModel(t, ({ messages }) => [messages.at(-1).role === "tool" ? "Seen" : { name: "peek" }]);
    const { baseUrl } = await host(t, {
      authenticate: () => ANN,
      gateway: { models: { main: { model: "tiny", baseUrl: model.baseUrl } } },
    });
    const given = [];
    const token = () => given[given.push(`short-lived-${given.length}-token`) - 1];
    const peek = { name: "peek", description: "Looks", schema: OBJECT, execute: () => given.join(" ") };
    const permission = { askUser: () => "allow" };
    assert.equal(
      await say(await createSession({ token, baseUrl, tools: { custom: [peek] }, permission }), "Hi"),
      "Seen",
    );
    assert.equal(JSON.parse(model.requests[1].body).messages.at(-1).content, "*** ***");
  });
});

test("a server reads no more of a body than its limit, and frees a stream that is cancelled", async (t) => {
  const { agents } = await host(t, { limits: { openStreams: 1 } });
  const ask = (path, init) =>
    agents.handle(new Request(`http://agents/v1/agent/${path}`, { headers: { authorization: "Bearer ann" }, ...init }));
  const endless = new ReadableStream({ pull: (body) => body.enqueue(new Uint8Array(65_536)) });
  assert.equal((await ask("commands", { method: "POST", body: endless, duplex: "half" })).status, 413);

  const body = JSON.stringify({ protocolVersion: 1, commandId: "c", type: "session.create" });
  const events = `sessions/${(await (await ask("commands", { method: "POST", body })).json()).data.sessionId}/events`;
  const first = await ask(events);
  assert.deepEqual([first.status, (await ask(events)).status], [200, 503]);
  await first.body.cancel();
  const second = await eventually(() => ask(events).then((response) => response.ok && response));
  agents.drain();
  assert.deepEqual([(await second.text()).includes("data"), (await ask("readyz")).status], [false, 503]);
  assert.throws(() => new AgentServer({ store: RuntimeStore.memory() }), /authenticate/);
  assert.throws(() => RuntimeStore.postgres(undefined), /URL/);
});
