import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { event, json, openStream, serve } from "../support/mock-server.js";
import { project, tarball } from "./project.js";

/** Has what the program reads from any answer. */
const RECORD = {
  id: "new",
  conversation_id: "new",
  project_id: "coast",
  branch_id: "main",
  floor_id: "f1",
  floor_no: 1,
  page_id: "p1",
  job_id: "j1",
  generated_text: "Ahoy",
  total_usage: { prompt_tokens: 5, completion_tokens: 2 },
  discarded_from_step_index: 2,
  latest_revision_no: 4,
  floors: [{ reasoning_text: "Hmm" }],
  toolTransport: { selected: "none", reasonCode: "tools_disabled" },
};

function answer({ url, headers }, response) {
  if (url.startsWith("/pages/")) return json(response, { error: { code: "manual_revision_conflict" } }, 409);
  if (headers.accept !== "text/event-stream") {
    return json(response, { ...RECORD, items: [], data: url.startsWith("/tool-executions") ? [] : RECORD });
  }
  openStream(response).write(event("reasoning", { delta: "Hmm " }));
  response.write(event("step_narration", { step_index: 1, text: "Rolling", created_at: 9 }));
  response.end(event("done", RECORD));
}

/** So that the order of a body's keys does not count. */
const withParsedBody = (line) => line.split(/ (?={)/).map((part, index) => (index ? JSON.parse(part) : part));

test("a strict TypeScript program for @tavern/sdk compiles and runs under the aliases", async (t) => {
  const { folder, run } = await project(t, "sdk", {
    "@tavern/sdk": tarball("tavern-kit"),
    "@tavern/client-helpers": tarball("tavern-kit-helpers"),
    "tavern-kit": tarball("tavern-kit"),
    "@types/node": "26",
    typescript: "7",
  });
  await run("npx", ["tsc", "--strict", "--module", "nodenext", "--target", "es2022", "--types", "node", "program.ts"]);
  const { baseUrl, requests } = await serve(t, answer);
  const seen = JSON.parse(await run("node", ["program.js"], { SERVER: baseUrl }));

  const line = ({ headers, method, url, body }) => [headers["x-account-id"], method, url, body].join(" ").trim();
  const expected = readFileSync(join(folder, "requests.txt"), "utf8").trim().split(/\r?\n/);
  assert.deepEqual(requests.map(line).map(withParsedBody), expected.map(withParsedBody));
  const [conflict, transport] = [
    [409, "manual_revision_conflict"],
    { transport: "none", reasonCode: "tools_disabled" },
  ];
  assert.deepEqual(seen, ["Hmm", [1, "Rolling", 9], [2, 0], [3], "AHOY", 7, conflict, transport, []]);
});
