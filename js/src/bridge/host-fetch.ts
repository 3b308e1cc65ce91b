import type { Call } from "./call.js";
import { type HeaderPairs, toHeaders } from "./headers.js";
import type { Port } from "./port.js";
import type { Switchboard } from "./switchboard.js";

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export type FetchRequest = [method: string, url: string, headers: HeaderPairs];

interface Exchange {
  call: Call;
  switchboard: Switchboard<Port>;
  mailbox: number;
  body: Uint8Array<ArrayBuffer> | undefined;
}

/** The codes with which Node says that there was never a connection. A browser does not tell. */
const UNSENT = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

/** The headers that are no secret, or that `fetch` itself keeps from another origin. */
const MAY_FOLLOW = ["accept", "authorization", "x-account-id"];

/** A stub of `fetch` expects text. A body as large as a backup stays bytes, which spares two copies of it. */
const LONGEST_TEXT_BODY = 8 << 20;

/** Makes one request for the core, and sends it the head, the body's pieces and then null, or a failure. */
export async function serveFetch(fetchImpl: Fetch, request: FetchRequest, exchange: Exchange): Promise<void> {
  const { call, switchboard, mailbox } = exchange;
  const controller = new AbortController();
  let reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  let finished = false;
  // A `fetchImpl` may ignore the signal.
  const dropBody = (): void => void reader?.cancel().catch(() => {});
  switchboard.onRelease(mailbox, () => {
    if (finished) return;
    controller.abort();
    dropBody();
  });

  try {
    const response = await fetchImpl(request[1], requestInit(request, exchange.body, controller.signal));
    reader = response.body?.getReader();
    if (controller.signal.aborted) return dropBody();
    if (response.type === "opaqueredirect") throw new Error("the server redirects: use that address as the baseUrl");
    switchboard.send(mailbox, { status: response.status, headers: [...response.headers] });
    for (let piece; (piece = (await reader?.read())?.value);) {
      switchboard.sendBytes(mailbox, piece);
      if (call.resumed) await call.resumed;
    }
    finished = true;
    switchboard.send(mailbox, null);
  } catch (thrown) {
    if (controller.signal.aborted) return;
    call.cause = thrown;
    const { message, cause } = Object(thrown) as { message?: string; cause?: { message?: string; code?: string } };
    const failure = [message ?? String(thrown), cause?.message || cause?.code].filter(Boolean).join(": ");
    switchboard.send(mailbox, { failure, unsent: !reader && UNSENT.includes(cause?.code ?? "") });
  }
}

function requestInit(
  [method, , headers]: FetchRequest,
  body: Uint8Array<ArrayBuffer> | undefined,
  signal: AbortSignal,
): RequestInit {
  // Otherwise the core sees the redirect and decides, except in a browser, which hides where it leads.
  const mayFollow = method === "GET" && headers.every(([name]) => MAY_FOLLOW.includes(name));
  return {
    method,
    headers: toHeaders(headers),
    body: body && body.length <= LONGEST_TEXT_BODY ? new TextDecoder().decode(body) : body,
    signal,
    redirect: mayFollow ? "follow" : "manual",
  };
}
