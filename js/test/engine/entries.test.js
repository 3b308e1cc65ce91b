import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";

const PORTABLE = `AgentClient AgentError CommandId EngineError EventId EventSequence ExecutionCheckpointId ExecutionId
  ExecutionLeaseId InputId MessageId PermissionRequestId RequestId SessionId ToolAttemptId ToolUseId WorkerId createAgent
  createMemorySessionStore createNarrator createSession createSessionView defineSkill defineTool followRun
  normalizeModelUsage parseAgentCommand parseAgentServerEvent prompt reduceSessionView viewStateFromHistory`;

const ENTRIES = {
  "tavern-kit/engine": `${PORTABLE} ConversationRunService createConversationEngine createConversationTextHost createFileSessionStore createMcpHost`,
  "tavern-kit/engine/browser": `${PORTABLE} loadEngine`,
  "tavern-kit/engine/advanced": "checkSessionStorage createFileSessionStore createSession",
  "tavern-kit/engine/server/infra": "AgentServer AgentWorker RuntimeStore",
};

for (const [entry, names] of Object.entries(ENTRIES)) {
  test(`${entry} exports what it should`, async () => {
    assert.deepEqual(Object.keys(await import(entry)), names.split(/\s+/).sort());
    if (!entry.endsWith("browser"))
      assert.deepEqual(Object.keys(createRequire(import.meta.url)(entry)).sort(), names.split(/\s+/).sort());
  });
}

test("there are no other subpaths", async () => {
  for (const name of ["node", "server", "core", "model", "session", "middleware", "tools"]) {
    await assert.rejects(import(`tavern-kit/engine/${name}`), { code: "ERR_PACKAGE_PATH_NOT_EXPORTED" });
  }
});

test("the browser's entry is one file, with nothing of Node", () => {
  const bundle = readFileSync(new URL(import.meta.resolve("tavern-kit/engine/browser")), "utf8");
  assert.doesNotMatch(bundle, /^import |\bprocess\.[a-z]|node:|require\(/m);
});
