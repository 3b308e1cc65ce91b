import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";

/** Makes a project that has the tarballs and the peers installed, and a copy of the workloads, and gives its URL. */
export async function install(tarballs, peers = []) {
  const project = new URL("generated/", import.meta.url);
  const cwd = fileURLToPath(project);
  rmSync(project, { recursive: true, force: true });
  mkdirSync(project);
  writeFileSync(join(cwd, "package.json"), '{ "private": true, "type": "module" }');
  const packed = readdirSync(tarballs).filter((name) => name.endsWith(".tgz"));
  const files = packed.map((name) => join(tarballs, name));
  execFileSync("npm", ["install", "--prefix", ".", "--no-audit", "--no-fund", "--loglevel=error", ...files, ...peers], {
    cwd,
  });
  cpSync(new URL("workloads", import.meta.url), join(cwd, "workloads"), { recursive: true });
  await build({ cwd, input: "workloads/index.js", platform: "browser", output: { file: "browser.js" } });
  await build({ cwd, input: "workloads/growth/page.js", platform: "browser", output: { file: "growth.js" } });
  cpSync(createRequire(project).resolve("tavern-kit/engine/engine.wasm"), join(cwd, "engine.wasm"));
  return project;
}
