// Times the packed package beside lean JavaScript. `cargo xtask bench` packs it and runs this.
// BENCH_ONLY=burst,timeline picks workloads, and BENCH_RUNS sets how often each side runs.

import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { install } from "./install.js";
import { hosts } from "./hosts.js";
import { reportDownload } from "./download.js";

const RUNS = Number(process.env.BENCH_RUNS ?? 7);
const only = process.env.BENCH_ONLY?.split(",");
const wanted = (name) => only?.includes(name) ?? true;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Alternates the two sides, each in a process of its own, after a run of each that warms it up. */
async function compare(host, task) {
  const sides = { kit: await host.open(), peer: await host.open() };
  const samples = { kit: [], peer: [] };
  for (let run = 0; run <= RUNS; run++) {
    for (const side of ["kit", "peer"]) samples[side].push(await sides[side].measure({ ...task, side }));
    assert.equal(samples.kit[run].digest, samples.peer[run].digest, `${task.name}: the two sides disagree`);
  }
  await Promise.all([sides.kit.close(), sides.peer.close()]);
  return (figure) => [samples.kit, samples.peer].map((taken) => median(taken.slice(1).map((sample) => sample[figure])));
}

const project = await install(process.env.TARBALLS);
const { workloads } = await import(new URL("workloads/index.js", project));
const server = fork(new URL("server.js", import.meta.url), [project.href]);
const [baseUrl] = await once(server, "message");

console.log("| workload | where | text | kit, CPU ms | peer, CPU ms | peer ÷ kit, CPU | peer ÷ kit, time | target |");
console.log("| --- | --- | --- | --- | --- | --- | --- | --- |");
for (const [name, { title, targets }] of Object.entries(workloads).filter(([name]) => wanted(name))) {
  for (const [where, target] of Object.entries(targets)) {
    for (const language of ["English", "Chinese"]) {
      const figures = await compare(hosts[where](project, baseUrl), { name, baseUrl: `${baseUrl}/${language}` });
      const [[kit, peer], [kitTime, peerTime]] = [figures("cpu"), figures("time")];
      const ratios = [peer / kit, peerTime / kitTime].map((ratio) => ratio.toFixed(2));
      console.log(`| ${[title, where, language, kit.toFixed(0), peer.toFixed(0), ...ratios, target].join(" | ")} |`);
    }
  }
}
if (wanted("download")) await reportDownload(project, baseUrl);
server.disconnect();
