// `tavern-kit/engine`: the engine in Node. It needs the addon.
export type * from "./conversation.js";
export { createConversationEngine } from "./conversation.js";
export type * from "./mcp.js";
export { createMcpHost } from "./mcp.js";
export * from "./portable.js";
export type * from "./runs.js";
export { ConversationRunService } from "./runs.js";
export { createFileSessionStore } from "./store.js";
export * from "./text-host.js";
