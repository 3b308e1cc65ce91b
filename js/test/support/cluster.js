// `tavern serve` and `tavern worker` as processes, on the PostgreSQL that `cargo xtask` has started.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

const { POSTGRES_PROGRAMS, POSTGRES_URL, PGDATA, TAVERN } = process.env;

function postgres(program, ...args) {
  const { uid, gid } = statSync(PGDATA);
  return promisify(execFile)(join(POSTGRES_PROGRAMS, program), args, { uid, gid, cwd: tmpdir() });
}

export async function createDatabase(name) {
  await postgres("createdb", `--maintenance-db=${POSTGRES_URL}`, name);
  return POSTGRES_URL.replace(/postgres$/, name);
}

/** As after a crash: with no checkpoint, and no goodbye to its clients. */
export function restartPostgres() {
  return postgres("pg_ctl", "restart", "--mode=immediate", "--log", join(PGDATA, "log"));
}

/** Runs `tavern` until the test ends. It gives the process, with its first line as `url`. */
export async function startTavern(t, args, env = {}) {
  const child = spawn(TAVERN, [...args, "--exit-with-stdin"], { env: { PATH: process.env.PATH, ...env } });
  t.after(() => child.kill("SIGKILL"));
  let log = "";
  child.stderr.on("data", (text) => (log = (log + text).slice(-2000)));
  const exited = once(child, "exit");
  const [url] = await Promise.race([once(createInterface(child.stdout), "line"), exited.then(() => [])]);
  if (!url) throw new Error(`tavern ${args[0]} did not start: ${log}`);
  return Object.assign(child, { url, exited });
}
