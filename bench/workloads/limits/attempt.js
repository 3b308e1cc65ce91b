// `node attempt.js TITLE SIZE` prints what came of one job: its time, the memory that it added, and any refusal.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { memoryMib } from "../memory.js";
import { limits } from "./index.js";

const folder = mkdtempSync(join(tmpdir(), "tavern-limits-"));
const job = await limits[process.argv[2]][1](Number(process.argv[3]), folder);
// This resets the peak, which making the input has raised.
writeFileSync("/proc/self/clear_refs", "5");
const [before, began] = [memoryMib("self"), performance.now()];
let refusal;
try {
  await job();
} catch ({ message }) {
  refusal = message
    .replace(/\s+/g, " ")
    .replace(/(.)\1{9,}/g, "$1…")
    .slice(0, 200);
}
const outcome = {
  ms: Math.round(performance.now() - began),
  mib: Math.round(memoryMib("self", "VmHWM") - before),
  refusal,
};
rmSync(folder, { recursive: true });
process.stdout.write(JSON.stringify(outcome), () => process.exit());
