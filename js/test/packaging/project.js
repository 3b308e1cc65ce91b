import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

/** The packed package of that name, as a dependency. */
export function tarball(name) {
  const file = readdirSync(process.env.TARBALLS).find((file) => file.replace(/-[\d.]+\.tgz$/, "") === name);
  return `file:${join(process.env.TARBALLS, file)}`;
}

export const ADDON = `tavern-kit-${process.platform}-${process.arch}`;

/** A throwaway project outside the checkout: a copy of a fixture, with these dependencies installed. */
export async function project(t, fixture, dependencies) {
  const folder = mkdtempSync(join(tmpdir(), "tavern-kit-"));
  t.after(() => rmSync(folder, { recursive: true }));
  // A fixture's tsconfig.json is for editors in the checkout.
  cpSync(join(import.meta.dirname, fixture), folder, {
    recursive: true,
    filter: (file) => !file.endsWith("tsconfig.json"),
  });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module", dependencies }));

  const outer = Object.entries(process.env).filter(
    ([name]) => !/^(npm_config_(local_prefix|workspace)|NODE_TEST)/.test(name),
  );
  const run = async (program, args, env) => {
    const options = { cwd: folder, env: { ...Object.fromEntries(outer), ...env } };
    const { stdout } = await promisify(execFile)(program, args, options).catch((error) => {
      throw new Error(`${error.message}\n${error.stdout}`);
    });
    return stdout.trim();
  };
  await run("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline"]);
  return { folder, run };
}
