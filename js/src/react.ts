// `tavern-kit/react`.

import { useMemo, useSyncExternalStore } from "react";
import type { ChatOptions } from "../generated/api.js";
import { type ChatActions, createChat } from "./chat/chat.js";
import { mountable } from "./chat/mountable.js";
import type { ChatSnapshot } from "./chat/snapshot.js";
import type { TavernClient } from "./client/client.js";

/**
 * A chat that is open while the component is mounted. Another client, session, conversation or branch opens another
 * chat, and only then are the other options read. Make the client outside the component.
 */
export function useChat(client: TavernClient, options: ChatOptions): ChatSnapshot & ChatActions {
  const { mount, getSnapshot, actions } = useMemo(
    () => mountable(() => createChat(client, options)),
    [client, options.sessionId, options.conversationId, options.branchId],
  );
  const snapshot = useSyncExternalStore(mount, getSnapshot, getSnapshot);
  return useMemo(() => ({ ...snapshot, ...actions }), [snapshot, actions]);
}
