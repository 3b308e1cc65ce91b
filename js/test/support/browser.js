import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { chromium } from "playwright-core";
import { serve } from "./mock-server.js";

const PACKAGE = new URL("../../", import.meta.url);
const TYPES = { ".js": "text/javascript", ".html": "text/html", ".json": "application/json" };

export async function launch(t) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
  t.after(() => browser.close());
  return browser;
}

/** Serves the files under a folder's URL, and at `/` an empty page unless there is an index.html. */
export function serveFolder(t, folder, headers = {}) {
  return serve(t, async ({ url }, response) => {
    const path = new URL(url, "http://page").pathname.replace(/\/$/, "/index.html");
    const file = await readFile(new URL(`.${path}`, folder)).catch(() => (url === "/" ? "<!doctype html>" : null));
    const type = TYPES[extname(path)] ?? "application/octet-stream";
    response.writeHead(file ? 200 : 404, { "content-type": type, ...headers }).end(file);
  });
}

/** A page in Chromium, which can import `/dist/index.js` and the files under `/test`. */
export async function openPage(t, headers) {
  const { baseUrl: origin } = await serveFolder(t, PACKAGE, headers);
  const page = await (await launch(t)).newPage();
  await page.goto(origin);
  return { page, origin };
}
