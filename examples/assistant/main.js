// An assistant over a folder, which asks before it changes anything and remembers where it was. After
// `cargo xtask build`, with OPENAI_API_KEY set, or OPENAI_BASE_URL for another provider:
// node examples/assistant/main.js FOLDER MODEL
import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import { stripVTControlCharacters as plain } from "node:util";
import { createFileSessionStore, createSession } from "tavern-kit/engine";

const [cwd = ".", model = "gpt-5.4"] = process.argv.slice(2);
const terminal = createInterface({ input: process.stdin, output: process.stdout });
const store = createFileSessionStore({ dir: join(cwd, ".assistant") });
const [latest] = await store.list();

const session = await createSession({
  model,
  cwd,
  store,
  resume: latest && { sessionId: latest.id, store },
  tools: { builtin: ["read", "list", "glob", "grep", "write", "edit", "shell"] },
  skills: { dirs: [join(import.meta.dirname, "skills")] },
  mcp: {
    servers: {
      clock: {
        transport: "stdio",
        command: process.execPath,
        args: [join(import.meta.dirname, "clock.js")],
        load: "eager",
      },
    },
  },
  permission: {
    rules: { allow: ["mcp__clock__*"] },
    async askUser({ name, args }, signal) {
      const answer = await terminal.question(`\n${name} ${JSON.stringify(args)}\nAllow? [y/N] `, { signal });
      return answer.trim() === "y" ? "allow" : "deny";
    },
  },
});
if (latest) console.log(`Going on from ${latest.messageCount} messages.`);

let isOpen = true;
terminal.on("SIGINT", () => session.interrupt());
terminal.on("close", () => {
  isOpen = false;
  session.close();
});

function ask() {
  if (isOpen)
    terminal.question("\n> ").then(
      (text) => (text.trim() ? session.send(text) : ask()),
      () => {},
    );
}

ask();
for await (const event of session.events) {
  if (event.type === "msg.text.delta") process.stdout.write(plain(event.text));
  if (event.type === "tool.started") console.log(`[${event.name}]`);
  if (event.type === "turn.error") console.error(plain(event.message));
  if (
    event.type === "turn.completed" ||
    event.type === "turn.aborted" ||
    (event.type === "turn.error" && !event.recoverable)
  )
    ask();
}
