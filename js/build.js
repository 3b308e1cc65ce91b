// Bundles src/ and generated/ into dist/, as ES modules and as CommonJS. `cargo xtask build` runs it.

import { execSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import zopfli from "@gfx/zopfli";
import { build } from "rolldown";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));

const leaves = (value) => (typeof value === "string" ? [value] : Object.values(value).flatMap(leaves));
const entries = leaves(manifest.exports).flatMap((file) => /^\.\/dist\/(?!cjs\/)(.+)\.js$/.exec(file)?.[1] ?? []);

const deflated = new Map();

/** Inlined, a module needs no bundler setting and no URL. Deflated first, it loses nothing to base64 on the wire. */
const inlineWasm = {
  name: "inline-wasm",
  async load(file) {
    if (!file.endsWith(".wasm")) return null;
    if (!deflated.has(file)) deflated.set(file, zopfli.deflateAsync(readFileSync(file), { numiterations: 3 }));
    return { code: `export default "${Buffer.from(await deflated.get(file)).toString("base64")}";`, moduleType: "js" };
  },
};

const bundle = (format, dir) =>
  build({
    input: Object.fromEntries(entries.map((name) => [name, `src/${name}.ts`])),
    external: Object.keys(manifest.peerDependencies ?? {}),
    platform: format === "cjs" ? "node" : "neutral",
    resolve: { alias: { fflate: "fflate/browser" } },
    transform: { target: "es2022" },
    plugins: [inlineWasm],
    checks: { bundlerTimings: false },
    output: { format, dir, chunkFileNames: "chunks/[name].js", comments: { jsdoc: false } },
  });

// The checkout's own addon lies in dist/node_modules.
mkdirSync("dist", { recursive: true });
for (const name of readdirSync("dist")) if (name !== "node_modules") rmSync(`dist/${name}`, { recursive: true });
await Promise.all([bundle("esm", "dist"), bundle("cjs", "dist/cjs")]);
writeFileSync("dist/cjs/package.json", '{ "type": "commonjs" }\n');
execSync("tsc --emitDeclarationOnly --noCheck --outDir dist/types", { stdio: "inherit" });
cpSync("dist/types", "dist/cjs/types", { recursive: true });
