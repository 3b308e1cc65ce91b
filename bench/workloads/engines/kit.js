import { createSession } from "tavern-kit/engine";
import { ADD, PROMPT, SCHEMA, tally } from "./job.js";

export async function converse(baseUrl, model) {
  const { seen, hear, execute } = tally();
  const session = await createSession({
    baseUrl,
    model,
    tools: { custom: [{ ...ADD, schema: SCHEMA, kind: "readonly", execute }] },
  });
  session.send(PROMPT);
  for await (const event of session.events) {
    if (event.type === "msg.text.delta") hear(event.text);
    else if (event.type === "turn.completed" || event.type === "turn.error") break;
  }
  session.close();
  return seen;
}
