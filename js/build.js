// Bundles src/ and generated/ into dist/, as ES modules and as CommonJS. `cargo xtask build` runs it.

import { execSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { compress } from "lzma1";
import { build } from "rolldown";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));

const leaves = (value) => (typeof value === "string" ? [value] : Object.values(value).flatMap(leaves));
const entries = leaves(manifest.exports).flatMap((file) => /^\.\/dist\/(?!cjs\/)(.+)\.js$/.exec(file)?.[1] ?? []);

const packed = new Map();

/** Inlined, a module needs no bundler setting and no URL. LZMA makes its tables a fifth smaller than gzip does. */
const inlineWasm = {
  name: "inline-wasm",
  load(file) {
    if (!file.endsWith(".wasm")) return null;
    if (!packed.has(file)) packed.set(file, Buffer.from(compress(readFileSync(file), 7)).toString("base64"));
    return { code: `export default "${packed.get(file)}";`, moduleType: "js" };
  },
};

/** The library's one class holds its encoder too, so tree shaking would leave those 9 KB in. */
const withoutEncoder = {
  name: "without-encoder",
  load: (file) => (/lzma1.lib.encoder\.js$/.test(file) ? "export class Encoder {}" : null),
};

/** The engine's modules are the same in Node and in a page, but for the one that loads it. */
const BROWSER_ENGINE = "engine/browser";
const engineOnWasm = {
  name: "engine-on-wasm",
  resolveId: (source) => (source.endsWith("/load.js") ? resolve("src/engine/core/load.browser.ts") : null),
};

const bundle = (format, dir, names, ...plugins) =>
  build({
    input: Object.fromEntries(names.map((name) => [name, `src/${name}.ts`])),
    external: Object.keys(manifest.peerDependencies ?? {}),
    platform: format === "cjs" ? "node" : "neutral",
    transform: { target: "es2022" },
    plugins: [inlineWasm, withoutEncoder, ...plugins],
    checks: { bundlerTimings: false },
    output: { format, dir, chunkFileNames: "chunks/[name].js", comments: { jsdoc: false } },
  });

// The checkout's own addon lies in dist/node_modules.
mkdirSync("dist", { recursive: true });
for (const name of readdirSync("dist")) if (name !== "node_modules") rmSync(`dist/${name}`, { recursive: true });
const others = entries.filter((name) => name !== BROWSER_ENGINE);
await Promise.all([
  bundle("esm", "dist", others),
  bundle("cjs", "dist/cjs", others),
  bundle("esm", "dist", [BROWSER_ENGINE], engineOnWasm),
]);
cpSync("generated/engine_bg.wasm", "dist/engine/engine.wasm");
writeFileSync("dist/cjs/package.json", '{ "type": "commonjs" }\n');
execSync("tsc --emitDeclarationOnly --noCheck --outDir dist/types", { stdio: "inherit" });
cpSync("dist/types", "dist/cjs/types", { recursive: true });
