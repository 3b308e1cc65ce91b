import { turn } from "./turn.js";

onmessage = async ({ data }) => postMessage(await turn(data));
