import { wasm } from "../wasm.js";
import { Switchboard } from "./switchboard.js";
import { portOf } from "./wasm-exports.js";

let switchboard: Switchboard | undefined;

export function wasmSwitchboard(): Switchboard {
  const exports = wasm();
  return (switchboard ??= new Switchboard({
    ...portOf(exports),
    operations: exports.operations,
    start: exports.start,
  }));
}
