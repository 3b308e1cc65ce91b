import assert from "node:assert/strict";
import { test } from "node:test";
import { waitForJob, watchProjectEvents } from "tavern-kit";
import { onEachBackend } from "./support/backends.js";
import { event, json, openStream, serve } from "./support/mock-server.js";

const note = (sequence) => event("note", { id: `e${sequence}`, project_id: "p1", sequence, type: "note" });
const retry = { baseDelayMs: 1 };

onEachBackend((connect) => {
  test("a watch goes on from its last event, and leaving the loop closes it", async (t) => {
    const { baseUrl, requests } = await serve(t, (_, response, number) => {
      if (number === 1) openStream(response).end(note(1) + note(2) + note(3).slice(0, 30));
      else openStream(response).write(note(2) + note(3));
    });
    const seen = [];
    const callbacks = { onConnect: () => seen.push("connect"), onInterrupt: ({ kind }) => seen.push(kind) };
    const sequences = [];
    for await (const { sequence } of watchProjectEvents(connect({ baseUrl, retry }), {
      projectId: "p1",
      types: ["note"],
      ...callbacks,
    })) {
      if (sequences.push(sequence) === 3) break;
    }
    await requests[1].closed;
    assert.deepEqual(
      [sequences, seen],
      [
        [1, 2, 3],
        ["connect", "incomplete", "connect"],
      ],
    );
    assert.deepEqual(Object.fromEntries(new URL(requests[1].url, baseUrl).searchParams), { types: "note", after: "2" });
  });

  test("a watch outlives a getHeaders that throws, and ends on a refusal or its signal", async (t) => {
    const { baseUrl } = await serve(t, ({ url }, response) =>
      url.includes("p1")
        ? openStream(response).write(note(1))
        : json(response, { error: { code: "project_not_found" } }, 404),
    );
    let asked = 0;
    const client = connect({
      baseUrl,
      retry,
      getHeaders: () => (asked++ === 0 ? Promise.reject(new Error("offline")) : {}),
    });
    const controller = new AbortController();
    const watch = watchProjectEvents(client, {
      projectId: "p1",
      signal: controller.signal,
      onEvent: () => controller.abort(),
    });
    await assert.rejects(watch, { name: "AbortError" });
    await assert.rejects(watchProjectEvents(client, { projectId: "p2" }), { code: "project_not_found" });
  });

  test("waiting for a job reports each change, and gives the job or its failure", async (t) => {
    const states = [
      ["running", 1],
      ["running", 1],
      ["running", 2],
      ["succeeded", 3],
      ["dead_letter", 0],
    ];
    const { baseUrl } = await serve(t, (_, response, number) => {
      const [status, progress] = states[number - 1];
      json(response, { data: { id: "j1", status, progress_current: progress, last_error: "disk full" } });
    });
    const [client, progress] = [connect({ baseUrl }), []];
    const options = { jobId: "j1", intervalMs: 1, onProgress: (job) => progress.push(job.progressCurrent) };
    assert.equal((await waitForJob(client, "backupJobs", options)).status, "succeeded");
    assert.deepEqual(progress, [1, 2, 3]);
    await assert.rejects(waitForJob(client, "chatTransferJobs", options), { code: "job_failed", message: /disk full/ });
  });
});
