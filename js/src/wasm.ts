import * as exports from "../generated/client.js";
import packed from "../generated/client_bg.wasm";
import { compile } from "./compile.js";

let ready = false;

/** The wasm module of the client and the helpers, compiled on first use. */
export function wasm(): typeof exports {
  if (!ready) exports.initSync({ module: compile(packed) });
  ready = true;
  return exports;
}
