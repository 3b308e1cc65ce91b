import assert from "node:assert/strict";
import { test } from "node:test";
import { AgentClient } from "tavern-kit/engine";
import { createDatabase, startTavern } from "../support/cluster.js";
import { until } from "../support/engine.js";
import { serve } from "../support/mock-server.js";

test("one server with a database is enough, and its spans hold no prompt, credential or tenant", async (t) => {
  const collector = await serve(t, (_, response) => response.end());
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.baseUrl,
    TAVERN_KEY: "backend-key",
    TAVERN_TOKEN_SECRET: "s".repeat(32),
  };
  const server = await startTavern(
    t,
    ["serve", "--memory", "--port", "0", "--database-url", await createDatabase("spans")],
    env,
  );
  const body = JSON.stringify({ tenantId: "acme-inc", subject: "ann", scopes: ["session:admin"] });
  const { token } = await (
    await fetch(`${server.url}/v1/tokens`, { method: "POST", headers: { "x-api-key": "backend-key" }, body })
  ).json();
  const client = new AgentClient({ baseUrl: server.url, token });
  const { sessionId } = await client.createSession();
  const turn = until(client.follow(sessionId), "msg.text.delta");
  await client.send(sessionId, "nightingale");
  await turn;
  server.kill("SIGTERM");
  assert.deepEqual(await server.exited, [0, null]);

  const spans = collector.requests.map(({ body }) => body).join("");
  for (const expected of ["command", "turn", sessionId]) assert.ok(spans.includes(expected), expected);
  for (const secret of ["nightingale", "acme-inc", "backend-key", token]) assert.ok(!spans.includes(secret), secret);

  const next = await startTavern(
    t,
    ["serve", "--memory", "--port", "0", "--database-url", process.env.POSTGRES_URL.replace(/postgres$/, "spans")],
    env,
  );
  const { session, messages } = await new AgentClient({ baseUrl: next.url, token }).readSession(sessionId);
  assert.deepEqual([session.state, messages.length], ["idle", 2], "the turn was let finish");
});
