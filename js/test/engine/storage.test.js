import assert from "node:assert/strict";
import { it, test } from "node:test";
import { createFileSessionStore, createMemorySessionStore, createSession } from "tavern-kit/engine";
import { checkSessionStorage } from "tavern-kit/engine/advanced";
import { onEachEngine, say, scratch, scripted, textOf, until } from "../support/engine.js";

class MapStore {
  #sessions = new Map();
  create({ id }) {
    return this.#sessions.set(id, { history: [] });
  }
  get(id) {
    return this.#sessions.get(id);
  }
  commit(id, history, { recovery }) {
    this.#sessions.set(id, structuredClone({ history, recovery }));
  }
}

onEachEngine(({ createSession, createMemorySessionStore }) => {
  it("resumes from the application's own store", async () => {
    const store = new MapStore();
    const first = await createSession({ ...scripted(), store });
    await say(first, "one");
    await first.closeAsync();
    const second = await createSession({ ...scripted(), store, resume: { sessionId: first.sessionId, store } });
    await say(second, "two");
    assert.deepEqual(store.get(first.sessionId).history.map(textOf), ["one", "ok", "two", "ok"]);
  });

  it("never takes a missing or damaged session for an empty one", async () => {
    for (const [get, code] of [
      [() => undefined, "session_not_found"],
      [() => ({ history: 7 }), "session_store_corrupted"],
      [() => Promise.reject(new Error("offline")), "store_failed"],
    ]) {
      await assert.rejects(createSession({ ...scripted(), resume: { sessionId: "s", store: { get, commit() {} } } }), {
        code,
      });
    }
  });

  it("fails the turn when the store fails, and only warns when the callback does", async () => {
    const fail = () => Promise.reject(new Error("disk full"));
    for (const [options, recoverable] of [
      [{ store: { create() {}, commit: fail } }, false],
      [{ onHistoryCommit: fail }, true],
    ]) {
      const session = await createSession({ ...scripted(), ...options });
      session.send("Hi");
      const error = (await until(session.events, "turn.error")).at(-1);
      assert.deepEqual([error.recoverable, error.message.endsWith("disk full")], [recoverable, true]);
    }
  });

  it("compacts, restores and forks", async () => {
    const [store, rewrites] = [createMemorySessionStore(), []];
    const session = await createSession({
      ...scripted(),
      store,
      onHistoryCommit: (_, { rewritten }) => rewrites.push(rewritten),
    });
    for (const number of [1, 2, 3, 4]) await say(session, `${number} ${"and so on ".repeat(50)}`);
    const mark = await session.checkpoint({ label: "before" });
    assert.equal((await session.compact({ checkpoint: false })).status, "compacted");
    assert.equal((await session.restore(mark.checkpointId)).toMessages, 8);
    assert.deepEqual(rewrites, [false, false, false, false, true, true]);
    assert.deepEqual((await store.get((await session.fork(mark.checkpointId)).sessionId)).history, session.messages());
    await session.deleteCheckpoint(mark.checkpointId);
    assert.deepEqual(
      (await session.listCheckpoints()).map(({ trigger }) => trigger),
      ["pre_restore"],
    );
  });
});

test("the file store is shared by whoever opens its folder", async (t) => {
  const dir = scratch(t);
  const session = await createSession({ ...scripted(), store: createFileSessionStore({ dir }) });
  await say(session, "龙");
  const store = createFileSessionStore({ dir });
  assert.deepEqual(
    (await store.list()).map(({ id, messageCount }) => [id, messageCount]),
    [[session.sessionId, 2]],
  );
  assert.equal(await store.delete(session.sessionId), true);
});

test("the conformance suite passes ports in JavaScript that are right, and no others", async () => {
  const portsOf = ({ repository, events, checkpoints }) => ({ repository, events, checkpoints });
  await checkSessionStorage(portsOf(createMemorySessionStore()));
  const careless = portsOf(createMemorySessionStore());
  await assert.rejects(
    checkSessionStorage({ ...careless, events: { ...careless.events, renew: async () => {} } }),
    /renewing a lost lease/,
  );
  await assert.rejects(
    checkSessionStorage({ ...careless, events: createMemorySessionStore().events }),
    /written to .* and read from/,
  );
});
