import { once } from "node:events";
import { createServer } from "node:http";

export const MIB = 2 ** 20;

/** The text, with its `…` filled out so that it has this many bytes. */
export const padded = (text, bytes) => text.replace("…", () => "a".repeat(bytes - Buffer.byteLength(text) + 3));

export const nested = (levels) => "[".repeat(levels) + "]".repeat(levels);

export async function listen(listener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

/** Gives every request this answer, and does not say how long it is. */
export function answering(type, text) {
  const body = Buffer.from(text);
  return listen((request, response) => {
    response.writeHead(200, { "content-type": type }).flushHeaders();
    request.resume().on("end", () => response.end(body));
  });
}
