import * as exports from "../../generated/files.js";
import packed from "../../generated/files_bg.wasm";
import { compile } from "../compile.js";
import { toError } from "../errors.js";

/** A file's bytes or its text. For a `File`, give `await file.arrayBuffer()`. */
export type FileContent = ArrayBuffer | ArrayBufferView | string;

let ready = false;

/** @internal Calls the module of the file readers. It is compiled on first use, and throws a refusal as text. */
export function call<T>(task: (wasm: typeof exports) => T): T {
  if (!ready) exports.initSync({ module: compile(packed) });
  ready = true;
  try {
    return task(exports);
  } catch (thrown) {
    throw typeof thrown === "string" ? refusal(thrown) : thrown;
  }
}

/** One byte past the limit is enough for the core to refuse a file, so the rest is never copied. */
export function bytesOf(file: FileContent, limit: number): Uint8Array {
  if (typeof file === "string") return new TextEncoder().encode(file.slice(0, limit + 1));
  if (ArrayBuffer.isView(file))
    return new Uint8Array(file.buffer, file.byteOffset, Math.min(file.byteLength, limit + 1));
  // Not `instanceof`, which fails for a buffer from a frame or a test runner's sandbox.
  if (Object.prototype.toString.call(file) === "[object ArrayBuffer]") return bytesOf(new Uint8Array(file), limit);
  throw refusal("A file must be given as bytes or as text. For a File or a Blob, give await file.arrayBuffer()");
}

function refusal(message: string): Error {
  return toError({ kind: "invalidInput", message, mayHaveRun: false });
}
