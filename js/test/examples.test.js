import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { launch, serveFolder } from "./support/browser.js";
import { serveTavern } from "./support/tavern.js";

const CHECKOUT = new URL("../../", import.meta.url);

test("the Node example streams a reply", async (t) => {
  const example = fileURLToPath(new URL("examples/node/main.js", CHECKOUT));
  const { stdout } = await promisify(execFile)(process.execPath, [example, await serveTavern(t)]);
  assert.match(stdout, /What are you carrying\?[^]*\(\d+ tokens\)/);
});

test("the browser example greets and answers", async (t) => {
  const { baseUrl: origin } = await serveFolder(t, CHECKOUT);
  const page = await (await launch(t)).newPage();
  await page.goto(`${origin}/examples/browser/?server=${await serveTavern(t, "--origin", origin)}`);
  await page.getByText("You again?").waitFor();
  await page.getByLabel("Message").fill("<b>Yes</b>");
  await page.getByRole("button").click();
  await page.getByText('You said: "<b>Yes</b>"').waitFor();
  assert.equal(await page.locator("b").count(), 0);
});
