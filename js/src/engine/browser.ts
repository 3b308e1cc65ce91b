// `tavern-kit/engine/browser`: sessions, the view and the remote client on wasm. There are no files or processes.
export { type LoadOptions, loadEngine } from "./core/load.browser.js";
export * from "./portable.js";
