// The built page in Chromium, with a server of its own for each test.

import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";

import { chromium } from "playwright-core";
import { createTavernClient } from "tavern-kit/wasm";
import { build, preview } from "vite";

import { startModel, startNetwork, startTavern } from "./peers.js";

const PATIENCE_MS = 30_000;

export async function startSite() {
  const network = await startNetwork();
  process.env.VITE_TAVERN_URL = network.url;
  const root = fileURLToPath(new URL("..", import.meta.url));
  const config = { root, logLevel: "error", build: { outDir: "node_modules/.test-site" } };
  await build(config);
  const site = await preview({ ...config, preview: { host: "127.0.0.1", port: 0 } });
  const args = ["--disable-background-networking", "--disable-quic"];
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });

  async function visit(t, device = {}) {
    const model = await startModel();
    const tavern = await startTavern(model);
    network.connectTo(tavern);
    const page = await browser.newPage(device);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error));
    t.after(async () => {
      await page.close();
      [network.cut, tavern.close, model.close].forEach((close) => close());
      assert.deepEqual(faults, []);
    });
    await page.goto(site.resolvedUrls.local[0]);
    await page.getByText("Who is at the table?").waitFor();
    const client = createTavernClient({ baseUrl: tavern.url });
    return { page, model, client, cut: network.cut, mend: () => network.connectTo(tavern), ...actions(page) };
  }
  return { visit, close: () => Promise.all([browser.close(), site.close()]) };
}

function actions(page) {
  const box = page.getByRole("textbox", { name: "Message" });
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const messages = () => page.locator("article .prose").allInnerTexts();
  return {
    box,
    press,
    messages,
    shows: (expected) => eventually(messages, expected),
    async send(text) {
      await box.fill(text);
      await press("Send");
    },
    async drop(name, content) {
      const bytes = Array.from(Buffer.isBuffer(content) ? content : Buffer.from(JSON.stringify(content)));
      const dataTransfer = await page.evaluateHandle(
        ([name, bytes]) => {
          const transfer = new DataTransfer();
          transfer.items.add(new File([new Uint8Array(bytes)], name));
          return transfer;
        },
        [name, bytes],
      );
      await page.dispatchEvent("main", "drop", { dataTransfer });
    },
  };
}

export async function eventually(read, expected) {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    if (isDeepStrictEqual(await read(), expected)) return;
    await sleep(25);
  }
  assert.deepEqual(await read(), expected);
}
