import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { onEachBackend } from "./support/backends.js";
import { serve } from "./support/mock-server.js";

const FOLDER = new URL("../../conformance/", import.meta.url);

const cases = readdirSync(FOLDER)
  .filter((name) => name.endsWith(".jsonl"))
  .flatMap((name) =>
    readFileSync(new URL(name, FOLDER), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  )
  .filter(({ op }) => op);

/** `actual` without the keys that `expected` does not name. */
function trimmed(actual, expected) {
  if (typeof actual !== "object" || typeof expected !== "object" || !actual || !expected) return actual;
  if (Array.isArray(actual)) return actual.map((item, index) => trimmed(item, expected[index]));
  return Object.fromEntries(Object.entries(expected).map(([key, value]) => [key, trimmed(actual[key], value)]));
}

const assertHas = (actual, expected) => assert.deepEqual(trimmed(actual, expected), expected);

function answer(response, { status = 200, body, text, headers, sse }) {
  const frame = ({ id, event, data }) =>
    `${id ? `id: ${id}\n` : ""}${event ? `event: ${event}\n` : ""}data: ${JSON.stringify(data)}\n\n`;
  response.writeHead(status, { "content-type": sse ? "text/event-stream" : "application/json", ...headers });
  response.end(sse?.map(frame).join("") ?? text ?? JSON.stringify(body));
}

function assertSent(sent, { method, path, query = {}, body, headers = {} }) {
  const { pathname, searchParams } = new URL(sent.url, "http://server");
  const sentQuery = Object.fromEntries([...searchParams.keys()].map((key) => [key, searchParams.getAll(key)]));
  const lists = Object.fromEntries(Object.entries(query).map(([key, value]) => [key, [value].flat()]));
  assert.deepEqual([sent.method, pathname, sentQuery], [method, path, lists]);
  assert.deepEqual(sent.body ? JSON.parse(sent.body) : undefined, body);
  assertHas(sent.headers, headers);
}

async function check(client, requests, { op, args, request, response, result, error, events }) {
  const heard = [];
  const given = events ? [...args.slice(0, -1), { ...args.at(-1), onEvent: (event) => heard.push(event) }] : args;
  const method = op.split(".").reduce((owner, name) => owner[name], client);
  const outcome = await method(...given).then(
    (value) => ({ value }),
    (thrown) => ({ thrown }),
  );

  if (error) assertHas(outcome.thrown, error);
  else if (outcome.thrown) throw outcome.thrown;
  else if (outcome.value instanceof Response) assert.equal(await outcome.value.text(), response.text);
  else assertHas(outcome.value ?? null, result ?? null);
  if (events) assertHas(heard, events);
  assert.equal(requests.length, request ? 1 : 0);
  if (request) assertSent(requests[0], request);
}

onEachBackend((connect) => {
  test(`the ${cases.length} conformance cases of the operations pass`, async (t) => {
    let current;
    const { baseUrl, requests } = await serve(t, (_, response) => answer(response, current.response));
    const client = connect({ baseUrl, retry: { maxRetries: 0 } });
    const failures = [];
    for (current of cases) {
      requests.length = 0;
      await check(client, requests, current).catch((error) =>
        failures.push(`${current.op} (${current.why}): ${error.message}`),
      );
    }
    assert.deepEqual(failures, []);
  });
});
