import * as native from "tavern-kit";
import { openEmbedded } from "tavern-kit/embedded";
import * as wasm from "tavern-kit/wasm";
import { MIB, answering, nested, padded } from "./inputs.js";

function limitsOn(backend, { createTavernClient }) {
  const reading = async (answer) => {
    const client = createTavernClient({ baseUrl: await answering("application/json", answer) });
    return () => client.sessions.getDetail({ sessionId: "s" });
  };
  const session = (metadata) => `{"data":{"id":"s","status":"active","metadata":${metadata}}}`;
  return {
    [`${backend}: an answer, bytes`]: [128 * MIB, (bytes) => reading(padded(session('"…"'), bytes))],
    [`${backend}: an answer, levels`]: [128, (levels) => reading(session(nested(levels - 2)))],
    [`${backend}: an event, bytes`]: [
      16 * MIB,
      async (bytes) => {
        const done = 'event: done\ndata: {"floor_id":"f","floor_no":1}';
        const events = `event: chunk\ndata: ${padded('{"chunk":"…"}', bytes)}\n\n${done}\n\n`;
        const client = createTavernClient({ baseUrl: await answering("text/event-stream", events) });
        return () => client.sessions.respondStream({ sessionId: "s", message: "Go", onChunk() {} });
      },
    ],
  };
}

function posting(path, body) {
  const client = openEmbedded({ model: "offline" }).client();
  return () => client.fetchJson(path, { body: JSON.parse(body) });
}

export const clientLimits = {
  ...limitsOn("addon", native),
  ...limitsOn("wasm", wasm),
  "chat store: floors a page": [
    100,
    async (pageSize) => {
      const client = openEmbedded({ model: "offline" }).client();
      const { id: sessionId } = await client.sessions.create();
      return async () => {
        const chat = native.createChat(client, { sessionId, pageSize });
        if (!(await chat.refresh())) throw chat.getSnapshot().error;
      };
    },
  ],
  "embedded: a card, bytes": [
    200_000,
    (bytes) => posting("/import/character", `{"payload":${padded('{"name":"Ira","description":"…"}', bytes)}}`),
  ],
  "embedded: a chat, bytes": [
    MIB,
    (bytes) => {
      const data = '{"character_name":"Ira"}\n{"name":"Ira","is_user":false,"mes":"…"}';
      return posting("/import/chat", padded(JSON.stringify({ data }), bytes));
    },
  ],
  "embedded: a request, bytes": [MIB, (bytes) => posting("/sessions", padded('{"metadata":{"a":"…"}}', bytes))],
  "embedded: a request, levels": [100, (levels) => posting("/sessions", `{"metadata":{"a":${nested(levels - 2)}}}`)],
};
