// What the root and the browser's entry both export.
export { type Agent, type AgentOptions, type AgentResponse, type PromptResult, createAgent, prompt } from "./agent.js";
export { AgentClient, type AgentClientOptions, type CommandOptions } from "./agent-client.js";
export { AgentError, type AgentErrorCode, type AgentErrorInfo, EngineError, type EngineErrorCode } from "./errors.js";
export type { SessionEventType, SessionStreamEvent } from "./events.js";
export * from "./ids.js";
export type * from "./journal.js";
export type { JsonObject, JsonValue } from "./json.js";
export type * from "./model.js";
export { normalizeModelUsage } from "./model.js";
export type { BuiltinTool, CreateSessionOptions } from "./options.js";
export type * from "./permission.js";
export * from "./protocol.js";
export * from "./run-client.js";
export type * from "./session.js";
export { createSession } from "./session.js";
export type {
  CatalogPage,
  CatalogQuery,
  Checkpoint,
  CheckpointInfo,
  CheckpointStore,
  CommitMeta,
  EngineStore,
  SessionStore,
  SessionSummary,
} from "./store.js";
export { createMemorySessionStore } from "./store.js";
export type * from "./tool.js";
export { defineSkill, defineTool } from "./tool.js";
export * from "./view.js";
export type * from "./view-state.js";
