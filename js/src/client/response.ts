import type { Call, Listener } from "../bridge/call.js";
import { type HeaderPairs, toHeaders } from "../bridge/headers.js";
import type { Connection, Request } from "./connection.js";

export interface RawResult<Body = unknown> {
  /** Null when the body is empty, malformed or not JSON. */
  body: Body | null;
  headers: Headers;
  /** Its body can be read only if it was not JSON. */
  raw: Response;
  status: number;
}

type Head = [status: number, headers: HeaderPairs, streams: boolean];

/** The statuses for which a `Response` cannot have a body. */
const EMPTY = [204, 205, 304];

/** Starts a call that posts a `head`, and then either streams the body or ends with it, parsed. */
export function answerOf(connection: Connection, request: Request): Promise<RawResult> {
  return new Promise((resolve, reject) => {
    let sink: ReadableStreamDefaultController<Uint8Array> | undefined;
    let answer: RawResult | undefined;

    const open = (call: Call): ReadableStream<Uint8Array> =>
      new ReadableStream({
        start: (controller) => void (sink = controller),
        pull: () => call.resume(),
        cancel: (reason) => call.cancel(reason),
      });
    const listener: Listener = {
      message(topic, payload, call) {
        if (topic === "bytes") return sink?.enqueue(payload as Uint8Array);
        const [status, pairs, streams] = payload as Head;
        const body = streams && !EMPTY.includes(status) ? open(call) : null;
        const raw = new Response(body, { status, headers: toHeaders(pairs) });
        answer = { body: null, headers: raw.headers, raw, status };
        if (streams) resolve(answer);
      },
      isBehind: () => (sink?.desiredSize ?? 1) <= 0,
    };

    connection
      .start({ ...request, listener })
      .result.then((body) => {
        sink?.close();
        if (answer) resolve({ ...answer, body });
      })
      .catch((error: unknown) => {
        sink?.error(error);
        reject(error);
      });
  });
}
