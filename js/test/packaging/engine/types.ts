// It is only compiled.
import type * as engine from "tavern-kit/engine";
import { CommandId, type ErasedToolDefinition, SessionId, defineTool } from "tavern-kit/engine";
import type * as advanced from "tavern-kit/engine/advanced";
import type * as infra from "tavern-kit/engine/server/infra";
import Type from "typebox";

export const tools: ErasedToolDefinition[] = [
  defineTool({
    name: "typed",
    description: "",
    schema: Type.Object({ sides: Type.Integer(), label: Type.Optional(Type.String()) }),
    // @ts-expect-error A number has no length.
    execute: ({ sides, label }) => [sides.toFixed(), label?.trim(), sides.length as unknown],
  }),
  defineTool({
    name: "plain",
    description: "",
    schema: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
    // @ts-expect-error There is no such argument.
    execute: (args) => [args.city.trim(), args.town as unknown],
  }),
];

// @ts-expect-error One kind of id is not another.
export const mistaken: SessionId = CommandId("c");
// @ts-expect-error Nor is plain text an id.
export const raw: SessionId = "s";
export const id: SessionId = SessionId("s");

export type Public = [
  engine.AgentOptions,
  engine.AgentResponse,
  engine.UserMessageContent,
  engine.PromptResult,
  engine.ConversationMessage,
  engine.ModelMessage,
  engine.ModelService,
  engine.ModelServiceConfig,
  engine.ModelConfig,
  engine.ModelProviderOptions,
  engine.ModelToolDefinition,
  engine.ModelUsage,
  engine.TokenUsage,
  engine.ProviderConnectionConfig,
  engine.ToolDefinition<object>,
  engine.ToolDefinitionInput<object>,
  engine.ToolResult,
  engine.ToolBehavior,
  engine.SessionStreamEvent,
  engine.SessionState,
  engine.SessionSnapshot,
  engine.SessionSummary,
  engine.SessionStore,
  engine.DurableEventEnvelope,
  engine.DurableSessionProjection,
  engine.AgentCommand,
  engine.AgentCommandResult,
  engine.AgentServerEvent,
  advanced.SessionOptions,
  advanced.SessionRepository,
  advanced.SessionEventStore,
  infra.RuntimeStore,
  infra.RuntimeTenantStore,
  infra.RuntimeStoreError,
];
