// Runs conformance/chat.json, in Node or in a page.

export const until = (chat, holds) =>
  new Promise((resolve) => {
    const check = () => holds(chat.getSnapshot()) && (unsubscribe(), resolve(chat.getSnapshot()));
    const unsubscribe = chat.subscribe(check);
    check();
  });

/** Gives the scenario's `chats` as they really went. */
export async function runChatScenario(createChat, client, { card, options: shared, chats }) {
  const results = [];
  for (const script of chats) {
    const sessionId = (await client.imports.character({ payload: card })).session.id;
    const makeTemporary = () => client.sessions.createTemporaryConversation({ sessionId, input: { purpose: "test" } });
    const options = {
      ...shared,
      ...(script.temporary ? { conversationId: (await makeTemporary()).id } : { sessionId }),
    };
    let chat;
    const actions = {
      async open() {
        chat?.dispose();
        chat = createChat(client, options);
        await until(chat, ({ status }) => status === "idle");
      },
      send: (text) => chat.send(text),
      async sendAndStop(text) {
        const sent = chat.send(text, { generationParams: { maxOutputTokens: 100_000 } });
        await until(chat, ({ pending }) => pending?.text);
        chat.stop();
        return sent;
      },
      async sendElsewhere(message) {
        await client.sessions.respond({ sessionId, message, generationParams: { maxOutputTokens: 3 } });
      },
      selectPage: (_, { version }) => chat.selectPage(chat.getSnapshot().messages.at(-1).floorId, version),
      regenerate: () => chat.regenerate(),
      loadEarlier: () => chat.loadEarlier(),
      refresh: () => chat.refresh(),
    };
    const steps = [];
    for (const step of script.steps) {
      const text = step.text?.repeat(step.times ?? 1);
      const done = await actions[step.do](text, step);
      steps.push({ ...step, ...("done" in step && { done }), snapshot: shown(chat.getSnapshot(), text) });
    }
    chat.dispose();
    results.push({ ...script, steps });
  }
  return results;
}

function shown({ messages, hasEarlier, unsent, error, status, pending, unconfirmed }, text) {
  if (status !== "idle" || pending || unconfirmed) return { status, pending, unconfirmed };
  return {
    messages: messages.map((each) => `${each.role} ${each.version}/${each.versionCount}: ${each.content.trim()}`),
    hasEarlier,
    unsent: unsent !== null && unsent.input === text,
    error: error?.kind ?? null,
  };
}
