// `tavern-kit/engine/server/infra`: hosted sessions, in Node.
export * from "./server.js";
export * from "./store.js";
export * from "./worker.js";
