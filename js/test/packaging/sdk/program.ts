// A program for `@tavern/sdk` and `@tavern/client-helpers`, which knows nothing of the package behind those names.

import { resolveUsage } from "@tavern/client-helpers";
import { createTavernClient, isTavernApiError } from "@tavern/sdk";
import type * as sdk from "@tavern/sdk";

const client = createTavernClient({ baseUrl: process.env.SERVER ?? "" });
const caller = { accountId: "keeper" };
const seen: unknown[] = [];

// Temporary conversations
const drafts = client.temporaryConversations;
const { id: conversationId } = await client.sessions.createTemporaryConversation({
  sessionId: "inn",
  input: { purpose: "ballad", retentionPolicy: "ttl", ttlSeconds: 90 },
});
await client.projects.createTemporaryConversation({ projectId: "coast", input: { purpose: "map" } });
await drafts.appendMessage({ conversationId, role: "system", content: "Rhyme" });
const verse = await drafts.respond({
  conversationId,
  inputMessage: { role: "user", content: "Sing" },
  toolTransportPreference: "auto",
});
await drafts.respondStream({
  conversationId,
  generationParams: { reasoningEffort: "xhigh", temperature: 2, topP: 0, maxContextTokens: 1 },
  toolTransportPreference: "text_protocol",
  onReasoning: ({ delta }) => seen.push(delta.trim()),
  onStepNarration: ({ stepIndex, text, createdAt }) => seen.push([stepIndex, text, createdAt]),
});
const again = { conversationId, floorId: verse.floorId };
await drafts.retry({ ...again, dynamicContext: "Rain", confirmedExecutionIds: ["roll"] });
await drafts.retryStream({ ...again, confirmedSessionStateMutationIds: ["gold"] });
await drafts.retryStep({ ...again, fromStepIndex: 1 });
const redone = await drafts.retryStepStream({ ...again, fromStepIndex: 2 });
seen.push([redone.discardedFromStepIndex, redone.irreversibleSideEffects.length]);
seen.push((await drafts.getTranscript({ conversationId })).floors.map((floor) => floor.reasoningText?.length));
await drafts.exportToPageStagedWrite({ conversationId, targetPageId: "stage", reason: "Best" });
await drafts.finalize({ conversationId });
seen.push(verse.generatedText.toUpperCase(), resolveUsage(verse.totalUsage).totalTokens);

// Manual revisions
const { latestRevisionNo } = await client.messages.getManualRevisions({ messageId: "line" });
const revision = { content: "Dusk", expectedLatestRevisionNo: latestRevisionNo };
await client.messages.createManualRevision({ messageId: "line", ...revision });
await client.pages.createManualRevision({ pageId: "stage", ...revision }).catch((error: unknown) => {
  seen.push(isTavernApiError(error) && [error.status, error.code]);
});

// Agents and settings, whose arguments are positional
const grants = { allowed_output_targets: ["project_inbox"] };
await client.workspaces.agentTypes.list("realm", caller);
const scout = await client.workspaces.agentTypes.create(
  "realm",
  { key: "scout", name: "Scout", scopeKind: "session", defaults: { grants } },
  caller,
);
const { agentBindings, settings } = client.projects;
const eventSubscriptions = [{ type: "session.updated" }];
const bound = await agentBindings.create("coast", { agentTypeId: scout.id, grants, eventSubscriptions }, caller);
await agentBindings.run("coast", bound.id, { dryRun: false }, caller);
await settings.updateLlm("coast", { baseProfileId: "small", overrideJson: { topP: 1 } }, caller);
await client.projects.getEffectiveConfig("coast", caller);
const { toolTransport } = await client.sessions.getEffectiveConfig({ sessionId: "inn", ...caller });
const selection: sdk.PromptRuntimeToolTransportSelection = {
  transport: toolTransport.selected,
  reasonCode: toolTransport.reasonCode,
};
seen.push(selection);
await client.llmInstances.upsert({
  slot: "verifier",
  modelIdOverride: null,
  capabilities: {
    supportsFunctionCall: true,
    supportsToolChoice: true,
    supportsStreamingToolCall: false,
    unsupportedGenerationParams: ["topK"],
  },
  params: { max_output_tokens: 64 },
});

// Injections and tools
const injection = await client.promptRuntime.createSessionInjection({
  sessionId: "inn",
  sourceKind: "client_injection",
  title: "Tide",
  content: "Low",
  placement: "after_floor_from_end",
  placementParams: { offset: 0 },
  modeScope: "compat_plus",
});
await client.promptRuntime.patchBranchInjection({
  sessionId: "inn",
  branchId: "storm",
  injectionId: injection.id,
  enabled: true,
});
const { tools } = await client.sessions.getRuntimeToolCatalog({ sessionId: "inn" });
const { records } = await client.tools.listExecutions({ sessionId: "inn", status: "blocked" });
seen.push([
  ...tools.map((tool) => [tool.catalogSource, tool.metadataBasisDetail, tool.exposure]),
  ...records.map((run) => [run.executionId, run.replaySafety, run.policy, run.runtimeJob, run.provenance]),
]);

// The types of a trace
export function explain({ generationParamsResolution = [], toolTransport }: sdk.PromptRuntimeTrace): unknown[] {
  const parameter = (resolution: sdk.PromptRuntimeGenerationParamResolution) => [
    resolution.name satisfies sdk.PromptRuntimeGenerationParamName,
    resolution.finalState satisfies sdk.PromptRuntimeGenerationParamFinalState,
    resolution.origin satisfies sdk.PromptRuntimeGenerationParamOrigin,
    resolution.cancelledAt satisfies sdk.PromptRuntimeGenerationParamLayer | undefined,
  ];
  const refusal = ({ reason }: sdk.PromptRuntimeToolTransportDiagnostic) =>
    reason satisfies sdk.PromptRuntimeToolTransportDiagnosticReason;
  const transport = ({ selection, parsing }: sdk.PromptRuntimeToolTransportTrace) => [
    selection.transport satisfies sdk.PromptRuntimeToolTransportKind,
    selection.reasonCode satisfies sdk.PromptRuntimeToolTransportReasonCode,
    parsing?.diagnostics.map(refusal),
  ];
  return [generationParamsResolution.map(parameter), toolTransport && transport(toolTransport)];
}

export async function mistakes(): Promise<void> {
  // @ts-expect-error The step is missing.
  await drafts.retryStep(again);
  // @ts-expect-error There is no such policy.
  await client.sessions.createTemporaryConversation({ sessionId: "inn", input: { purpose: "", retentionPolicy: "x" } });
  // @ts-expect-error Results are in camelCase.
  seen.push(verse.generated_text);
}

console.log(JSON.stringify(seen));
