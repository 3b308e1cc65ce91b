import { Agent, OpenAIProvider, Runner, setTracingDisabled, tool } from "@openai/agents";
import { ADD, PROMPT, SCHEMA, tally } from "./job.js";

setTracingDisabled(true);

export async function converse(baseURL, model) {
  const { seen, hear, execute } = tally();
  const runner = new Runner({ modelProvider: new OpenAIProvider({ baseURL, apiKey: "none", useResponses: false }) });
  const agent = new Agent({ name: "bench", model, tools: [tool({ ...ADD, parameters: SCHEMA, execute })] });
  for await (const event of await runner.run(agent, PROMPT, { stream: true, maxTurns: 30 })) {
    if (event.data?.type === "output_text_delta") hear(event.data.delta);
  }
  return seen;
}
