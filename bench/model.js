// An OpenAI-compatible model that takes no time. Its name says what it does, or how many deltas it sends.
import { tokens } from "./wire.js";

const frame = (delta, reason = null, more = {}) =>
  `data: ${JSON.stringify({ id: "c1", object: "chat.completion.chunk", created: 1, model: "m", choices: [{ index: 0, delta, finish_reason: reason }], ...more })}\n\n`;
const end = (reason) =>
  frame({}, reason, { usage: { prompt_tokens: 9, completion_tokens: 2, total_tokens: 11 } }) + "data: [DONE]\n\n";
const saying = (language, count, isPadded) =>
  Buffer.from(
    tokens(language, count)
      .map((content, at) => frame({ content }, null, isPadded ? { obfuscation: at.toString(36) } : {}))
      .join("") + end("stop"),
  );
const calling = (step) =>
  frame({
    tool_calls: [
      { index: 0, id: `call_${step}`, type: "function", function: { name: "add", arguments: `{"n":${step}}` } },
    ],
  }) + end("tool_calls");

const made = {};

export async function answerAsModel(request, response, language) {
  const { model, messages } = JSON.parse(Buffer.concat(await request.toArray()));
  const step = messages.filter(({ role }) => role === "tool").length;
  response.writeHead(200, { "content-type": "text/event-stream" });
  if (model === "loop" && step < 20) return response.end(calling(step));
  const count = { deltas: 20_000, padded: 20_000, turn: 100 }[model] ?? (Number(model) || 3);
  response.end((made[language + model] ??= saying(language, count, model === "padded")));
}
