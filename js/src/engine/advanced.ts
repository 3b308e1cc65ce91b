// `tavern-kit/engine/advanced`: the low-level options, and the ports of a storage backend.
export type { SessionOptions } from "./options.js";
export { createSession } from "./session.js";
export type { Append, Lease, LeaseClaim, SessionEventStore, SessionRepository, SessionStorage } from "./store.js";
export { checkSessionStorage, createFileSessionStore } from "./store.js";
