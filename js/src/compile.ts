import { inflateSync } from "fflate";

/** Compiles a module that the build has inlined. It is synchronous, so that nothing has to be initialised. */
export function compile(packed: string): WebAssembly.Module {
  const binary = atob(packed);
  const deflated = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) deflated[index] = binary.charCodeAt(index);
  try {
    return new WebAssembly.Module(inflateSync(deflated));
  } catch (cause) {
    const advice = "A Content-Security-Policy must allow 'wasm-unsafe-eval' in script-src";
    throw new Error(`Tavern Kit cannot compile its WebAssembly. ${advice}. (${String(cause)})`, { cause });
  }
}
