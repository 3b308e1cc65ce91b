import { join } from "node:path";
import { BrowserWindow, app, ipcMain } from "electron";
import { connectAgent } from "./agent.js";

// Electron is not ready until this module has been evaluated, so this cannot be a top-level await.
void app.whenReady().then(async () => {
  const webPreferences = { preload: join(import.meta.dirname, "preload.cjs"), contextIsolation: true, sandbox: true };
  const window = new BrowserWindow({ webPreferences });
  window.webContents.on("will-navigate", (event) => event.preventDefault());
  window.webContents.setWindowOpenHandler(() => ({ action: "deny" }));

  const options = {
    model: process.env.MODEL ?? "gpt-5.4",
    cwd: app.getPath("documents"),
    tools: { builtin: ["read", "list", "write"] },
  };
  const close = await connectAgent(window.webContents, ipcMain, options);
  window.on("closed", () => close().then(() => app.quit()));
  await window.loadFile(join(import.meta.dirname, "index.html"));
});
