import { loadEngine, prompt } from "tavern-kit/engine/browser";
import url from "tavern-kit/engine/engine.wasm?url";

if (location.hash) loadEngine({ url });
prompt("Hello", { client: { stream: () => [{ type: "text", text: "龙" }] } }).then(
  ({ text }) => (document.title = text),
  ({ message }) => (document.title = message),
);
