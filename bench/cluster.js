// Turns a second, and the time from `send` to a turn's first event, with one server and one to three workers.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { createDatabase, startTavern } from "../js/test/support/cluster.js";
import { install } from "./install.js";
import { startMockServer } from "./mock.js";
import { median, printHead, printRow } from "./workloads/report.js";

const SECONDS = 10;
const TURNS_A_SESSION = 10;

const project = await install(process.env.TARBALLS);
const { AgentClient } = await import(new URL("workloads/remote.js", project));
const config = fileURLToPath(new URL("tavern.json", project));
const session = { model: "turn", baseUrl: `${await startMockServer(project)}/English/v1` };
writeFileSync(config, JSON.stringify({ session, limits: { requestsPerMinute: 1e8 } }));

/** From Linux's /proc, with that of the children which have ended. */
function cpuMs(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return 10 * fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0);
}

function postgresCpuMs() {
  const [pid] = readFileSync(`${process.env.PGDATA}/postmaster.pid`, "utf8").split("\n");
  return [pid, ...readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").trim().split(" ")].reduce(
    (sum, id) => sum + cpuMs(id),
    0,
  );
}

/** Sends a turn as soon as the last has ended, and notes how long each took to begin. */
async function talk(client, deadline, waits) {
  while (performance.now() < deadline) {
    const { sessionId } = await client.createSession();
    let [sentAt, turns] = [0, 0];
    const send = () => ((sentAt = performance.now()), client.send(sessionId, "word ".repeat(40)));
    let sent = send();
    for await (const { data } of client.events(sessionId)) {
      assert.notEqual(data.type, "turn.error");
      if (data.type === "turn.started") waits.push(performance.now() - sentAt);
      if (data.type !== "turn.completed") continue;
      await sent;
      if (++turns === TURNS_A_SESSION || performance.now() > deadline) break;
      sent = send();
    }
  }
}

printHead(
  "workers",
  "users",
  "turns a second",
  "first event, median ms",
  "p99 ms",
  "CPU ms a turn: server",
  "workers",
  "PostgreSQL",
);
for (const count of [1, 2, 3]) {
  const [database, endings] = [await createDatabase(`bench${count}`), []];
  const start = (...args) =>
    startTavern({ after: (end) => endings.push(end) }, [...args, "--database-url", database, "--config", config]);
  const server = await start("serve", "--memory", "--port", "0", "--no-worker");
  const workers = await Promise.all(Array.from({ length: count }, () => start("worker")));
  const client = new AgentClient({ baseUrl: server.url });
  const spent = () => [cpuMs(server.pid), workers.reduce((sum, { pid }) => sum + cpuMs(pid), 0), postgresCpuMs()];
  for (const users of [1, 32]) {
    const [before, began, waits] = [spent(), performance.now(), []];
    await Promise.all(Array.from({ length: users }, () => talk(client, began + SECONDS * 1000, waits)));
    const rate = waits.length / ((performance.now() - began) / 1000);
    const p99 = waits.toSorted((a, b) => a - b)[Math.floor(waits.length * 0.99)];
    printRow(
      count,
      users,
      rate.toFixed(0),
      median(waits).toFixed(0),
      p99.toFixed(0),
      ...spent().map((ms, at) => ((ms - before[at]) / waits.length).toFixed(1)),
    );
  }
  endings.forEach((end) => end());
}
