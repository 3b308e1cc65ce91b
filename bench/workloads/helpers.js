import { createInitialRespondStreamState, reduceRespondStream } from "tavern-kit/helpers";

/** Gives how much a chunk adds, which is the same for a reply of any length. */
function reduceChunks(length) {
  const state = { ...createInitialRespondStreamState(), status: "streaming", content: "酒".repeat(length) };
  const event = { type: "chunk", payload: { chunk: "ale" } };
  let added = 0;
  for (let count = 0; count < 2_000_000; count++) added += reduceRespondStream(state, event).content.length - length;
  return added;
}

export const helperWorkloads = {
  reducer: {
    title: "reduceRespondStream, 2,000,000 chunks at 100,000 characters; the peer is itself at 100",
    targets: { Node: "1× CPU", browser: "1× CPU" },
    kit: () => reduceChunks(100_000),
    peer: () => reduceChunks(100),
  },
};
