import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "rolldown";
import { launch, serveFolder } from "../support/browser.js";
import { done, openStream, serve } from "../support/mock-server.js";
import { project, tarball } from "./project.js";

const IN_PAGE_AND_WORKER = "wasm 龙 3, wasm 龙 3";

test("the packed package in a page and its worker, with no bundler settings", async (t) => {
  const tools = { vite6: "npm:vite@6", vite8: "npm:vite@8", webpack: "5", "webpack-cli": "8" };
  const { folder, run } = await project(t, "page", { "tavern-kit": tarball("tavern-kit"), ...tools });
  const { baseUrl: files } = await serveFolder(t, pathToFileURL(`${folder}/`));
  const { baseUrl: api } = await serve(t, ({ method }, response) => {
    response.setHeader("access-control-allow-origin", "*").setHeader("access-control-allow-headers", "content-type");
    return method === "OPTIONS" ? response.end() : openStream(response).end(done("龙"));
  });
  const browser = await launch(t);
  const titleOf = async (url) => {
    const page = await browser.newPage();
    page.on("pageerror", (error) => t.diagnostic(String(error)));
    await page.goto(`${url}#${api}`);
    return (await page.waitForFunction(() => document.title)).jsonValue();
  };

  for (const name of ["vite6", "vite8"]) {
    const vite = await import(pathToFileURL(join(folder, "node_modules", name, "dist/node/index.js")));
    const settings = { root: folder, logLevel: "error", cacheDir: join(folder, "node_modules", `.${name}`) };

    await t.test(`${name}, dev`, async (t) => {
      const server = await (await vite.createServer({ ...settings, server: { host: "127.0.0.1" } })).listen();
      t.after(() => server.close());
      assert.equal(await titleOf(server.resolvedUrls.local[0]), IN_PAGE_AND_WORKER);
    });

    await t.test(`${name}, build`, async (t) => {
      await vite.build(settings);
      const { baseUrl } = await serveFolder(t, pathToFileURL(`${folder}/dist/`));
      assert.equal(await titleOf(`${baseUrl}/`), IN_PAGE_AND_WORKER);
    });
  }

  await t.test("webpack", async () => {
    await run("npx", ["webpack", "./main.js", "--mode", "production", "--output-path", "webpack"]);
    assert.equal(await titleOf(`${files}/webpack.html`), IN_PAGE_AND_WORKER);
  });

  await t.test("no bundler", async () => assert.equal(await titleOf(`${files}/plain.html`), "wasm 龙 3"));

  await t.test("all of the root entry downloads in 200 KB, and imports nothing", async (t) => {
    const input = join(folder, "node_modules/tavern-kit/dist/index.js");
    const { output } = await build({ input, platform: "neutral", write: false, output: { minify: true } });
    const size = gzipSync(output[0].code).length;
    t.diagnostic(`${size} bytes gzipped`);
    assert.deepEqual([output.length, output[0].imports], [1, []]);
    assert.ok(size <= 200_000, `${size} bytes`);
  });
});
