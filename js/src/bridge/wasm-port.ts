import { wasm } from "../wasm.js";
import type { Port } from "./port.js";
import { Switchboard } from "./switchboard.js";

let switchboard: Switchboard | undefined;

export function wasmSwitchboard(): Switchboard {
  return (switchboard ??= new Switchboard(openPort()));
}

function openPort(): Port {
  const { operations, start, send, sendBytes, cancel, take, takeBytes } = wasm();
  const decoder = new TextDecoder();
  return {
    backend: "wasm",
    operations,
    start,
    send,
    sendBytes,
    cancel,
    take: reading(take, (bytes) => decoder.decode(bytes), null),
    takeBytes: reading(takeBytes, (bytes) => bytes.slice(), new Uint8Array()),
    setBusy() {},
  };
}

/** The module lends its bytes to a reader, which must copy them before it returns. */
function reading<Value>(
  lend: (reader: { read(bytes: Uint8Array): void }) => void,
  copy: (bytes: Uint8Array) => Value,
  nothing: Value,
): () => Value {
  let held = nothing;
  const reader = { read: (bytes: Uint8Array): void => void (held = copy(bytes)) };
  return () => {
    lend(reader);
    const value = held;
    held = nothing;
    return value;
  };
}
