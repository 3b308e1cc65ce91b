import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { registerHooks } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launch } from "../support/browser.js";
import { eventually, scratch, serveModel } from "../support/engine.js";

const example = (path) => fileURLToPath(new URL(`../../../examples/${path}`, import.meta.url));
const write = (content) => ({ name: "Write", args: { file_path: "journal.md", content } });

test("the assistant uses its skill and its server, asks before it writes, and resumes", async (t) => {
  const steps = [
    () => ({ name: "Skill", args: { name: "journal" } }),
    () => ({ name: "mcp__clock__now" }),
    write,
    () => "Noted",
  ];
  const { baseUrl, requests } = await serveModel(t, ({ messages }) => [steps.shift()(messages.at(-1).content)]);
  const folder = scratch(t);
  const start = () => {
    const child = spawn(process.execPath, [example("assistant/main.js"), folder, "tiny"], {
      env: { OPENAI_BASE_URL: baseUrl },
      stdio: ["pipe", "pipe", "inherit"],
    });
    t.after(() => child.kill());
    let screen = "";
    child.stdout.on("data", (text) => (screen += text));
    return Object.assign(child, { shows: (text) => eventually(() => screen.includes(text)) });
  };
  const first = start();
  await first.shows("> ");
  first.stdin.write("Note the date\n");
  await first.shows("Allow?");
  assert.equal(existsSync(join(folder, "journal.md")), false);
  first.stdin.write("y\n");
  await first.shows("Noted\n> ");
  assert.match(readFileSync(join(folder, "journal.md"), "utf8"), /^\d{4}-/);
  assert.match(requests[1].body, /newest first/);
  first.stdin.end();
  assert.deepEqual(await once(first, "exit"), [0, null]);
  await start().shows("Going on from 8 messages.");
});

test("the Electron example's main, preload and page, with a stand-in for Electron", async (t) => {
  const { baseUrl } = await serveModel(t, ({ messages }) => [
    messages.at(-1).role === "user" ? write("龙") : "<b>Written</b>",
  ]);
  const [folder, page] = [scratch(t), await (await launch(t)).newPage()];
  const [ipcMain, window, contents] = [new EventEmitter(), new EventEmitter(), new EventEmitter()];
  const fromPage = (...args) => ipcMain.emit(args[0], { senderFrame: contents.mainFrame }, ...args.slice(1));
  await page.exposeFunction("toMain", fromPage);
  Object.assign(contents, {
    mainFrame: {},
    setWindowOpenHandler() {},
    send: (_, state) => page.evaluate((state) => self.toPage({}, state), structuredClone(state)),
  });
  const quit = new Promise((quit) => {
    function BrowserWindow({ webPreferences: { preload } }) {
      const electron =
        "{ contextBridge: { exposeInMainWorld: (name, api) => (self[name] = api) }, ipcRenderer: { send: toMain, on: (_, hear) => (self.toPage = hear) } }";
      const loadFile = async (file) => {
        await page.addInitScript(`((require) => { ${readFileSync(preload, "utf8")} })(() => (${electron}))`);
        await page.goto(pathToFileURL(file).href);
      };
      return Object.assign(window, { webContents: contents, loadFile });
    }
    globalThis.electron = { BrowserWindow, ipcMain, app: { whenReady: async () => {}, getPath: () => folder, quit } };
  });
  const standIn = "data:text/javascript,export const { BrowserWindow, app, ipcMain } = globalThis.electron";
  registerHooks({ resolve: (name, context, next) => next(name === "electron" ? standIn : name, context) });
  process.env.OPENAI_BASE_URL = baseUrl;
  await import(pathToFileURL(example("electron/main.js")));

  await page.getByLabel("Message").fill("Write it");
  ipcMain.emit("agent:send", { senderFrame: {} }, "From another frame");
  fromPage("agent:send", { not: "text" });
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Allow" }).click();
  await page.getByText("<b>Written</b>").waitFor();
  assert.deepEqual(await page.locator("p").allTextContents(), [
    "user: Write it",
    "assistant: Write (completed)",
    "assistant: <b>Written</b>",
  ]);
  assert.deepEqual(
    [readFileSync(join(folder, "journal.md"), "utf8"), await page.evaluate(() => Object.keys(self.agent))],
    ["龙", ["send", "answer", "onState"]],
  );
  window.emit("closed");
  await quit;
});
