// Tries each stated limit, and one more, in a process of its own with memory and time capped. It needs Linux.
// BENCH_ONLY picks the limits whose titles contain that text.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { install } from "./install.js";
import { printHead, printRow } from "./workloads/report.js";

const MEMORY_BYTES = 4 * 2 ** 30;
const TIME_MS = 60_000;

const project = await install(process.env.TARBALLS);
const { limits } = await import(new URL("workloads/limits/index.js", project));

async function attempt(title, size) {
  const program = fileURLToPath(new URL("workloads/limits/attempt.js", project));
  const args = [`--data=${MEMORY_BYTES}`, process.execPath, program, title, String(size)];
  try {
    return JSON.parse((await promisify(execFile)("prlimit", args, { timeout: TIME_MS })).stdout);
  } catch ({ signal, stderr }) {
    return { crash: `${signal ?? "it failed"} ${stderr.slice(-600)}` };
  }
}

printHead("limit", "size", "at it, ms", "MiB", "past it, ms", "MiB", "what is said");
for (const [title, [size]] of Object.entries(limits)) {
  if (!title.includes(process.env.BENCH_ONLY ?? "")) continue;
  const [at, past] = [await attempt(title, size), await attempt(title, size + 1)];
  const fault =
    at.crash ?? past.crash ?? (at.refusal && `refused at the limit: ${at.refusal}`) ?? (!past.refusal && "taken");
  if (fault) process.exitCode = 1;
  printRow(title, size, at.ms, at.mib, past.ms, past.mib, fault ? `**FAULT** ${fault}` : past.refusal);
}
