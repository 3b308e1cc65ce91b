import {
  buildTimelineMessages,
  createTavernClient,
  sortVariableInspectorRows,
  flattenVariableSnapshot,
} from "tavern-kit";
import { readCard, readChatLog, writeChatLog } from "tavern-kit/files";
import { median } from "../report.js";
import { TEXT, chatFile, history, many, turn } from "./inputs.js";

/** The usual size, and what makes the job for a size. */
export const PORTABLE_FEATURES = {
  "buildTimelineMessages, floors": [
    200,
    async (count, { baseUrl }) => {
      const { floors } = await createTavernClient({ baseUrl: `${baseUrl}/English` }).sessions.timeline({
        sessionId: "s1",
      });
      const input = many(count, (at) => floors[at % floors.length]);
      return () => buildTimelineMessages(input);
    },
  ],
  "flattening and sorting variables": [
    200,
    (count) => {
      const resolved = many(count, (at) => ({
        key: `key${(at * 7919) % count}`,
        value: TEXT,
        sourceScope: "chat",
        sourceScopeId: "s",
        updatedAt: at,
      }));
      return () => sortVariableInspectorRows(flattenVariableSnapshot({ resolved }));
    },
  ],
  "readCard, lore entries": [
    200,
    (count) => {
      const entries = many(count, (at) => ({ keys: [`key${at}`], content: TEXT }));
      const file = JSON.stringify({ spec: "chara_card_v2", data: { name: "Ira", character_book: { entries } } });
      return () => readCard(file);
    },
  ],
  "reading and writing a chat file, messages": [
    1000,
    (count) => {
      const file = chatFile(count);
      return () => writeChatLog(readChatLog(file));
    },
  ],
  "engine: a view of a reply, deltas": [
    2000,
    (count, { engine }) => {
      const pieces = many(count, () => ({ type: "text", text: "rain 雨" }));
      return () =>
        turn(engine, { client: { stream: () => pieces } }, (session) =>
          engine.createSessionView(session).subscribe(() => {}),
        );
    },
  ],
  "engine: a view of a history, messages": [
    200,
    (count, { engine }) => {
      const messages = history(count);
      return () => engine.viewStateFromHistory(messages);
    },
  ],
  "engine: a turn over a socket, messages before it": [
    200,
    (count, { engine, baseUrl }) => {
      const initialMessages = history(count);
      return () => turn(engine, { baseUrl: `${baseUrl}/English/v1`, model: "short", initialMessages });
    },
  ],
  "engine: compaction, messages": [
    200,
    (count, { engine }) => {
      const initialMessages = history(count);
      const client = { stream: () => [{ type: "text", text: "ok" }] };
      return async () => {
        const { status } = await (await engine.createSession({ client, initialMessages })).compact();
        if (status !== "compacted") throw new Error(status);
      };
    },
  ],
};

/** A row for each feature, on a usual input and on one ten times as large. */
export async function timeGrowth(features, context) {
  const rows = [];
  for (const [title, [size, prepare]] of Object.entries(features)) {
    const jobs = [await prepare(size, context), await prepare(10 * size, context)];
    const times = [[], []];
    for (let run = 0; run < 9; run++) {
      for (const [at, job] of jobs.entries()) {
        const began = performance.now();
        await job();
        times[at].push(performance.now() - began);
      }
    }
    const [usual, large] = times.map(median);
    rows.push([title, size, usual.toFixed(2), large.toFixed(1), (large / usual).toFixed(1)]);
  }
  return rows;
}
