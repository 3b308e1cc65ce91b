// `tavern-kit/vue`.

import {
  type ComputedRef,
  type MaybeRefOrGetter,
  computed,
  onMounted,
  onUnmounted,
  shallowRef,
  toValue,
  watch,
} from "vue";
import type { ChatOptions } from "../generated/api.js";
import { type ChatActions, createChat } from "./chat/chat.js";
import { type Mountable, actionsOf, mountable } from "./chat/mountable.js";
import { type ChatSnapshot, LOADING } from "./chat/snapshot.js";
import type { TavernClient } from "./client/client.js";

export type ChatRefs = { readonly [Field in keyof ChatSnapshot]: ComputedRef<ChatSnapshot[Field]> };

/**
 * A chat that is open while the component is mounted. Another client, session, conversation or branch opens another
 * chat, and only then are the other options read.
 */
export function useChat(
  client: MaybeRefOrGetter<TavernClient>,
  options: MaybeRefOrGetter<ChatOptions>,
): ChatRefs & ChatActions {
  const prepare = (): Mountable => mountable(() => createChat(toValue(client), toValue(options)));
  const snapshot = shallowRef(LOADING);
  let chat = prepare();
  let unmount: (() => void) | undefined;
  const mount = (): void => {
    unmount = chat.mount((next) => (snapshot.value = next));
    snapshot.value = chat.getSnapshot();
  };

  onMounted(mount);
  onUnmounted(() => unmount?.());
  const ids = (["sessionId", "conversationId", "branchId"] as const).map((id) => () => toValue(options)[id]);
  watch([() => toValue(client), ...ids], () => {
    chat = prepare();
    if (!unmount) return;
    unmount();
    mount();
  });

  const fields = Object.keys(LOADING) as (keyof ChatSnapshot)[];
  const refs = Object.fromEntries(fields.map((field) => [field, computed(() => snapshot.value[field])]));
  return { ...(refs as ChatRefs), ...actionsOf(() => chat.actions) };
}
