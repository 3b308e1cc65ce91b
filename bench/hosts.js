// Where a side runs. `measure` gives the CPU time of its whole process, its elapsed time, and a digest of its result.

import { fork } from "node:child_process";
import { once } from "node:events";
import { openPage } from "./page.js";

const node = (project) => ({
  open(flags = []) {
    const child = fork(new URL("node-side.js", import.meta.url), [project.href], { execArgv: flags });
    child.on("exit", (code) => code && process.exit(code));
    const ask = async (task) => (child.send(task), (await once(child, "message"))[0]);
    return { measure: ask, churn: (baseUrl) => ask({ churnAt: baseUrl }), close: () => child.disconnect() };
  },
});

/** The process is the page's renderer. Chromium's network process does the same work for both sides. */
const browser = (_, baseUrl) => ({
  async open() {
    const page = await openPage(baseUrl);
    await page.askPage("Performance.enable");
    const cpu = async () => {
      const { metrics } = await page.askPage("Performance.getMetrics");
      return metrics.find(({ name }) => name === "ProcessTime").value * 1000;
    };
    return {
      async measure(task) {
        const before = await cpu();
        const time = await page.evaluate(async (task) => (await import("/browser.js")).run(task), task);
        const used = (await cpu()) - before;
        return { cpu: used, time, digest: await page.evaluate(async () => (await import("/browser.js")).digest()) };
      },
      async churn(baseUrl) {
        await page.evaluate(async (baseUrl) => (await import("/browser.js")).churn(baseUrl), baseUrl);
        await page.askPage("HeapProfiler.collectGarbage");
        const { processInfo } = await page.askBrowser("SystemInfo.getProcessInfo");
        const [busiest] = processInfo.filter(({ type }) => type === "renderer").sort((a, b) => b.cpuTime - a.cpuTime);
        return { pid: busiest.id, heap: (await page.askPage("Runtime.getHeapUsage")).usedSize };
      },
      close: page.close,
    };
  },
});

export const hosts = { Node: node, browser };
