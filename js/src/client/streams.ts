// The server's event streams, for callbacks and for `for await`.

import type { ProjectEventRecord } from "../../generated/api.js";
import { Backlog } from "../bridge/backlog.js";
import type { Call } from "../bridge/call.js";
import type {
  ProjectEventCall,
  ProjectEventCallbacks,
  RespondCall,
  RespondStreamCallbacks,
  TavernRespondStreamEvent,
} from "../calls.js";
import { type Connection, type Request, invalidInput } from "./connection.js";

const CALLBACKS = {
  start: "onStart",
  chunk: "onChunk",
  reasoning: "onReasoning",
  step_narration: "onStepNarration",
  run: "onRun",
  summary: "onSummary",
  tool: "onTool",
  error: "onError",
  done: undefined,
} as const;

const EVENT_TYPES = Object.keys(CALLBACKS) as (keyof typeof CALLBACKS)[];

export function streamTurn<Result>(connection: Connection, request: Request): RespondCall<Result> {
  const callbacks = request.options as RespondStreamCallbacks;
  const callbackOf = (type: keyof typeof CALLBACKS): ((payload: never) => void) | undefined =>
    CALLBACKS[type] && callbacks[CALLBACKS[type]];
  const heard = EVENT_TYPES.filter(callbackOf);
  const backlog = callbacks.onEvent || heard.length > 0 ? undefined : new Backlog<TavernRespondStreamEvent>();
  const onEvent = backlog ? backlog.push.bind(backlog) : callbacks.onEvent;
  const { onChunk } = callbacks;

  // The core decodes only the events that someone will read.
  const command = { ...request.command, events: onEvent ? EVENT_TYPES : heard };
  return stream(connection, { ...request, command }, backlog, (item: string | TavernRespondStreamEvent) => {
    if (typeof item === "string") {
      const payload = { chunk: item };
      onEvent?.({ type: "chunk", payload });
      onChunk?.(payload);
    } else {
      onEvent?.(item);
      callbackOf(item.type)?.(item.payload as never);
    }
  }) as RespondCall<Result>;
}

export function streamProjectEvents(connection: Connection, request: Request): ProjectEventCall {
  const callbacks = request.options as ProjectEventCallbacks;
  const backlog = callbacks.onEvent ? undefined : new Backlog<ProjectEventRecord>();
  const onEvent = backlog ? backlog.push.bind(backlog) : callbacks.onEvent;
  return stream(connection, request, backlog, (event: ProjectEventRecord | null) =>
    event ? onEvent?.(event) : callbacks.onHeartbeat?.(),
  ) as ProjectEventCall;
}

/** Starts a call whose `batch` messages go to `deliver`, an item at a time. `backlog` is what a loop reads. */
export function stream<Item, Event>(
  connection: Connection,
  request: Request,
  backlog: Backlog<Event> | undefined,
  deliver: (item: Item) => void,
): Promise<unknown> & AsyncIterable<Event> {
  const listener = {
    ...request.listener,
    message(_: string, batch: unknown, call: Call): void {
      const items = batch as Item[];
      for (let at = 0; at < items.length && !call.ended; at++) deliver(items[at] as Item);
    },
    isBehind: (): boolean => backlog?.isBehind() ?? false,
  };
  let call: Call | undefined;
  const result = (async (): Promise<unknown> => {
    call = connection.start({ ...request, listener });
    return (await call.result) ?? undefined;
  })();
  return Object.assign(result, {
    [Symbol.asyncIterator](): AsyncIterator<Event> {
      if (!backlog) throw invalidInput("A stream that was given callbacks for its events cannot also be iterated");
      // The loop is told of a failure.
      result.catch(() => {});
      return call ? backlog.read(call, request.options.signal) : { next: () => result as Promise<never> };
    },
  });
}
