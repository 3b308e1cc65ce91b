// 1,000 streams stay open on `tavern serve` for ten minutes, and each session has a turn every minute.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { startTavern } from "../js/test/support/cluster.js";
import { install } from "./install.js";
import { startMockServer } from "./mock.js";
import { memoryMib } from "./workloads/memory.js";
import { printHead, printRow } from "./workloads/report.js";

const STREAMS = 1000;
const MINUTES = 10;

const project = await install(process.env.TARBALLS);
const { AgentClient } = await import(new URL("workloads/remote.js", project));
const [config, home] = ["tavern.json", "home"].map((name) => fileURLToPath(new URL(name, project)));
const session = { model: "turn", baseUrl: `${await startMockServer(project)}/Chinese/v1` };
writeFileSync(config, JSON.stringify({ session, limits: { requestsPerMinute: 1e6, activeSessions: STREAMS } }));
const server = await startTavern({ after() {} }, ["serve", "--port", "0", "--config", config], { TAVERN_HOME: home });
const client = new AgentClient({ baseUrl: server.url });
const resident = (pid) => memoryMib(pid).toFixed(0);

let heard = 0;
async function listen(sessionId) {
  let [expected, text] = [1, ""];
  for await (const { sequence, data } of client.events(sessionId)) {
    assert.equal(sequence, expected++);
    if (data.type === "msg.text.delta") text += data.text;
    if (data.type !== "turn.completed") continue;
    assert.equal(text, data.text);
    [text, heard] = ["", heard + 1];
  }
}

const ids = [];
while (ids.length < STREAMS) ids.push((await client.createSession()).sessionId);
const listening = Promise.all(ids.map(listen));
printHead("minute", "turns heard whole", "Node, RSS MiB", "server, RSS MiB");
for (let minute = 1; minute <= MINUTES; minute++) {
  await Promise.all(ids.map((id, at) => setTimeout((at * 60_000) / STREAMS).then(() => client.send(id, "Go on"))));
  globalThis.gc();
  printRow(minute, heard, resident(process.pid), resident(server.pid));
}
while (heard < STREAMS * MINUTES) await setTimeout(100);
for (const id of ids) await client.closeSession(id);
await listening;
server.stdin.end();
console.log(`\nAll ${heard} turns were heard whole and in order.`);
