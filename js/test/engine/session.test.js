import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { it, test } from "node:test";
import { promisify } from "node:util";
import Type from "typebox";
import { OBJECT, eventually, hang, onEachEngine, say, scripted, serveModel, textOf, until } from "../support/engine.js";

onEachEngine(({ createSession, createAgent, prompt, defineTool, defineSkill, EngineError }) => {
  const readonly = (name, execute, schema = OBJECT) =>
    defineTool({ name, description: "A tool", schema, kind: "readonly", execute });

  it("gives every delta of a model on a socket to every loop, numbered in order", async (t) => {
    const pieces = Array.from({ length: 5000 }, (_, at) => `龙${at} `);
    const { baseUrl, requests } = await serveModel(t, () => pieces);
    const session = await createSession({
      models: { main: { model: "tiny", baseUrl, apiKey: "sk-1234" } },
      system: "Be brief",
    });
    const loops = [until(session.events, "turn.completed"), until(session.events, "turn.completed")];
    assert.equal((await session.send("Go")).status, "started");
    for (const events of await Promise.all(loops)) {
      const deltas = events.filter(({ type }) => type === "msg.text.delta");
      assert.equal(deltas.map(({ text }) => text).join(""), pieces.join(""));
      assert.ok(events.every(({ seq }, at) => at === 0 || seq > events[at - 1].seq));
      assert.ok(deltas.every(({ turnId, source }) => turnId === events.at(-1).turnId && source === "model"));
    }
    assert.equal(requests[0].headers.authorization, "Bearer sk-1234");
    assert.deepEqual(session.history({ offset: 1, limit: 1 }).messages.map(textOf), [pieces.join("")]);
  });

  it("enforces a TypeBox schema, and passes on what tools give", async () => {
    const calls = [
      { name: "roll", args: { sides: "six" } },
      { name: "roll", args: { sides: 6 } },
      { name: "car" },
      { name: "steps" },
      { name: "broken" },
    ];
    const custom = [
      readonly("roll", ({ sides }, { output }) => (output("rolling"), sides), Type.Object({ sides: Type.Integer() })),
      readonly("car", () => ({ status: "error", model: "T", year: 1908 })),
      readonly("steps", async function* () {
        yield "half way";
        return { status: "success", model: "done", data: [1] };
      }),
      readonly("broken", () => Promise.reject(new Error("no luck"))),
    ];
    const session = await createSession({ ...scripted(...calls), tools: { custom } });
    session.send("Go");
    const events = (await until(session.events, "turn.completed")).filter(({ type }) =>
      /^tool.(com|fail|prog|out)/.test(type),
    );
    const told = events.map((event) => event.errorType ?? event.resultText ?? event.message ?? event.text);
    assert.deepEqual(told, [
      "invalid_args",
      "rolling",
      "6",
      '{"status":"error","model":"T","year":1908}',
      "half way",
      "done",
      "execution_failed",
    ]);
  });

  it("runs a tool only after a clear yes", async () => {
    for (const [askUser, expected] of [
      [undefined, 0],
      [() => true, 0],
      [() => Promise.reject(new Error("closed")), 0],
      [({ args }) => (args.n === 1 ? "allow" : "deny"), 1],
    ]) {
      let runs = 0;
      const custom = [defineTool({ name: "charge", description: "Pays", schema: OBJECT, execute: () => void runs++ })];
      await say(
        await createSession({
          ...scripted({ name: "charge", args: { n: 1 } }),
          tools: { custom },
          permission: { askUser },
        }),
        "Pay",
      );
      assert.equal(runs, expected);
    }
  });

  it("fires the signals of a model, an approver and a tool when it is interrupted", async () => {
    const signals = [];
    const wait = (signal) => new Promise(() => signals.push(signal));
    const custom = [
      readonly("look", (_, { signal }) => wait(signal)),
      defineTool({ name: "charge", description: "Pays", schema: OBJECT, execute() {} }),
    ];
    const replies = [(signal) => (signals.push(signal), hang(signal)), { name: "charge" }, { name: "look" }];
    const session = await createSession({
      ...scripted(...replies),
      tools: { custom },
      permission: { askUser: (_, signal) => wait(signal) },
    });
    for (const count of [1, 2, 3]) {
      session.send("Go");
      await eventually(() => signals.length === count);
      assert.equal(signals.at(-1).aborted, false);
      session.interrupt();
      await session.idle();
      assert.equal(signals.at(-1).aborted, true);
    }
  });

  it("runs hooks, skills and another client", async () => {
    const script = scripted({ name: "Skill", args: { name: "tea" } });
    const skills = { custom: [defineSkill({ name: "tea", description: "Brewing", instructions: "Steep it" })] };
    const hooks = {
      UserPromptSubmit: [() => {}, ({ prompt }) => (prompt === "secret" ? { block: "no" } : { prompt: prompt + "!" })],
    };
    const session = await createSession({ ...script, skills, hooks });
    await assert.rejects(session.send("secret"), { code: "hook_blocked" });
    await say(session, "Tea");
    assert.deepEqual(session.messages().map(textOf), ["Tea!", "Skill()", "Steep it", "ok"]);
    session.setModel(scripted("other"));
    assert.equal(await say(session, "Half an emoji \ud83d"), "other");
  });

  it("names each misuse by a code", async () => {
    const invalid = (message) => (error) =>
      error instanceof EngineError && error.code === "invalid_options" && message.test(error.message);
    await assert.rejects(createSession({}), invalid(/no model/));
    await assert.rejects(
      createSession({ ...scripted(), token: "t", baseUrl: "http://localhost" }),
      invalid(/one source/),
    );
    await assert.rejects(createSession({ ...scripted(), permission: { askUser: "allow" } }), invalid(/askUser/));
    await assert.rejects(
      createSession({ ...scripted(), permission: { rules: { denny: ["Shell"] } } }),
      invalid(/denny/),
    );
    assert.throws(() => readonly("a", () => {}, { type: "object", mustBePolite: true }), invalid(/mustBePolite/));
    assert.throws(() => defineSkill({ name: "Not Kebab", description: "x", instructions: "x" }), invalid(/name/));
    const controller = new AbortController();
    const session = await createSession({ ...scripted(), signal: controller.signal });
    assert.throws(() => session.setModel("huge"), { code: "assembly_failed" });
    controller.abort();
    assert.throws(() => session.send("Hi"), { code: "session_closed" });
    assert.equal((await until(session.events, "session.ended")).length, 2);
  });

  it("gives a response's text only when its listeners have heard the whole turn", async () => {
    const text = "a".repeat(600_000);
    const agent = await createAgent({ client: { stream: () => [text, text].map((text) => ({ type: "text", text })) } });
    const response = agent.send("Hi");
    let isOver = false;
    response.on("turn.completed", () => (isOver = true));
    await response.text();
    assert.ok(isOver);
  });

  it("lets a loop that is far behind wait for its own session", async () => {
    const session = await createSession({ client: { stream: () => [{ type: "text", text: "a".repeat(600_000) }] } });
    session.send("Hi");
    let last;
    for await (last of session.events) {
      await session.idle();
      if (last.type === "turn.completed") await session.closeAsync();
    }
    assert.equal(last.type, "session.ended");
  });

  it("has an agent whose response can be read any number of times", async () => {
    const agent = await createAgent({
      ...scripted({ name: "look" }, "Hello", hang),
      tools: [readonly("look", () => "a door")],
    });
    const [response, results] = [agent.send("Hi"), []];
    response.on("tool.completed", ({ resultText }) => results.push(resultText));
    for (let time = 0; time < 2; time++) {
      for await (const text of response.textStream()) assert.equal(text, "Hello");
      assert.equal(await response.text(), "Hello");
    }
    assert.deepEqual(results, ["a door"]);
    const second = agent.send("More");
    assert.throws(() => agent.send("Too soon"), { code: "turn_running" });
    second.abort();
    await assert.rejects(second.text(), { code: "turn_failed" });
    const quota = () => {
      throw Object.assign(new Error("spent"), { code: "quota" });
    };
    await assert.rejects(prompt("Hi", scripted(quota)), { message: "spent (quota)" });
    assert.equal((await prompt("Hi", scripted("Once"))).text, "Once");
  });
});

test("the process does not end while a loop still has events to get", async () => {
  const program = `
    import { createSession } from "tavern-kit/engine";
    import { setImmediate } from "node:timers/promises";
    let heard = 0;
    for (let round = 0; round < 600; round++) {
      const text = "a".repeat(round % 10 ? 1 : 300_000);
      const session = await createSession({ client: { stream: () => [{ type: "text", text }] } });
      await session.send("Hi");
      await session.idle();
      if (round % 3) await session.closeAsync();
      for await (const { type } of session.events) {
        await setImmediate();
        if (type === "turn.completed") session.close();
        if (type === "session.ended") heard++;
      }
    }
    console.log(heard);`;
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "-e", program]);
  assert.equal(stdout, "600\n");
});

test("a turn keeps the process alive through a collection, and an idle session does not", async () => {
  const program = `
    import { createSession, createSessionView } from "tavern-kit/engine";
    import { setTimeout } from "node:timers/promises";
    async function* stream() { gc(); await setTimeout(50, null, { ref: false }); yield { type: "text", text: "late" } }
    const onHistoryCommit = (history) => console.log(history[1].content[0].text);
    (await createSession({ client: { stream }, onHistoryCommit })).send("Hi");
    createSessionView(await createSession({ client: { stream } }));`;
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--expose-gc", "--input-type=module", "-e", program],
    { timeout: 60_000 },
  );
  assert.equal(stdout, "late\n");
});
