// `tavern-kit/files`: character cards and SillyTavern chats.

export * from "./card.js";
export * from "./chat-log.js";
export type { FileContent } from "./wasm.js";
