// One small chat component in React and in Vue, for a page. `render(sessionId)` shows it, and `send` is its own.

import { StrictMode, createElement } from "react";
import { createRoot } from "react-dom/client";
import { useChat as useReactChat } from "tavern-kit/react";
import { useChat as useVueChat } from "tavern-kit/vue";
import { createTavernClient } from "tavern-kit/wasm";
import { createApp, h, reactive } from "vue";

const line = (status, messages, pending) =>
  [status, ...messages.map(({ content }) => content), pending?.text].join("|");

export function react(element, baseUrl) {
  const [client, root] = [createTavernClient({ baseUrl }), createRoot(element)];
  const app = {
    render: (sessionId) => root.render(createElement(StrictMode, null, createElement(Chat, { sessionId }))),
    unmount: () => root.unmount(),
  };
  function Chat({ sessionId }) {
    const { status, messages, pending, send } = useReactChat(client, { sessionId });
    app.send = send;
    return line(status, messages, pending);
  }
  return app;
}

export function vue(element, baseUrl) {
  const state = reactive({ client: createTavernClient({ baseUrl }), sessionId: null });
  const root = createApp({ render: () => state.sessionId && h(Chat) });
  const app = { render: (sessionId) => (state.sessionId = sessionId), unmount: () => root.unmount() };
  const Chat = {
    setup() {
      const { status, messages, pending, send } = useVueChat(state.client, () => ({ sessionId: state.sessionId }));
      app.send = send;
      return () => line(status.value, messages.value, pending.value);
    },
  };
  root.mount(element);
  return app;
}
