const CARD = {
  spec: "chara_card_v2",
  spec_version: "2.0",
  data: { name: "Ira", description: "Keeps the inn.", first_mes: "Welcome, 旅人." },
};

/** A first chat from end to end. It runs in Node and in a page, and gives what it saw. */
export async function firstChat({ createTavernClient, isTavernApiError }, baseUrl) {
  const client = createTavernClient({ baseUrl });
  const { characterId } = await client.imports.character({ payload: CARD, createSession: false });
  const { id: sessionId } = await client.sessions.create({ characterId });

  let streamed = "";
  const onChunk = ({ chunk }) => (streamed += chunk);
  const { generatedText } = await client.sessions.respondStream({ sessionId, message: "Any rooms? 🐉", onChunk });

  let floorId;
  for await (const { type, payload } of client.sessions.respondStream({ sessionId, message: "Never mind" })) {
    if (type === "start") floorId = payload.floorId;
    if (type === "chunk") break;
  }
  // The server learns of a cancellation only from the socket's closing.
  let state;
  do ({ state } = await client.floors.getRun({ floorId }));
  while (state !== "failed" && state !== "committed");

  const { floors } = await client.sessions.timeline({ sessionId });
  const missing = await client.sessions.getDetail({ sessionId: "none" }).catch((error) => error);
  return {
    backend: client.backend,
    streamedWhole: streamed === generatedText && streamed.includes("Any rooms? 🐉"),
    cancelledFloor: state,
    timeline: floors
      .flatMap(({ messages }) => messages)
      .map(({ role, content }) => [role, content === generatedText ? "the reply" : content]),
    missing: [isTavernApiError(missing), missing.status, missing.code],
  };
}
