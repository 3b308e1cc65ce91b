import * as engine from "tavern-kit/engine/browser";
import { PORTABLE_FEATURES, timeGrowth } from "./portable.js";

export async function growth(baseUrl) {
  await engine.loadEngine({ url: "/engine.wasm" });
  return timeGrowth(PORTABLE_FEATURES, { engine, baseUrl });
}
