import type { Call } from "./call.js";
import type { ClientPort, Port } from "./port.js";

/** Hands the core's messages to the calls that they are for. One serves every client of a back end. */
export class Switchboard<Exports extends Port = ClientPort> {
  readonly #calls = new Map<number, Call>();
  /** For each mailbox that we are serving, how to stop when the core lets go of it. */
  readonly #errands = new Map<number, () => void>();
  #busyCalls = 0;
  #receiving = false;

  constructor(readonly port: Exports) {}

  connect(id: number, call: Call): void {
    this.#calls.set(id, call);
    this.run();
  }

  send(mailbox: number, value: unknown): void {
    this.port.send(mailbox, JSON.stringify(value));
    this.run();
  }

  sendBytes(mailbox: number, bytes: Uint8Array): void {
    this.port.sendBytes(mailbox, bytes);
    this.run();
  }

  forget(id: number): void {
    this.#calls.delete(id);
  }

  cancel(id: number): void {
    this.port.cancel(id);
    this.run();
  }

  onRelease(mailbox: number, stop: () => void): void {
    this.#errands.set(mailbox, stop);
  }

  countBusy(change: 1 | -1): void {
    const wasBusy = this.#busyCalls > 0;
    this.#busyCalls += change;
    if (wasBusy !== this.#busyCalls > 0) this.port.setBusy(!wasBusy);
  }

  /** Delivers the messages that are waiting, and says whether there were any. */
  receive(): boolean {
    const json = this.port.take();
    if (json === null) return false;
    const messages = JSON.parse(json) as unknown[];
    for (let at = 0; at < messages.length; at += 4) {
      const topic = messages[at + 1] as string;
      const mailbox = messages[at + 2] as number;
      // Bytes are taken in order, even those of a call that has ended.
      const payload = topic === "bytes" ? this.port.takeBytes() : messages[at + 3];
      if (topic === "release") this.#release(mailbox);
      else this.#calls.get(messages[at] as number)?.receive(topic, mailbox, payload);
    }
    return true;
  }

  #release(mailbox: number): void {
    this.#errands.get(mailbox)?.();
    this.#errands.delete(mailbox);
  }

  /** The addon's tasks have a thread, which wakes us. Those of wasm run only while we ask for their messages. */
  run(): void {
    if (this.port.backend === "native" || this.#receiving) return;
    this.#receiving = true;
    try {
      while (this.receive());
    } catch (trap) {
      for (const call of this.#calls.values()) call.abandon(trap);
    } finally {
      this.#receiving = false;
    }
  }
}
