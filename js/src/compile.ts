import { decompress } from "./lzma.js";

/** Compiles a module that the build has inlined. It is synchronous, so that nothing has to be initialised. */
export function compile(packed: string): WebAssembly.Module {
  const binary = atob(packed);
  const compressed = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) compressed[index] = binary.charCodeAt(index);
  const module = decompress(compressed);
  try {
    return new WebAssembly.Module(module);
  } catch (cause) {
    const advice = "A Content-Security-Policy must allow 'wasm-unsafe-eval' in script-src";
    throw new Error(`Tavern Kit cannot compile its WebAssembly. ${advice}. (${String(cause)})`, { cause });
  }
}
