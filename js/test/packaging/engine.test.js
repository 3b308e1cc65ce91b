import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, serveFolder } from "../support/browser.js";
import { serveModel } from "../support/engine.js";
import { ADDON, project, tarball } from "./project.js";

const CHECKOUT = new URL("../../../", import.meta.url);
const GUIDES = ["README.md", ...readdirSync(new URL("docs/engine", CHECKOUT)).map((name) => `docs/engine/${name}`)];
/** These need a page or a server, or never end. */
const NOT_RUN = /engine\/browser|AgentClient|AgentServer|createTavernClient/;

test("the packed engine", async (t) => {
  const tools = { "@types/node": "26", typescript: "7", typebox: "1", vite6: "npm:vite@6", vite8: "npm:vite@8" };
  const { folder, run } = await project(t, "engine", {
    "tavern-kit": tarball("tavern-kit"),
    [ADDON]: tarball(ADDON),
    ...tools,
  });

  await t.test("its types hold, and the examples in the docs compile and run", async (t) => {
    const blocks = GUIDES.flatMap((guide) => [
      ...readFileSync(new URL(guide, CHECKOUT), "utf8").matchAll(/^```ts\n([^]*?)^```/gm),
    ]);
    blocks.forEach(([, code], at) => writeFileSync(join(folder, `example${at}.ts`), code));
    await run("npx", [
      "tsc",
      "--strict",
      "--module",
      "nodenext",
      "--target",
      "es2022",
      "--types",
      "node",
      "types.ts",
      ...blocks.map((_, at) => `example${at}.ts`),
    ]);

    const { baseUrl, requests } = await serveModel(t, () => ["ok"]);
    await run("node", ["-e", "fs.mkdirSync('notes')"]);
    for (const [at, [, code]] of blocks.entries())
      if (!NOT_RUN.test(code)) await run("node", [`example${at}.js`], { OPENAI_BASE_URL: baseUrl });
    assert.ok(blocks.length > 10 && requests.length > 5, `${blocks.length} examples made ${requests.length} calls`);
  });

  const browser = await launch(t);
  const titleOf = async (url) => {
    const page = await browser.newPage();
    await page.goto(url);
    return (await page.waitForFunction(() => document.title)).jsonValue();
  };
  for (const name of ["vite6", "vite8"]) {
    await t.test(`it runs in a page under ${name}`, async (t) => {
      const vite = await import(pathToFileURL(join(folder, "node_modules", name, "dist/node/index.js")));
      const settings = { root: folder, logLevel: "error", cacheDir: join(folder, "node_modules", `.${name}`) };
      const server = await (await vite.createServer({ ...settings, server: { host: "127.0.0.1" } })).listen();
      t.after(() => server.close());
      assert.equal(await titleOf(`${server.resolvedUrls.local[0]}${name === "vite6" ? "#told" : ""}`), "龙");
      await vite.build(settings);
      assert.equal(await titleOf(`${(await serveFolder(t, pathToFileURL(`${folder}/dist/`))).baseUrl}/`), "龙");
    });
  }
});
