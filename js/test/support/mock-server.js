import { once } from "node:events";
import { createServer } from "node:http";

/**
 * Serves `handle(request, response, number)` on loopback until the test ends. `requests` has what arrived, each with
 * its `body` and a promise, `closed`, of its connection's end.
 */
export async function serve(t, handle) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const closed = once(response, "close");
    const body = Buffer.concat(await request.toArray()).toString();
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body, closed });
    await handle(requests.at(-1), response, requests.length);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return { baseUrl: `http://127.0.0.1:${server.address().port}`, requests };
}

export function json(response, body, status = 200, headers = {}) {
  response
    .writeHead(status, { "content-type": "application/json; charset=utf-8", ...headers })
    .end(JSON.stringify(body));
}

export function openStream(response) {
  response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
  return response;
}

export const event = (name, data) => `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`;
export const chunk = (text) => event("chunk", { chunk: text });
export const done = (text = "") => event("done", { floor_id: "f1", floor_no: 1, generated_text: text });
