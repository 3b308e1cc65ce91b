import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  ConversationRunService,
  createConversationEngine,
  createConversationTextHost,
  followRun,
} from "tavern-kit/engine";
import { eventually, hang, scratch, scripted, textOf } from "../support/engine.js";

const WRITE = { name: "Write", args: { file_path: "note.txt", content: "龙" } };

async function open(t, ...replies) {
  const workspaceRoot = scratch(t);
  const engine = createConversationEngine({
    ...scripted(...replies),
    workspaceRoot,
    stateRoot: join(workspaceRoot, "state"),
    tools: { builtin: ["write"] },
  });
  t.after(() => engine.close());
  return {
    engine,
    sessionId: (await engine.sessions.create({ name: "First" })).id,
    note: join(workspaceRoot, "note.txt"),
  };
}

async function all(items) {
  const seen = [];
  for await (const item of items) seen.push(item);
  return seen;
}

test("a turn asks its host, and the text host shows it", async (t) => {
  const { engine, sessionId, note } = await open(t, WRITE, "Not \u001b[2Jwritten", WRITE, "Written");
  let page = "";
  const { host, renderTurnResult } = createConversationTextHost({ output: (text) => (page += text) });
  renderTurnResult(await engine.turns.submit({ sessionId, prompt: "Write", host }));
  assert.equal(existsSync(note), false);
  assert.match(page, /^\[tool\] Write failed: .*denied.*\nNot \[2Jwritten\n\[turn\] done\n$/);
  const approvals = { requestToolApproval: ({ paths }) => ({ approved: paths[0].endsWith("note.txt") }) };
  assert.equal((await engine.turns.continue({ sessionId, host: { ...host, approvals } })).summary, "Written");
  assert.equal(readFileSync(note, "utf8"), "龙");
});

test("the catalog, a conflict and an abort", async (t) => {
  const { engine, sessionId } = await open(t, hang);
  const { sessions } = engine;
  assert.deepEqual(
    [(await sessions.ensure({ id: "two" })).created, await sessions.readExisting("three")],
    [true, undefined],
  );
  await Promise.all([sessions.setPinned(sessionId, true), sessions.rename(sessionId, "Pinned")]);
  const page = await sessions.listCatalog({ limit: 1 });
  assert.deepEqual(
    [page.items[0].name, (await sessions.listCatalog({ cursor: page.nextCursor })).items[0].id],
    ["Pinned", "two"],
  );

  const [controller, types] = [new AbortController(), []];
  const turn = engine.turns.submit({
    sessionId,
    prompt: "Go",
    abortSignal: controller.signal,
    host: { events: { onActivity: ({ type }) => types.push(type) } },
  });
  await eventually(() => types.includes("msg.text.delta"));
  await assert.rejects(engine.turns.submit({ sessionId, prompt: "Me too" }), { code: "lease_conflict" });
  controller.abort();
  assert.deepEqual([(await turn).outcome, types.at(-1)], ["interrupted", "turn.aborted"]);
  assert.deepEqual((await sessions.messages(sessionId)).map(textOf), ["Go", "Well"]);
  assert.equal(await sessions.delete(sessionId), true);
});

test("a run is found again, approved, and replayed over connections that break", async (t) => {
  const { engine, sessionId, note } = await open(t, WRITE, "Written", hang);
  const [runs, address] = [new ConversationRunService(), { scopeId: "ann", sessionId }];
  const start = () =>
    runs.startTurn({
      address,
      engine,
      turn: { sessionId, prompt: "Write" },
      projectResult: async ({ summary }) => ({ summary }),
    });
  const { runId } = start();
  assert.throws(start, { code: "run_conflict" });
  const { requestId } = await eventually(() => runs.getPendingApproval(address));
  assert.equal(runs.getActiveRun(address).resolveApproval({ requestId, type: "approve" }), true);
  const items = await all(runs.subscribe({ address, runId }));
  assert.deepEqual([items.at(-1).result, existsSync(note)], [{ summary: "Written" }, true]);
  await assert.rejects(all(runs.subscribe({ address: { ...address, scopeId: "bob" }, runId })), {
    code: "run_not_found",
  });

  async function* connect(afterSequence) {
    yield* (await all(runs.subscribe({ address, runId, afterSequence }))).slice(0, 6);
    throw new Error("cut");
  }
  assert.deepEqual(await all(followRun({ connect })), items);

  const second = start();
  assert.equal(second.cancel(), true);
  await assert.rejects(second.result, { code: "run_cancelled" });
  assert.equal((await all(second.events())).at(-1).kind, "cancelled");
});
