// Where a side runs. `measure` gives the CPU time of its whole process, its elapsed time, and a digest of its result.

import { fork } from "node:child_process";
import { once } from "node:events";
import { chromium } from "playwright-core";

export const launchChromium = () => chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });

const node = (project) => ({
  open() {
    const child = fork(new URL("node-side.js", import.meta.url), [project.href]);
    child.on("exit", (code) => code && process.exit(code));
    return {
      async measure(task) {
        child.send(task);
        return (await once(child, "message"))[0];
      },
      close: () => child.disconnect(),
    };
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
      close: () => instance.close(),
    };
  },
});

export const hosts = { Node: node, browser };
