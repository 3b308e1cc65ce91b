import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

/** Runs `tavern serve` in memory, with the offline model, until the test ends. It gives the URL. */
export async function serveTavern(t, ...flags) {
  if (!process.env.TAVERN) throw new Error("TAVERN must name the tavern program: run `cargo xtask test js`");
  const args = ["serve", "--memory", "--port", "0", "--exit-with-stdin", ...flags];
  const env = { ...process.env, TAVERN_MODEL_URL: undefined, TAVERN_MODEL: undefined };
  const server = spawn(process.env.TAVERN, args, { env, stdio: ["pipe", "pipe", "ignore"] });
  t.after(() => server.stdin.end());
  const exited = once(server, "exit").then(([code]) => [new Error(`tavern serve ended with ${code}`)]);
  const [line] = await Promise.race([once(createInterface(server.stdout), "line"), exited]);
  if (line instanceof Error) throw line;
  return line;
}
