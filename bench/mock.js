import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

/** Runs server.js in a process of its own, and gives its URL. It does not keep this one alive. */
export async function startMockServer(project) {
  const server = spawn(process.execPath, [fileURLToPath(new URL("server.js", import.meta.url)), project.href], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const [url] = await once(createInterface(server.stdout), "line");
  [server, server.stdin, server.stdout].forEach((handle) => handle.unref());
  return url;
}
