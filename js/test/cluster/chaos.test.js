import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { AgentClient } from "tavern-kit/engine";
import { createDatabase, restartPostgres, startTavern } from "../support/cluster.js";
import { scratch, serveModel, textOf } from "../support/engine.js";

const SESSIONS = 200;
const LEASE_MS = 2_000;

let seed = Number(process.env.SEED ?? 7);
const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;

/** For each input it runs one command, which leaves a line in a file, and then it talks. */
async function* answer({ messages }) {
  const last = messages.at(-1);
  if (last.role === "user")
    return yield { name: "Shell", args: { command: `echo ${last.content} >> ledger; sleep 0.05` } };
  for (const word of ["It ", "is ", "done"]) yield await sleep(20, word);
}

/** Takes turns among the servers, and can cut every connection. */
async function balance(t, servers) {
  const sockets = new Set();
  let turn = 0;
  const balancer = createServer((client) => {
    const server = connect(new URL(servers[turn++ % servers.length].url).port, "127.0.0.1");
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      sockets.add(from);
      from
        .on("error", () => {})
        .on("close", () => sockets.delete(from) && to.destroy())
        .pipe(to);
    }
  });
  await once(balancer.listen(0, "127.0.0.1"), "listening");
  const cut = () => sockets.forEach((socket) => socket.destroy());
  t.after(() => balancer.close() && cut());
  return { baseUrl: `http://127.0.0.1:${balancer.address().port}`, cut };
}

test(
  "200 sessions finish while workers are killed and paused and PostgreSQL crashes",
  { timeout: 600_000 },
  async (t) => {
    const [cwd, model, database] = [scratch(t), await serveModel(t, answer), await createDatabase("chaos")];
    const session = {
      models: { main: { model: "tiny", baseUrl: model.baseUrl } },
      cwd,
      tools: { builtin: ["shell"] },
      permission: { mode: "bypassPermissions" },
    };
    const limits = { requestsPerMinute: 1e6, activeSessions: SESSIONS, queuedCommands: SESSIONS };
    writeFileSync(
      join(cwd, "tavern.json"),
      JSON.stringify({ session, limits, worker: { leaseMs: LEASE_MS, capacity: 16 } }),
    );
    const start = (...args) =>
      startTavern(t, [...args, "--database-url", database, "--config", join(cwd, "tavern.json")]);
    const servers = await Promise.all([0, 1].map(() => start("serve", "--memory", "--port", "0", "--no-worker")));
    const workers = await Promise.all([0, 1, 2].map(() => start("worker")));
    const { baseUrl, cut } = await balance(t, servers);
    const client = new AgentClient({ baseUrl, maxAttempts: 100 });

    const replace = async (at, signal) => {
      workers[at].kill(signal);
      await workers[at].exited;
      workers[at] = await start("worker");
    };
    const faults = [
      (at) => replace(at, "SIGKILL"),
      (at) => workers[at].kill("SIGSTOP") && sleep(1.5 * LEASE_MS).then(() => workers[at].kill("SIGCONT")),
      restartPostgres,
      (at) => replace(at, "SIGKILL"),
      (at) => replace(at, "SIGTERM"),
    ];
    let isCalm = false;
    const storm = (async () => {
      for (const fault of [...faults, ...faults]) {
        await sleep(700 + random(600));
        await fault(random(workers.length));
        cut();
      }
    })().finally(() => (isCalm = true));

    /** Talks until the storm is over, and gives all that it said and heard. */
    async function converse(number) {
      const { sessionId } = await client.createSession();
      const [said, heard] = [[], []];
      const speak = async () => said.push(`s${number}t${said.length}`) && client.send(sessionId, said.at(-1));
      await speak();
      for await (const event of client.events(sessionId)) {
        assert.equal(event.sequence, heard.push(event));
        const { type, recoverable } = event.data;
        assert.ok(type !== "turn.aborted" && (type !== "turn.error" || recoverable), JSON.stringify(event));
        if (type === "turn.completed") await (isCalm ? client.closeSession(sessionId) : speak());
      }
      return { sessionId, said, heard };
    }
    const [conversations] = await Promise.all([
      Promise.all(Array.from({ length: SESSIONS }, (_, number) => converse(number))),
      storm,
    ]);

    const ledger = readFileSync(join(cwd, "ledger"), "utf8").trim().split("\n");
    const ran = new Set(ledger);
    assert.equal(ran.size, ledger.length, "no command ran twice");
    let [turns, unknown, recovered] = [0, 0, 0];
    for (const [number, { sessionId, said, heard }] of conversations.entries()) {
      const direct = new AgentClient({ baseUrl: servers[number % 2].url });
      const texts = (await direct.readSession(sessionId)).messages.map(textOf);
      assert.equal(texts.length, 4 * said.length, texts.join("|"));
      for (const [turn, input] of said.entries()) {
        const [asked, call, result, reply] = texts.slice(4 * turn);
        assert.deepEqual([asked, call, reply], [input, "Shell()", "It is done"]);
        assert.ok(ran.has(input) || result.includes("outcome unknown"), result);
        unknown += result.includes("outcome unknown");
      }
      const replayed = [];
      for await (const event of direct.events(sessionId)) replayed.push(event);
      assert.deepEqual(heard, replayed);
      turns += said.length;
      recovered += heard.filter(({ data }) => data.type === "session.reloaded").length;
    }
    t.diagnostic(`${turns} turns, ${recovered} recoveries, ${unknown} commands with an unknown outcome`);
    assert.ok(recovered > 0, "the faults hit running turns");
  },
);
