import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as kit from "tavern-kit";
import * as helpers from "tavern-kit/helpers";
import { openPage } from "./support/browser.js";
import { serve } from "./support/mock-server.js";

const lines = readFileSync(new URL("../../conformance/helpers.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n");
const cases = lines.map((line) => JSON.parse(line, (_, value) => Object.freeze(value)));

/** The arguments of a helper's first case. */
const argsOf = (name) => cases.find(({ fn }) => fn === name).args;

/** A case writes an error as its description. */
function thrown({ name, message, ...facts }) {
  return Object.assign(name ? new kit.TavernApiError({ message, ...facts }) : new Error(message), facts);
}

/** Whole numbers below a bound, the same for the same seed. */
function seeded(seed) {
  return (bound) => (seed = (seed * 48271) % 2147483647) % bound;
}

test("every helper has a case, and is also exported beside the client", () => {
  assert.deepEqual(new Set([...cases.map(({ fn }) => fn), "resolveItemByPath"]), new Set(Object.keys(helpers)));
  for (const [name, helper] of Object.entries(helpers)) assert.equal(kit[name], helper);
});

test("the conformance cases pass exactly, on frozen arguments", () => {
  for (const { fn, why, args, result } of cases) {
    const actual = helpers[fn](...(fn === "mapApiErrorToUiState" ? args.map(thrown) : args));
    assert.deepEqual(JSON.parse(JSON.stringify(actual)), result, `${fn}: ${why}`);
  }
});

test("they pass in a browser, straight after the import", async (t) => {
  const { page } = await openPage(t);
  const results = await page.evaluate(async (lines) => {
    const helpers = await import("/dist/helpers/index.js");
    return JSON.stringify(lines.map((line) => JSON.parse(line)).map(({ fn, args }) => helpers[fn](...args)));
  }, lines);
  assert.deepEqual(
    JSON.parse(results),
    cases.map(({ result }) => result),
  );
});

test("values that are passed through keep their identity", () => {
  const same = (actual, given) => actual.forEach((value) => assert.ok(given.includes(value)));
  const page = { isActive: true };
  assert.equal(helpers.getActivePage({ pages: [null, page] }), page);
  assert.equal(helpers.getDisplayPage({ pendingOutput: page }), page);

  const [events] = argsOf("groupToolEventsByExecution");
  same(
    helpers.groupToolEventsByExecution(events).flatMap((group) => [...group.events, group.latest]),
    events,
  );
  const [steps] = argsOf("groupFloorStepsIntoSegments");
  same(
    helpers.groupFloorStepsIntoSegments(steps).flatMap((segment) => segment.steps ?? segment.step),
    steps,
  );
  const [input] = argsOf("buildFloorSteps");
  assert.equal(helpers.buildFloorSteps(input)[0].args, input.toolExecutions[2].args);
  const [rows] = argsOf("sortVariableInspectorRows");
  same(helpers.sortVariableInspectorRows(rows), rows);
  const [trace] = argsOf("groupVariablePromotionTrace");
  same(
    helpers.groupVariablePromotionTrace(trace).flatMap((group) => group.items),
    trace.items,
  );
  const [projectEvents] = argsOf("dedupeProjectEvents");
  same(helpers.dedupeProjectEvents(projectEvents), projectEvents);
  const [items] = argsOf("groupItemsByCollection");
  same(Object.values(helpers.groupItemsByCollection(items)).flat(), items);
  assert.equal(helpers.toClientDataMap([{ ...items[0], valueJson: page }]).c2.k, page);
});

test("the reducer replaces only what an event changes", () => {
  const tool = { executionId: "__proto__", toolName: "pour", phase: "start", replaySafety: "safe" };
  const before = helpers.reduceRespondStream(undefined, { type: "tool", payload: tool });
  assert.deepEqual(Object.entries(before.activeTools), [["__proto__", tool]]);

  const after = helpers.reduceRespondStream(before, { type: "chunk", payload: { chunk: "\ud83c" } });
  for (const key of ["activeTools", "toolEvents", "warnings", "summaries"]) assert.equal(after[key], before[key]);
  assert.equal(helpers.reduceRespondStream(after, { type: "chunk", payload: { chunk: "\udf7a" } }).content, "🍺");
  for (const type of ["reasoning", "step_narration", "from_the_future"]) {
    assert.equal(helpers.reduceRespondStream(after, { type, payload: {} }), after);
  }
  const ended = helpers.reduceRespondStream(after, { type: "tool", payload: { ...tool, phase: "success" } });
  assert.deepEqual(Object.keys(ended.activeTools), []);
});

test("anything that can be thrown maps to a state", async (t) => {
  const map = (error) => Object.values(helpers.mapApiErrorToUiState(error));
  assert.deepEqual(map(new TypeError("fetch failed")), ["network", "fetch failed", true]);
  assert.deepEqual(map(new DOMException("Stop", "AbortError")), ["unknown", "Stop", false]);
  for (const odd of [null, undefined, "oops", 5n, { name: "TavernApiError", status: "404", message: "Lost" }]) {
    assert.deepEqual(map(odd), ["unknown", "Unknown error", false]);
  }

  const { baseUrl } = await serve(t, (_, response) => response.writeHead(404).end());
  const client = kit.createTavernClient({ baseUrl });
  assert.equal((await client.sessions.getDetail({ sessionId: "s1" }).catch(map))[0], "not_found");
  assert.equal((await client.sessions.getDetail({ sessionId: "" }).catch(map))[0], "validation");
});

test("values that only JavaScript has", () => {
  const cycle = {};
  cycle.self = cycle;
  const previews = [undefined, 5n, NaN, Symbol("s"), cycle, { big: 5n }, new Date(0)].map(
    helpers.formatVariablePreview,
  );
  assert.deepEqual(previews, ["", "5", "NaN", "Symbol(s)", "[Object]", "[Object]", '"1970-01-01T00:00:00.000Z"']);

  const cursors = [" 7 ", "1e3", "0x10", "", " ", "7.5", "-1", "soon", NaN, Infinity, undefined, true];
  assert.deepEqual(
    cursors.map((previous) => helpers.applyProjectEventCursor(previous, null)),
    [7, 1000, 16, ...Array(9).fill(null)],
  );
  assert.deepEqual(helpers.dedupeProjectEvents([null, "event", {}]), []);
  assert.deepEqual(helpers.resolveUsage({ prompt_tokens: 3, outputTokens: "4" }).usage, { promptTokens: 3 });
  for (const name of ["flattenVariableSnapshot", "flattenPageStagedVariableWrites", "groupVariablePromotionTrace"]) {
    assert.deepEqual([helpers[name](null), helpers[name](undefined)], [[], []]);
  }
});

test("ASCII keys sort as localeCompare sorts them, and ties keep their order", () => {
  const below = seeded(1);
  const printable = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));
  const letter = () => (below(2) ? printable[below(95)] : "aAbB"[below(4)]);
  const rows = Array.from({ length: 3000 }, (_, value) => {
    const key = Array.from({ length: below(5) }, letter).join("");
    return { key, value, sourceScope: "chat", sourceScopeId: "s1", updatedAt: below(2) ? 0 : -0 };
  });
  assert.deepEqual(
    helpers.sortVariableInspectorRows(rows),
    rows.toSorted((a, b) => a.key.localeCompare(b.key, "en")),
  );
});

test("keys in any script group as a Map groups them", () => {
  const below = seeded(2);
  const pieces = ["a", ",", "\0", "é", "酒", "🍺", "\ufeff"];
  const expected = new Map();
  const items = Array.from({ length: 2000 }, (_, valueJson) => {
    const collectionId = Array.from({ length: below(4) }, () => pieces[below(pieces.length)]).join("");
    const item = { collectionId, valueJson };
    expected.set(collectionId, [...(expected.get(collectionId) ?? []), item]);
    return item;
  });
  const groups = helpers.organizeCollectionItems(items);
  assert.deepEqual(
    groups.map((group) => [group.collectionId, group.items]),
    [...expected],
  );
});

test("malformed records lose no rows, and leave the module working", () => {
  const below = seeded(3);
  const odd = [undefined, null, NaN, -Infinity, 1, "", "b", "\ud83c", "\udf7a", {}, []];
  const any = () => odd[below(odd.length)];
  const rows = Array.from({ length: 500 }, () => {
    return { key: any(), id: any(), sourceScope: any(), sourceScopeId: any(), updatedAt: any(), createdAt: any() };
  });
  assert.deepEqual(new Set(helpers.sortVariableInspectorRows(rows)), new Set(rows));
  assert.equal(helpers.groupVariablePromotionTrace({ items: rows }).flatMap((group) => group.items).length, 500);
  assert.equal(helpers.flattenVariableSnapshot({ resolved: rows }).length, 500);
  assert.equal(helpers.resolveTotalTokens({ inputTokens: 1, outputTokens: 2 }), 3);
});

test("an item is resolved by its path", async (t) => {
  const { baseUrl, requests } = await serve(t, (_, response) => {
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ data: { id: "i1", item_key: "font", value_json: 12 } }));
  });
  const client = kit.createTavernClient({ baseUrl });
  assert.equal((await helpers.resolveItemByPath(client, "d1", "prefs", "font", { accountId: "a1" })).valueJson, 12);
  assert.equal(requests[0].url, "/client-data/domains/d1/items/by-key?collection_name=prefs&item_key=font");
  assert.equal(requests[0].headers["x-account-id"], "a1");
  await assert.rejects(helpers.resolveItemByPath({}, "d1", "prefs", "font"), TypeError);
});
