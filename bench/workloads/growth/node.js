import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openEmbedded } from "tavern-kit/embedded";
import * as engine from "tavern-kit/engine";
import { TEXT, chatFile, turn } from "./inputs.js";
import { PORTABLE_FEATURES, timeGrowth } from "./portable.js";

const embedded = () => openEmbedded({ model: "offline", offlinePaceMs: 0, maxChatBytes: 1 << 30 }).client();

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
    return () => turn(engine, { client: { stream }, cwd });
  };
}

const FEATURES = {
  ...PORTABLE_FEATURES,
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
  "engine: Grep, files": [500, fileTool("Grep", { pattern: "nightingale" })],
  "engine: Glob, files": [500, fileTool("Glob", { pattern: "**/7.md" })],
};

export async function growth(baseUrl) {
  const folder = mkdtempSync(join(tmpdir(), "tavern-bench-"));
  return timeGrowth(FEATURES, { engine, baseUrl, folder }).finally(() => rmSync(folder, { recursive: true }));
}
