import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  createConversationEngine,
  createMcpHost,
  createSession,
  defineSkill,
  defineTool,
  prompt,
} from "tavern-kit/engine";
import { MIB, listen, padded } from "./inputs.js";

const builtin = ["read", "list", "glob", "grep", "write", "edit", "shell"];
const text = (length) => "a".repeat(length);
const tool = (name, execute) => defineTool({ name, description: "A tool.", schema: { type: "object" }, execute });
const skill = { name: "a", description: "A skill.", instructions: "Do it." };

/** A model that makes these calls, one a step. */
function calling(calls) {
  let step = 0;
  const stream = () => {
    const [name, args] = calls[step++] ?? [];
    const content = [{ type: "toolCall", id: `call${step}`, name, args }];
    return [name ? { type: "finished", content } : { type: "text", text: "ok" }];
  };
  return { client: { stream } };
}

/** A turn of these calls. It throws the last one's error, or the words with which its result says that it is cut. */
function using(options, calls, cut) {
  return async () => {
    const session = await createSession({ ...calling(calls), permission: { mode: "bypassPermissions" }, ...options });
    await session.send("Go");
    await session.idle();
    const { isError, text } = session
      .history({ offset: 2 * calls.length })
      .messages.at(-2)
      .content.at(-1);
    await session.closeAsync();
    const refusal = isError ? text : cut?.exec(text)?.[0];
    if (refusal) throw new Error(refusal);
  };
}

const NOTE = /\[[^\]]+\]|…/;

function onFiles(cwd, files, ...calls) {
  for (const [name, content] of files) writeFileSync(join(cwd, name), content);
  return using({ cwd, tools: { builtin } }, calls, NOTE);
}

const onFile = (cwd, content, ...calls) => onFiles(cwd, [["a", content]], ...calls);
const read = (limit) => ["Read", { file_path: "a", limit }];
const manyFiles = (count) => Array.from({ length: count }, (_, at) => [`file${at}`, "b"]);

/** An MCP server whose one tool answers with a message of this size. */
function mcpServer(bytes) {
  const results = {
    initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "a", version: "1" } },
    "tools/list": { tools: [{ name: "b", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: "…" }] },
  };
  return listen(async (request, response) => {
    const { id, method } = JSON.parse(Buffer.concat(await request.toArray()).toString() || "{}");
    if (id === undefined) return response.writeHead(request.method === "POST" ? 202 : 405).end();
    const message = JSON.stringify({ jsonrpc: "2.0", id, result: results[method] });
    response.writeHead(200, { "content-type": "application/json" }).end(padded(message, bytes));
  });
}

export const engineLimits = {
  "engine: model calls a turn": [
    200,
    (steps) => () => {
      const tools = [{ ...tool("a", () => "ok"), kind: "readonly" }];
      return prompt("Go", { ...calling(Array.from({ length: steps - 1 }, (_, at) => ["a", { at }])), tools });
    },
  ],
  "engine: sessions a page": [
    200,
    (limit, stateRoot) => () => createConversationEngine({ ...calling([]), stateRoot }).sessions.listCatalog({ limit }),
  ],
  "tools: a name, characters": [64, (length) => () => tool(text(length), () => {})],
  "tools: a result, characters": [
    100_000,
    (length) => using({ tools: { custom: [tool("a", () => "雨".repeat(length))] } }, [["a", {}]], NOTE),
  ],
  "Read: lines by default": [2000, (lines, cwd) => onFile(cwd, "a\n".repeat(lines), read())],
  "Read: lines asked for": [10_000, (limit, cwd) => onFile(cwd, "a", read(limit))],
  "Read: a line, characters": [2000, (length, cwd) => onFile(cwd, "雨".repeat(length), read())],
  "List: entries": [1000, (count, cwd) => onFiles(cwd, manyFiles(count), ["List", {}])],
  "Glob: files by default": [100, (count, cwd) => onFiles(cwd, manyFiles(count), ["Glob", { pattern: "*" }])],
  "Glob: files asked for": [1000, (limit, cwd) => onFile(cwd, "a", ["Glob", { pattern: "*", limit }])],
  "Grep: files by default": [100, (count, cwd) => onFiles(cwd, manyFiles(count), ["Grep", { pattern: "b" }])],
  "Grep: files asked for": [1000, (limit, cwd) => onFile(cwd, "a", ["Grep", { pattern: "a", limit }])],
  "Grep: a line, characters": [
    500,
    (length, cwd) => onFile(cwd, "雨".repeat(length), ["Grep", { pattern: "雨", output_mode: "content" }]),
  ],
  "Write: bytes": [16 * MIB, (bytes, cwd) => onFiles(cwd, [], ["Write", { file_path: "a", content: text(bytes) }])],
  "Edit: bytes": [
    16 * MIB,
    (bytes, cwd) =>
      onFile(cwd, padded("b\n…", bytes), read(1), ["Edit", { file_path: "a", old_string: "b", new_string: "c" }]),
  ],
  "Shell: time asked for, ms": [300_000, (ms, cwd) => onFiles(cwd, [], ["Shell", { command: "pwd", timeout_ms: ms }])],
  "Shell: output, characters": [14_800, (length, cwd) => onFile(cwd, text(length), ["Shell", { command: "cat a" }])],
  "skills: a name, characters": [64, (length) => () => defineSkill({ ...skill, name: text(length) })],
  "skills: a description, characters": [1024, (length) => () => defineSkill({ ...skill, description: text(length) })],
  "skills: when to use, characters": [1024, (length) => () => defineSkill({ ...skill, whenToUse: text(length) })],
  "skills: a file, bytes": [
    MIB,
    (bytes, folder) => {
      mkdirSync(join(folder, "a"));
      writeFileSync(join(folder, "a/SKILL.md"), padded("---\nname: a\ndescription: A skill.\n---\n…", bytes));
      return async () => {
        const session = await createSession({ ...calling([]), skills: { dirs: [folder] } });
        session.close();
        for await (const { code, message } of session.events) if (code === "skill_skipped") throw new Error(message);
      };
    },
  ],
  "MCP: a server's name, characters": [
    32,
    (length) => () => createMcpHost({ servers: { [text(length)]: { transport: "stdio", command: "true" } } }),
  ],
  "MCP: a message, bytes": [
    16 * MIB,
    async (bytes) => {
      const a = { transport: "http", url: await mcpServer(bytes), load: "eager" };
      return using({ mcp: { servers: { a } } }, [["mcp__a__b", {}]]);
    },
  ],
};
