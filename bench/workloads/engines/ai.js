import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { jsonSchema, stepCountIs, streamText } from "ai";
import { ADD, PROMPT, SCHEMA, tally } from "./job.js";

export async function converse(baseURL, model) {
  const { seen, hear, execute } = tally();
  const tools = { add: { description: ADD.description, inputSchema: jsonSchema(SCHEMA), execute } };
  const reply = streamText({
    model: createOpenAICompatible({ name: "bench", baseURL })(model),
    prompt: PROMPT,
    tools,
    stopWhen: stepCountIs(30),
  });
  for await (const text of reply.textStream) hear(text);
  return seen;
}
