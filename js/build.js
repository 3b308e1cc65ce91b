// Bundles src/ and generated/ into dist/, as ES modules and as CommonJS. `cargo xtask build` runs it.

import { execSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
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

const bundle = (format, dir) =>
  build({
    input: Object.fromEntries(entries.map((name) => [name, `src/${name}.ts`])),
    external: Object.keys(manifest.peerDependencies ?? {}),
    platform: format === "cjs" ? "node" : "neutral",
    transform: { target: "es2022" },
    plugins: [inlineWasm, withoutEncoder],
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
