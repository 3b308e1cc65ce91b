import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { AgentServer, RuntimeStore } from "tavern-kit/engine/server/infra";
import { MIB, answering, listen, padded } from "./inputs.js";

const command = (type, data) => JSON.stringify({ protocolVersion: 1, commandId: randomUUID(), type, data });

/** A server with no worker, so that all input waits. */
async function start(options) {
  const authenticate = () => ({ tenantId: "a", subject: "a", scopes: ["session:admin", "model:call", "token:mint"] });
  const server = new AgentServer({ store: RuntimeStore.memory(), authenticate, ...options });
  const url = await listen(server.listener);
  const ask = async (path, body) => {
    const headers = { "content-type": "application/json" };
    const response = await fetch(url + path, body ? { method: "POST", headers, body } : {});
    if (!response.ok) throw new Error(`${response.status} ${(await response.json()).error.message}`);
    return response;
  };
  const order = async (body) => (await (await ask("/v1/agent/commands", body)).json()).data;
  return { url, ask, order, create: async () => (await order(command("session.create", {}))).sessionId };
}

const times = (count, job) => async () => {
  for (let at = 0; at < count; at++) await job();
};

export const serverLimits = {
  "server: a command, bytes": [
    4 * MIB,
    async (bytes) => {
      const { order, create } = await start();
      const body = padded(command("input.submit", { sessionId: await create(), input: "…" }), bytes);
      return () => order(body);
    },
  ],
  "server: a model call, bytes": [
    32 * MIB,
    async (bytes) => {
      const reply = 'data: {"choices":[{"delta":{"content":"ok"},"finish_reason":"stop"}]}\n\ndata: [DONE]\n\n';
      const main = { model: "a", baseUrl: await answering("text/event-stream", reply) };
      const { ask } = await start({ gateway: { models: { main } } });
      const body = padded(JSON.stringify({ model: "main", messages: [{ role: "user", content: "…" }] }), bytes);
      return async () => (await ask("/v1/gateway/chat/completions", body)).text();
    },
  ],
  "server: inputs waiting": [
    64,
    async (count) => {
      const { order, create } = await start();
      const sessionId = await create();
      return times(count, () => order(command("input.submit", { sessionId, input: "Go" })));
    },
  ],
  "server: active sessions": [
    100,
    async (count) => {
      const { order, create } = await start();
      return times(count, async () => order(command("input.submit", { sessionId: await create(), input: "Go" })));
    },
  ],
  "server: commands running and queued": [
    8 + 64,
    async (count) => {
      const { url } = await start();
      // A command holds its place while its body is on the way.
      const begin = () => {
        const sent = request(`${url}/v1/agent/commands`, { method: "POST" });
        sent.flushHeaders();
        return { sent, answer: once(sent, "response").then(([answer]) => json(answer)) };
      };
      return async () => {
        const held = Array.from({ length: count }, begin);
        await Promise.race([setTimeout(500), ...held.map(({ answer }) => answer)]);
        held.forEach(({ sent }) => sent.end(command("initialize", {})));
        for (const { error } of await Promise.all(held.map(({ answer }) => answer))) {
          if (error) throw new Error(error.message);
        }
      };
    },
  ],
  // At the default rate, the allowance would grow back while it is being spent.
  "server: requests a minute, when set low": [
    6,
    async (count) => {
      const { order } = await start({ limits: { requestsPerMinute: 6 } });
      return times(count, () => order(command("initialize", {})));
    },
  ],
  "server: open streams": [
    2000,
    async (count) => {
      const { ask, create } = await start({ limits: { requestsPerMinute: 1e6 } });
      const [sessionId, open] = [await create(), []];
      return times(count, async () => open.push(await ask(`/v1/agent/sessions/${sessionId}/events`)));
    },
  ],
  "server: a token's life, ms": [
    86_400_000,
    async (ttlMs) => {
      const { ask } = await start({ tokenSecret: randomUUID() });
      return () => ask("/v1/tokens", JSON.stringify({ tenantId: "a", subject: "a", scopes: [], ttlMs }));
    },
  ],
};
