// What the page talks to, all on loopback: a network that can fail, `tavern serve`, and a model that the test plays.

import { spawn } from "node:child_process";
import { on, once } from "node:events";
import http from "node:http";
import net from "node:net";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";

async function listen(server) {
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

export async function startModel() {
  const server = http.createServer();
  const requests = on(server, "request");
  return {
    url: `${await listen(server)}/v1`,
    close: () => server.close().closeAllConnections(),
    /** Waits to be asked for a reply. */
    async asked() {
      const [request, response] = (await requests.next()).value;
      request.resume();
      response.setHeader("content-type", "text/event-stream");
      const say = (content) => response.write(`data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`);
      return {
        say,
        hungUp: once(response, "close"),
        finish(content) {
          say(content);
          response.end("data: [DONE]\n\n");
        },
        refuse(message) {
          response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify({ error: { message } }));
        },
      };
    },
  };
}

export async function startTavern(model) {
  const server = spawn(process.env.TAVERN, ["serve", "--port", "0", "--memory", "--exit-with-stdin"], {
    env: { TAVERN_MODEL_URL: model.url, TAVERN_MODEL: "scripted" },
    stdio: ["pipe", "pipe", "ignore"],
  });
  const [url] = await once(createInterface(server.stdout), "line");
  return { url, close: () => server.stdin.end() };
}

export async function startNetwork() {
  const sockets = new Set();
  let port;
  const server = net.createServer((socket) => {
    if (!port) return socket.resetAndDestroy();
    sockets.add(socket);
    pipeline(socket, net.connect(port, "127.0.0.1"), socket, () => sockets.delete(socket));
  });
  return {
    url: await listen(server),
    connectTo: (tavern) => (port = new URL(tavern.url).port),
    cut() {
      port = undefined;
      sockets.forEach((socket) => socket.destroy());
    },
  };
}
