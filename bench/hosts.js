// Where a side runs. `measure` gives the CPU time of its whole process, its elapsed time, and a digest of its result.

import { fork } from "node:child_process";
import { once } from "node:events";
import { chromium } from "playwright-core";

export const launchChromium = () => chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });

const node = (project) => ({
  open() {
    const child = fork(new URL("node-side.js", import.meta.url), [project.href], { execArgv: ["--expose-gc"] });
    child.on("exit", (code) => code && process.exit(code));
    const ask = async (task) => (child.send(task), (await once(child, "message"))[0]);
    return { measure: ask, churn: (baseUrl) => ask({ churnAt: baseUrl }), close: () => child.disconnect() };
  },
});

/** The process is the page's renderer. Chromium's network process does the same work for both sides. */
const browser = (_, baseUrl) => ({
  async open() {
    const instance = await launchChromium();
    const page = await instance.newPage();
    await page.goto(baseUrl);
    const session = await page.context().newCDPSession(page);
    await session.send("Performance.enable");
    const cpu = async () => {
      const { metrics } = await session.send("Performance.getMetrics");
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
        await session.send("HeapProfiler.collectGarbage");
        const { processInfo } = await (await instance.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
        const [busiest] = processInfo.filter(({ type }) => type === "renderer").sort((a, b) => b.cpuTime - a.cpuTime);
        return { pid: busiest.id, heap: (await session.send("Runtime.getHeapUsage")).usedSize };
      },
      close: () => instance.close(),
    };
  },
});

export const hosts = { Node: node, browser };
