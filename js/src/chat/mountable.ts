// What the React and the Vue hook share.

import type { Chat, ChatActions } from "./chat.js";
import { type ChatSnapshot, LOADING } from "./snapshot.js";

export interface Mountable {
  /** Opens the chat. The function that it gives disposes of it, and lets a running turn finish. */
  mount: (listener: (snapshot: ChatSnapshot) => void) => () => void;
  getSnapshot: () => ChatSnapshot;
  actions: ChatActions;
}

/** A chat that does no I/O until it is mounted or given an order, which a child's effect may do first. */
export function mountable(open: () => Chat): Mountable {
  let chat: Chat | undefined;
  let wasUnmounted = false;
  const current = (): Chat => (chat ??= open());
  return {
    mount(listener) {
      if (wasUnmounted) chat = undefined;
      const { subscribe, dispose } = current();
      const unsubscribe = subscribe(listener);
      return () => {
        wasUnmounted = true;
        unsubscribe();
        dispose({ finishTurn: true });
      };
    },
    getSnapshot: () => chat?.getSnapshot() ?? LOADING,
    actions: actionsOf(current),
  };
}

/** Actions that keep their identity while the chat behind them changes. */
export function actionsOf(current: () => ChatActions): ChatActions {
  return {
    send: (text, options) => current().send(text, options),
    stop: () => current().stop(),
    regenerate: (options) => current().regenerate(options),
    selectPage: (floorId, version) => current().selectPage(floorId, version),
    loadEarlier: () => current().loadEarlier(),
    refresh: () => current().refresh(),
  };
}
