import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { median, printHead, printRow } from "./workloads/report.js";

/** In a new process: the import, and then one short reply. */
export async function reportStartup(project, baseUrl) {
  const samples = { kit: [], ai: [], agents: [] };
  for (let run = 0; run < 9; run++) {
    for (const [library, taken] of Object.entries(samples)) {
      const program = `
        const began = performance.now();
        const { converse } = await import("${new URL(`workloads/engines/${library}.js`, project)}");
        const imported = performance.now() - began;
        const { text } = await converse("${baseUrl}/English/v1", "short");
        console.log(JSON.stringify([text, imported, performance.now() - began, process.memoryUsage.rss() / 2 ** 20]));`;
      const [text, ...figures] = JSON.parse(
        (await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program])).stdout,
      );
      assert.equal(text, "The rain has");
      taken.push(figures);
    }
  }
  printHead("a new process", "import, ms", "import and first reply, ms", "RSS, MiB");
  for (const [library, taken] of Object.entries(samples))
    printRow(library, ...[0, 1, 2].map((at) => median(taken.map((it) => it[at])).toFixed(0)));
}
