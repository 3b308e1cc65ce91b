import { createTavernClient } from "tavern-kit";
import { createTavernClient as createOnWasm } from "tavern-kit/wasm";
import { resolveUsage } from "@tavern/client-helpers";

for (const client of [createTavernClient, createOnWasm].map((create) => create({ baseUrl: process.env.SERVER }))) {
  const { generatedText } = await client.sessions.respondStream({ sessionId: "s1", message: "Hello" });
  console.log(client.backend, generatedText, resolveUsage({ totalTokens: 3 }).totalTokens);
}
