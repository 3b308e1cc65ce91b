// What the engine's SQLite store costs a turn, early and late in a session, with the default durability.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createFileSessionStore, createSession } from "tavern-kit/engine";
import { median, printHead, printRow } from "./report.js";

const ROUNDS = 60;
const model = { client: { stream: () => [{ type: "text", text: "word ".repeat(80) }] } };

async function take(session) {
  session.send("word ".repeat(40));
  await session.idle();
}

/** A session whose journal has one real turn, copied so many times. Its calls to the store are timed. */
async function subject(dir, turns) {
  const store = createFileSessionStore({ dir });
  const first = await createSession({ ...model, store });
  await take(first);
  const turn = await store.repository.readEvents(first.sessionId, 0, 100);
  const copy = (_, at) => ({ ...turn[at % turn.length], sessionId: "long", eventId: `e${at}`, sequence: at + 1 });
  await store.events.create({ id: "long" }, Array.from({ length: turns * turn.length }, copy));

  const clock = { spent: 0 };
  const timed =
    (method) =>
    async (...args) => {
      const began = performance.now();
      return method(...args).finally(() => (clock.spent += performance.now() - began));
    };
  const watched = (port) =>
    Object.fromEntries(Object.entries(port).map(([name, it]) => [name, name === "backend" ? it : timed(it)]));
  const ports = { repository: watched(store.repository), events: watched(store.events) };
  const session = await createSession({ ...model, store: ports, resume: { sessionId: "long", store: ports } });
  const bytes = async () => (await store.repository.statistics()).bytes;
  return { turns, session, clock, bytes, before: await bytes(), times: [] };
}

export async function reportStorage() {
  const folder = mkdtempSync(join(tmpdir(), "tavern-bench-"));
  const subjects = await Promise.all([10, 5000].map((turns) => subject(join(folder, String(turns)), turns)));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { session, clock, times } of subjects) {
      clock.spent = 0;
      await take(session);
      times.push(clock.spent);
    }
  }
  printHead("the engine's store, from turn", "ms in the store, a turn", "bytes added, a turn");
  for (const { turns, times, bytes, before } of subjects)
    printRow(turns, median(times).toFixed(2), Math.round(((await bytes()) - before) / ROUNDS));
  rmSync(folder, { recursive: true });
}
