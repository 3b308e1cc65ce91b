// Answers under /English and /Chinese as TavernHeadless would. A turn's session id says how it is streamed.

import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout } from "node:timers/promises";
import { answerAsModel } from "./model.js";
import { event, run, savedTurn, session, timeline, tokens } from "./wire.js";

const made = new Map();
const cached = (key, make) => made.get(key) ?? made.set(key, make()).get(key);

const start = event("start", { branch_id: "main", floor_id: "f1", floor_no: 1 });
const done = (pieces) => event("done", { floor_id: "f1", floor_no: 1, generated_text: pieces.join(""), summaries: [] });

const LENGTHS = { burst: 50_000, long: 64_000 };

const turns = {
  /** 50 chunks a second, each written in two pieces as the server writes it. */
  async live(response, language) {
    const pieces = tokens(language, 100);
    await setTimeout(Math.random() * 20);
    const began = performance.now();
    response.write(start);
    for (const [index, chunk] of pieces.entries()) {
      await setTimeout(Math.max(0, began + index * 20 - performance.now()));
      response.write("event: chunk\n");
      response.write(`data: ${JSON.stringify({ chunk })}\n\n`);
    }
    response.end(done(pieces));
  },

  /** One chunk, and then silence. */
  endless: (response) => response.write(start + event("chunk", { chunk: "Well" })),

  burst(response, language) {
    const render = (pieces) => start + pieces.map((chunk) => event("chunk", { chunk })).join("") + done(pieces);
    response.end(cached(`burst ${language}`, () => Buffer.from(render(tokens(language, LENGTHS.burst)))));
  },

  /** With a `run` event, which repeats the reply so far, after every 1,024 characters. */
  long(response, language) {
    const render = (pieces) => {
      let [text, snapshotAt] = ["", 0];
      const events = pieces.map((chunk) => {
        text += chunk;
        if (text.length - snapshotAt < 1024) return event("chunk", { chunk });
        snapshotAt = text.length;
        return event("chunk", { chunk }) + event("run", run(text));
      });
      return start + events.join("") + done(pieces);
    };
    response.end(cached(`long ${language}`, () => Buffer.from(render(tokens(language, LENGTHS.long)))));
  },
};

const server = createServer((request, response) => {
  const [, language, , id, action] = request.url.split("?")[0].split("/");
  const send = (type, body) =>
    response.writeHead(200, { "content-type": type, "content-length": body.length }).end(body);
  const json = (make) =>
    send(
      "application/json",
      cached(`${action} ${id} ${language}`, () => Buffer.from(JSON.stringify(make(language)))),
    );

  if (language === "") return send("text/html", Buffer.from("<!doctype html>"));
  if (language.endsWith(".js")) return send("text/javascript", readFileSync(new URL(language, process.argv[2])));
  if (language.endsWith(".wasm")) return send("application/wasm", readFileSync(new URL(language, process.argv[2])));
  if (id === "chat") return void answerAsModel(request, response, language);
  if (!id) return response.writeHead(404).end();
  if (action === "active-run") return json(() => ({ data: { session_id: id, active_run: null } }));
  if (action === "timeline" && id in LENGTHS) return json(() => savedTurn(tokens(language, LENGTHS[id]).join("")));
  if (action !== "respond") return json(action === "timeline" ? timeline : session);
  response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
  request.resume().on("end", () => turns[id](response, language));
});

server.keepAliveTimeout = 60_000;
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
process.stdin.on("end", () => process.exit()).resume();
