import { turn } from "./turn.js";

const baseUrl = location.hash.slice(1);
const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
worker.onmessage = async ({ data }) => (document.title = `${await turn(baseUrl)}, ${data}`);
worker.postMessage(baseUrl);
