import { getData, getSession, getTimeline, receiveTurn, streamTurn } from "./lean.js";

/** Counts and samples the chunks, at next to no cost. */
function tally() {
  const seen = { chunks: 0, sum: 0, text: "" };
  const onChunk = ({ chunk }) => {
    seen.chunks++;
    seen.sum += chunk.length * chunk.charCodeAt(0);
  };
  return { seen, onChunk };
}

async function kitTurn(client, sessionId) {
  const { seen, onChunk } = tally();
  seen.text = (await client.sessions.respondStream({ sessionId, message: "Hello", onChunk })).generatedText;
  return seen;
}

async function peerTurn(baseUrl, sessionId) {
  const { seen, onChunk } = tally();
  await streamTurn(baseUrl, sessionId, "Hello", (name, data) => {
    if (name === "chunk") onChunk(data);
    else if (name === "done") seen.text = data.generated_text;
  });
  return seen;
}

const together = (count, call) => Promise.all(Array.from({ length: count }, call));

export async function inTurn(count, call) {
  for (let made = 1; made < count; made++) await call();
  return call();
}

export const clientWorkloads = {
  live: {
    title: "200 live streams, 50 chunks a second each",
    targets: { Node: "2× CPU" },
    kit: (client) => together(200, () => kitTurn(client, "live")),
    peer: (baseUrl) => together(200, () => peerTurn(baseUrl, "live")),
  },
  gets: {
    title: "2,000 small GETs, one after another",
    targets: { Node: "3× CPU" },
    kit: (client) => inTurn(2000, () => client.sessions.getDetail({ sessionId: "s1" })),
    peer: (baseUrl) => inTurn(2000, () => getSession(baseUrl, "s1")),
  },
  burst: {
    title: "a burst of 50,000 chunks, 10 times",
    targets: { Node: "2× CPU", browser: "2× CPU" },
    kit: (client) => inTurn(10, () => kitTurn(client, "burst")),
    peer: (baseUrl) => inTurn(10, () => peerTurn(baseUrl, "burst")),
    floor: (baseUrl) => inTurn(10, () => receiveTurn(baseUrl, "burst")),
  },
  timeline: {
    title: "a 600 KB timeline, 50 times",
    targets: { Node: "0.91× time", browser: "0.91× time" },
    kit: (client) => inTurn(50, () => client.sessions.timeline({ sessionId: "s1" })),
    peer: (baseUrl) => inTurn(50, () => getTimeline(baseUrl, "s1")),
    floor: (baseUrl) => inTurn(50, () => getData(`${baseUrl}/sessions/s1/timeline`)),
  },
};
