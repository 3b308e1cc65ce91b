import type { Port } from "./port.js";

type Lender = (reader: { read(bytes: Uint8Array): void }) => void;

/** What every wasm module with a bridge exports. */
interface PortExports extends Pick<Port, "send" | "sendBytes" | "cancel"> {
  take: Lender;
  takeBytes: Lender;
}

export function portOf({ send, sendBytes, cancel, take, takeBytes }: PortExports): Port {
  const decoder = new TextDecoder();
  return {
    backend: "wasm",
    send,
    sendBytes,
    cancel,
    take: reading(take, (bytes) => decoder.decode(bytes), null),
    takeBytes: reading(takeBytes, (bytes) => bytes.slice(), new Uint8Array()),
    setBusy() {},
  };
}

/** The module lends its bytes to a reader, which must copy them before it returns. */
function reading<Value>(lend: Lender, copy: (bytes: Uint8Array) => Value, nothing: Value): () => Value {
  let held = nothing;
  const reader = { read: (bytes: Uint8Array): void => void (held = copy(bytes)) };
  return () => {
    lend(reader);
    const value = held;
    held = nothing;
    return value;
  };
}
