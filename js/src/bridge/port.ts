/** The exports of the Rust crate `bridge`, through the wasm module or the Node addon. */
export interface Port {
  readonly backend: "native" | "wasm";
  send(mailbox: number, json: string): void;
  sendBytes(mailbox: number, bytes: Uint8Array): void;
  cancel(call: number): void;
  /** The waiting messages, as one flat JSON list of `call, topic, mailbox, payload`. */
  take(): string | null;
  /** The bytes of the oldest `bytes` message. */
  takeBytes(): Uint8Array<ArrayBuffer>;
  /** Whether work that JavaScript cannot see should keep the process alive. */
  setBusy(busy: boolean): void;
}

export interface ClientPort extends Port {
  operations(): string;
  start(command: string, args: string, file?: Uint8Array): number;
}

export interface EnginePort extends Port {
  /** The id of the call through which the engine calls our functions. */
  openEngine(): number;
  callEngine(method: string, scope: number, args: string): string;
}
