// Times the packed package beside its peers. `cargo xtask bench js` packs it and runs this.
// BENCH_ONLY=burst,timeline picks workloads, and BENCH_RUNS sets how often each side runs.
import assert from "node:assert/strict";
import { reportDownload } from "./download.js";
import { reportGrowth } from "./growth.js";
import { hosts } from "./hosts.js";
import { install } from "./install.js";
import { reportLeaks } from "./leaks.js";
import { startMockServer } from "./mock.js";
import { reportStartup } from "./startup.js";
import { median, printHead, printRow } from "./workloads/report.js";

const PEERS = ["ai@7.1.25", "@ai-sdk/openai-compatible@3", "@openai/agents@0.20.0", "zod@4"];
const RUNS = Number(process.env.BENCH_RUNS ?? 7);
const only = process.env.BENCH_ONLY?.split(",");
const wanted = (name) => only?.includes(name) ?? true;

/** Alternates the sides, each in a process of its own, after a run of each that warms it up. It gives their medians. */
async function compare(host, task, names) {
  const sides = [];
  for (const side of names) sides.push({ side, process: await host.open(), samples: [] });
  for (let run = 0; run <= RUNS; run++) {
    for (const { side, process, samples } of sides) {
      samples.push(await process.measure({ ...task, side }));
      if (side === "floor") continue;
      assert.equal(samples[run].digest, sides[0].samples[run].digest, `${task.name}: ${side} disagrees with the kit`);
    }
  }
  await Promise.all(sides.map(({ process }) => process.close()));
  const medianOf = (samples, figure) => median(samples.slice(1).map((sample) => sample[figure]));
  return sides.map(({ side, samples }) => ({ side, cpu: medianOf(samples, "cpu"), time: medianOf(samples, "time") }));
}

const project = await install(process.env.TARBALLS, PEERS);
const workload = (file) => import(new URL(`workloads/${file}.js`, project));
const baseUrl = await startMockServer(project);

printHead(
  "workload",
  "where",
  "text",
  "peer",
  "kit, CPU ms",
  "peer, CPU ms",
  "peer ÷ kit, CPU",
  "peer ÷ kit, time",
  "target",
);
for (const [name, { title, targets, floor, peers = ["lean JS"] }] of Object.entries(
  (await workload("index")).workloads,
)) {
  for (const [where, target] of Object.entries(wanted(name) ? targets : {})) {
    for (const language of ["English", "Chinese"]) {
      const [kit, ...others] = await compare(
        hosts[where](project, baseUrl),
        { name, baseUrl: `${baseUrl}/${language}` },
        ["kit", ...peers, ...(floor && where === "browser" ? ["floor"] : [])],
      );
      for (const { side, cpu, time } of others) {
        printRow(
          title,
          where,
          language,
          side,
          kit.cpu.toFixed(0),
          cpu.toFixed(0),
          (cpu / kit.cpu).toFixed(2),
          (time / kit.time).toFixed(2),
          target,
        );
      }
    }
  }
}
if (wanted("startup")) await reportStartup(project, baseUrl);
if (wanted("storage")) await (await workload("storage")).reportStorage();
if (wanted("growth")) await reportGrowth(project, baseUrl);
if (wanted("leaks")) await reportLeaks(project, baseUrl);
if (wanted("download")) await reportDownload(project, baseUrl);
