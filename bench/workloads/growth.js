// Each feature on a usual input and on one ten times as large, in Node. No cost should grow much more than tenfold.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  buildTimelineMessages,
  createTavernClient,
  sortVariableInspectorRows,
  flattenVariableSnapshot,
} from "tavern-kit";
import { openEmbedded } from "tavern-kit/embedded";
import { createSession, createSessionView, viewStateFromHistory } from "tavern-kit/engine";
import { readCard, readChatLog, writeChatLog } from "tavern-kit/files";
import { median, printHead, printRow } from "./report.js";

const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const TEXT = "The rain 还没停, and she moves the lantern. ".repeat(10);
const chatFile = (count) =>
  [{ character_name: "Ira" }, ...many(count, (at) => ({ name: "Ira", is_user: at % 2 === 0, mes: TEXT }))]
    .map((line) => JSON.stringify(line))
    .join("\n");
const history = (count) => many(count, (at) => ({ role: at % 2 ? "assistant" : "user", content: TEXT }));
const embedded = () => openEmbedded({ model: "offline", offlinePaceMs: 0, maxChatBytes: 1 << 30 }).client();
const replying = { client: { stream: () => [{ type: "text", text: "ok" }] } };

async function turn(options, watch) {
  const session = await createSession(options);
  watch?.(session);
  session.send("Go");
  await session.idle();
  const last = session.history({ offset: session.history({ limit: 0 }).total - 2 }).messages;
  assert.equal(last.at(-1).role, "assistant");
  assert.ok(
    last.every(({ content }) => !content[0].isError),
    JSON.stringify(last),
  );
  session.close();
}

function fileTool(name, args) {
  return (count, { folder }) => {
    const cwd = join(folder, `${name}${count}`);
    for (let at = 0; at < count; at++) {
      mkdirSync(join(cwd, `part${at % 50}`), { recursive: true });
      writeFileSync(join(cwd, `part${at % 50}/${at}.md`), `${TEXT}\n`.repeat(10));
    }
    const stream = ({ messages }) => [
      messages.length > 1
        ? { type: "text", text: "ok" }
        : { type: "finished", content: [{ type: "toolCall", id: "a", name, args }] },
    ];
    return () => turn({ client: { stream }, cwd });
  };
}

/** The usual size, and what makes the job for a size. */
const FEATURES = {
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
  "embedded: importing a chat, messages": [
    1000,
    (count) => {
      const [client, data] = [embedded(), chatFile(count)];
      return () => client.imports.chat({ data });
    },
  ],
  "embedded: downloading a chat, messages": [
    1000,
    async (count) => {
      const client = embedded();
      const { sessionId } = await client.imports.chat({ data: chatFile(count) });
      return async () => (await client.exports.chat({ sessionId, format: "st_jsonl" })).arrayBuffer();
    },
  ],
  "embedded: paging, sessions": [
    200,
    async (count) => {
      const client = embedded();
      for (let at = 0; at < count; at++) await client.sessions.create({ title: `Chat ${at}` });
      return async () => {
        for await (const page of client.sessions.list.pages({ limit: 50 })) assert.ok(page);
      };
    },
  ],
  "engine: a view of a reply, deltas": [
    2000,
    (count) => {
      const pieces = many(count, () => ({ type: "text", text: "rain 雨" }));
      return () =>
        turn({ client: { stream: () => pieces } }, (session) => createSessionView(session).subscribe(() => {}));
    },
  ],
  "engine: a view of a history, messages": [
    200,
    (count) => {
      const messages = history(count);
      return () => viewStateFromHistory(messages);
    },
  ],
  "engine: a turn over a socket, messages before it": [
    200,
    (count, { baseUrl }) => {
      const initialMessages = history(count);
      return () => turn({ baseUrl: `${baseUrl}/English/v1`, model: "short", initialMessages });
    },
  ],
  "engine: compaction, messages": [
    200,
    (count) => {
      const initialMessages = history(count);
      return async () =>
        assert.equal((await (await createSession({ ...replying, initialMessages })).compact()).status, "compacted");
    },
  ],
  "engine: Grep, files": [500, fileTool("Grep", { pattern: "nightingale" })],
  "engine: Glob, files": [500, fileTool("Glob", { pattern: "**/7.md" })],
};

export async function reportGrowth(baseUrl) {
  const folder = mkdtempSync(join(tmpdir(), "tavern-bench-"));
  printHead("feature", "usual size", "ms", "ms at 10 times that", "growth");
  for (const [title, [size, prepare]] of Object.entries(FEATURES)) {
    const jobs = [await prepare(size, { baseUrl, folder }), await prepare(10 * size, { baseUrl, folder })];
    const times = [[], []];
    for (let run = 0; run < 9; run++) {
      for (const [at, job] of jobs.entries()) {
        const began = performance.now();
        await job();
        times[at].push(performance.now() - began);
      }
    }
    const [usual, large] = times.map(median);
    printRow(title, size, usual.toFixed(2), large.toFixed(1), (large / usual).toFixed(1));
  }
  rmSync(folder, { recursive: true });
}
