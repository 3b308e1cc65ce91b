import { createChat } from "tavern-kit";
import { inTurn } from "./client.js";
import { receiveTurn, streamTurn } from "./lean.js";

/** A subscriber that reads each state, at next to no cost. */
function viewer() {
  const seen = { streamed: "" };
  return { seen, show: ({ pending }) => pending && (seen.streamed = pending.text) };
}

async function kitTurns(client, sessionId, count) {
  const [chat, { seen, show }] = [createChat(client, { sessionId }), viewer()];
  chat.subscribe(show);
  await inTurn(count, () => chat.send("Hello"));
  const saved = chat.getSnapshot().messages.at(-1).content;
  chat.dispose();
  return { ...seen, saved };
}

/** It trusts `done`, where the store reads the saved floor. */
function reduce(state, name, data) {
  switch (name) {
    case "start":
      return { ...state, status: "streaming", pending: { text: "", phase: null } };
    case "chunk":
      return { ...state, pending: { ...state.pending, text: state.pending.text + data.chunk } };
    case "run":
      return { ...state, pending: { ...state.pending, phase: data.public_phase } };
    default:
      return { status: "idle", pending: null, messages: [...state.messages, { content: data.generated_text }] };
  }
}

async function peerTurns(baseUrl, sessionId, count) {
  const { seen, show } = viewer();
  let state = { status: "idle", pending: null, messages: [] };
  await inTurn(count, () =>
    streamTurn(baseUrl, sessionId, "Hello", (name, data) => show((state = reduce(state, name, data)))),
  );
  return { ...seen, saved: state.messages.at(-1).content };
}

/** A network would join reads as it pleases, so `fetch` is made to give a turn's events one by one. */
async function oneEventARead(work) {
  const { fetch } = globalThis;
  globalThis.fetch = async (url, init) => {
    const response = await fetch(url, init);
    if (init?.method !== "POST") return response;
    const bytes = new Uint8Array(await response.arrayBuffer());
    let at = 0;
    const pull = (controller) => {
      if (at === bytes.length) return controller.close();
      const end = bytes.indexOf(10, bytes.indexOf(10, at) + 1) + 2;
      controller.enqueue(bytes.subarray(at, (at = end)));
    };
    return new Response(new ReadableStream({ pull }), response);
  };
  return work().finally(() => (globalThis.fetch = fetch));
}

export const chatWorkloads = {
  chatBurst: {
    title: "a burst of 50,000 chunks into the chat store, 10 times",
    targets: { Node: "4× CPU", browser: "4× CPU" },
    kit: (client) => kitTurns(client, "burst", 10),
    peer: (baseUrl) => peerTurns(baseUrl, "burst", 10),
    floor: (baseUrl) => inTurn(10, () => receiveTurn(baseUrl, "burst")),
  },
  chatReads: {
    title: "50,000 chunks into the chat store, one a read",
    targets: { browser: "1.5× CPU" },
    kit: (client) => oneEventARead(() => kitTurns(client, "burst", 1)),
    peer: (baseUrl) => oneEventARead(() => peerTurns(baseUrl, "burst", 1)),
    floor: (baseUrl) => oneEventARead(() => receiveTurn(baseUrl, "burst")),
  },
  chatRuns: {
    title: "a reply of 64,000 tokens with its run snapshots into the chat store, 3 times",
    targets: { Node: "4× CPU", browser: "4× CPU" },
    kit: (client) => kitTurns(client, "long", 3),
    peer: (baseUrl) => peerTurns(baseUrl, "long", 3),
    floor: (baseUrl) => inTurn(3, () => receiveTurn(baseUrl, "long")),
  },
};
