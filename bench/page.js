// A page in a Chromium of its own. Playwright would have DevTools record each response, at a cost that no user pays.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const FLAGS = [
  "--headless",
  "--disable-gpu",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--remote-debugging-port=0",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

async function debuggerOf(chromium) {
  for await (const line of createInterface(chromium.stderr)) {
    const url = /^DevTools listening on (.+)/.exec(line)?.[1];
    if (url) return new WebSocket(url);
  }
  throw new Error("Chromium did not start");
}

export async function openPage(url) {
  const profile = mkdtempSync(join(tmpdir(), "tavern-bench-"));
  const chromium = spawn(process.env.CHROMIUM, [...FLAGS, `--user-data-dir=${profile}`]);
  const socket = await debuggerOf(chromium);
  chromium.stderr.resume();
  await once(socket, "open");

  const waiting = [];
  socket.onmessage = ({ data }) => {
    const { id, result, error } = JSON.parse(data);
    if (error) throw new Error(error.message);
    waiting[id]?.(result);
  };
  const ask = (method, params, sessionId) =>
    new Promise((resolve) => socket.send(JSON.stringify({ id: waiting.push(resolve) - 1, method, params, sessionId })));
  const { targetId } = await ask("Target.createTarget", { url: "about:blank" });
  const { sessionId } = await ask("Target.attachToTarget", { targetId, flatten: true });
  const askPage = (method, params) => ask(method, params, sessionId);
  await askPage("Page.navigate", { url });

  return {
    askBrowser: ask,
    askPage,
    /** Runs `work(argument)` in the page. */
    async evaluate(work, argument) {
      const expression = `(${work})(${JSON.stringify(argument) ?? ""})`;
      const outcome = await askPage("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });
      if (outcome.exceptionDetails) throw new Error(outcome.exceptionDetails.exception.description);
      return outcome.result.value;
    },
    async close() {
      void ask("Browser.close");
      await once(chromium, "exit");
      rmSync(profile, { recursive: true, maxRetries: 5 });
    },
  };
}
