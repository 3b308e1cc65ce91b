import assert from "node:assert/strict";
import { it } from "node:test";
import { OBJECT, eventually, onEachEngine, say, scripted, until } from "../support/engine.js";

onEachEngine(({ createSession, createSessionView, createNarrator, reduceSessionView, viewStateFromHistory }) => {
  async function* thoughtful() {
    yield* [{ type: "reasoning", text: "hm" }, ...[..."Seven"].map((text) => ({ type: "text", text }))];
  }
  const roll = { name: "roll", description: "Rolls", schema: OBJECT, execute: () => "7" };
  const partsOf = ({ messages }) =>
    messages.map(({ parts }) => parts.map((part) => part.text ?? part.status).join("+"));

  it("shows a turn as immutable snapshots, and is up to date once the session is idle", async () => {
    let answer;
    const askUser = () => new Promise((resolve) => (answer = resolve));
    const session = await createSession({
      ...scripted({ name: "roll" }, thoughtful),
      tools: { custom: [roll] },
      permission: { askUser },
    });
    const [view, states] = [createSessionView(session), []];
    view.subscribe((state) => states.push([state, structuredClone(state)]));
    view.appendUserMessage("Roll");
    session.send("Roll");
    await eventually(() => answer && view.state.status === "awaiting_permission");
    assert.ok(view.state.activeTools[0].permissionRequestId);
    answer("allow");
    await session.idle();
    assert.deepEqual([view.state.status, ...partsOf(view.state)], ["idle", "Roll", "completed", "hm+Seven"]);
    assert.ok(states.every(([state]) => state.messages[0] === view.state.messages[0]));
    for (const [state, copy] of states) assert.deepEqual(state, copy);

    view.setDelivery({ thinking: "off" });
    assert.deepEqual(partsOf(view.state), partsOf(viewStateFromHistory(session.messages(), { thinking: "off" })));
    const count = states.length;
    view.dispose();
    await say(session, "More");
    assert.equal(states.length, count);
  });

  it("is up to date with a reply that is longer than may be on its way at once", async () => {
    const text = "a".repeat(600_000);
    const twice = () => [text, text].map((text) => ({ type: "text", text }));
    const session = await createSession({ client: { stream: twice } });
    const view = createSessionView(session);
    await say(session, "Go");
    assert.deepEqual([view.state.status, partsOf(view.state)[0].length], ["idle", 1_200_000]);
    await session.continue();
    assert.equal(view.state.status, "idle");
  });

  it("reduces events from anywhere, and shows a stream's failure", async () => {
    const session = await createSession(scripted(thoughtful));
    session.send("Go");
    const events = await until(session.events, "turn.completed");
    const reduced = events.reduce((before, event) => reduceSessionView(before, [event]), {
      state: viewStateFromHistory(),
    });
    assert.deepEqual(partsOf(reduced.state), ["hm+Seven"]);
    assert.equal(reduceSessionView(reduced, [{ ...events[0], type: "from.the.future" }]).state, reduced.state);
    async function* broken() {
      yield* events;
      throw new Error("cut");
    }
    const view = createSessionView(broken());
    assert.equal((await eventually(() => view.state.lastError)).message, "cut");
    assert.deepEqual(view.state.messages, reduced.state.messages);
  });

  it("narrates, whatever its listener throws", async () => {
    const [session, lines] = [await createSession(scripted(thoughtful)), []];
    createNarrator(session.events, { onLine: (line) => assert.fail(lines.push(line)) });
    await say(session, "Go");
    assert.deepEqual(lines, ["Turn started with main", "Reply: Seven", "Turn completed (steps: 1, tokens: 0)"]);
  });
});
