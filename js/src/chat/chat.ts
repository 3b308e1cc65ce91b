import type { ChatOptions, ChatTurnOptions } from "../../generated/api.js";
import type { Call } from "../bridge/call.js";
import type { TavernClient } from "../client/client.js";
import { Connection } from "../client/connection.js";
import type { TavernError } from "../errors.js";
import { guarded } from "../guarded.js";
import { type ChatSnapshot, LOADING, type Patch, patched } from "./snapshot.js";

/** Each promise says whether its order was carried out, once the snapshot shows it. Why not is in the snapshot. */
export interface ChatActions {
  /**
   * Sends the user's message, once. It ends among the `messages` with its reply, or comes back as `unsent`, or stays
   * `unconfirmed`. While a turn is pending it comes back at once.
   */
  send: (text: string, options?: ChatTurnOptions) => Promise<boolean>;
  /** Stops the turn, if the snapshot says that it can be. */
  stop: () => void;
  /** Answers the last message again. The old reply stays until the new one has been saved. */
  regenerate: (options?: ChatTurnOptions) => Promise<boolean>;
  /** Shows another version of a floor's reply, from 1 to its message's `versionCount`. */
  selectPage: (floorId: string, version: number) => Promise<boolean>;
  loadEarlier: () => Promise<boolean>;
  /** Catches up with the server, and looks again for a turn that is unconfirmed. */
  refresh: () => Promise<boolean>;
}

export interface Chat extends ChatActions {
  getSnapshot: () => ChatSnapshot;
  /** Calls back with each later snapshot, until the function that it gives is called. That stops no turn. */
  subscribe: (listener: (snapshot: ChatSnapshot) => void) => () => void;
  /** Closes every connection: at once, or with `finishTurn` when the turn that this chat has sent is over. */
  dispose: (options?: { finishTurn?: boolean }) => void;
}

/** Opens a session or a temporary conversation on its newest messages. Dispose of it when it is no longer shown. */
export function createChat(client: TavernClient, options: ChatOptions): Chat {
  let snapshot = LOADING;
  let lastTicket = 0;
  const listeners = new Set<(snapshot: ChatSnapshot) => void>();
  const orders = new Map<number, (done: boolean) => void>();

  const publish = (next: ChatSnapshot): void => {
    snapshot = next;
    for (const listener of listeners) guarded(() => listener(next));
  };

  const message = (topic: string, payload: unknown, call: Call): void => {
    if (topic === "patches") {
      publish(patched(snapshot, payload as Patch[] | string));
    } else {
      orders.get(payload as number)?.(topic === "done");
      orders.delete(payload as number);
    }
    call.setIdle(orders.size === 0 && (snapshot.status === "idle" || snapshot.status === "unconfirmed"));
  };

  const listener = { message, isLasting: true };
  const call = Connection.of(client).start({ command: { kind: "chat" }, args: options, options: {}, listener });
  const closed = call.result
    .catch((error: TavernError) => publish({ ...snapshot, status: "closed", canStop: false, error }))
    .then(() => orders.forEach((resolve) => resolve(false)));

  const order = (command: object): Promise<boolean> =>
    new Promise((resolve) => {
      if (call.ended) return resolve(closed.then(() => false));
      const ticket = ++lastTicket;
      orders.set(ticket, resolve);
      call.setIdle(false);
      call.send({ ticket, ...command });
    });

  return {
    getSnapshot: () => snapshot,
    subscribe(listener) {
      // The same function may subscribe twice, and unsubscribe once.
      const own = (next: ChatSnapshot): void => listener(next);
      listeners.add(own);
      return () => void listeners.delete(own);
    },
    send: (text, options) => order({ order: "send", options, text }),
    stop: () => call.send({ order: "stop" }),
    regenerate: (options) => order({ order: "regenerate", options }),
    selectPage: (floorId, version) => order({ order: "selectPage", floorId, version }),
    loadEarlier: () => order({ order: "loadEarlier" }),
    refresh: () => order({ order: "refresh" }),
    dispose(options) {
      call.setIdle(false);
      call.send({ order: options?.finishTurn ? "disposeWhenDone" : "dispose" });
    },
  };
}
