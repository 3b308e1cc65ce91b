import { readdirSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { hosts } from "./hosts.js";
import { memoryMib } from "./workloads/memory.js";
import { printHead, printRow } from "./workloads/report.js";

// Left alone, V8 enlarges its young generation for the first 60,000 calls, which looks like a leak.
const NODE_FLAGS = ["--expose-gc", "--max-semi-space-size=2"];

/** What a process holds after each of four rounds of `churn`, and a collection. It reads Linux's /proc. */
export async function reportLeaks(project, baseUrl) {
  printHead("10,000 calls and 1,000 cancelled streams, 4 times", "RSS, MiB", "JavaScript heap, MiB", "open files");
  for (const [where, host] of Object.entries(hosts)) {
    const [side, rounds] = [await host(project, baseUrl).open(NODE_FLAGS), []];
    while (rounds.length < 4) {
      const { pid, heap } = await side.churn(`${baseUrl}/English`);
      await setTimeout(500);
      const resident = memoryMib(pid);
      rounds.push([resident.toFixed(0), (heap / 2 ** 20).toFixed(1), readdirSync(`/proc/${pid}/fd`).length]);
    }
    await side.close();
    printRow(where, ...[0, 1, 2].map((at) => rounds.map((round) => round[at]).join(", ")));
  }
}
