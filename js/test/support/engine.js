import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import * as native from "tavern-kit/engine";
import * as wasm from "tavern-kit/engine/browser";
import { openStream, serve } from "./mock-server.js";

await wasm.loadEngine({ bytes: readFileSync(new URL(import.meta.resolve("tavern-kit/engine/engine.wasm"))) });

/** Runs a suite on the addon and on wasm. It is given the entry's exports. */
export function onEachEngine(suite) {
  describe("native", () => suite(native));
  describe("wasm", () => suite(wasm));
}

export const OBJECT = { type: "object" };

/** Options for a model that gives these replies, and then `ok`. A reply is text, a call, or a generator function. */
export function scripted(...replies) {
  const requests = [];
  async function* stream(request, signal) {
    requests.push(request);
    const reply = replies.shift() ?? "ok";
    if (typeof reply === "function") yield* reply(signal);
    else if (typeof reply === "string") yield { type: "text", text: reply };
    else yield { type: "finished", content: [{ type: "toolCall", id: `call${requests.length}`, args: {}, ...reply }] };
  }
  return { model: "script", client: { stream, requests } };
}

export async function* hang(signal) {
  yield { type: "text", text: "Well" };
  await new Promise((resolve) => signal.addEventListener("abort", resolve));
}

export const textOf = (message) => message.content.map((block) => block.text ?? `${block.name}()`).join("");

export async function say(session, text) {
  session.send(text);
  await session.idle();
  return textOf(session.messages().at(-1));
}

/** The events up to and with the first of that type. */
export async function until(events, type) {
  const seen = [];
  for await (const event of events) if (seen.push(event) && event.type === type) return seen;
  throw new Error(`no ${type} in ${JSON.stringify(seen)}`);
}

export async function eventually(find) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(5)) {
    const found = await find();
    if (found) return found;
  }
  throw new Error(`it never came true: ${find}`);
}

export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "tavern-engine-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** An OpenAI-compatible server. `answer(body)` gives, or yields, pieces of text and `{ name, args }` calls. */
export async function serveModel(t, answer) {
  const { baseUrl, requests } = await serve(t, async ({ body }, response, number) => {
    const send = (delta) => response.write(`data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`);
    openStream(response);
    for await (const piece of answer(JSON.parse(body))) {
      if (typeof piece === "string") send({ content: piece });
      else
        send({
          tool_calls: [
            { id: `call${number}`, function: { name: piece.name, arguments: JSON.stringify(piece.args ?? {}) } },
          ],
        });
    }
    response.end("data: [DONE]\n\n");
  });
  return { baseUrl: `${baseUrl}/v1`, requests };
}
