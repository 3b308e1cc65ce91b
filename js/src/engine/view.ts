// A session's events, as the state of a screen and as lines of a log.
import { guarded } from "../guarded.js";
import { type Handle, now, own } from "./core/calls.js";
import { listen } from "./core/feed.js";
import type { SessionStreamEvent } from "./events.js";
import type { MessageInput } from "./model.js";
import { type ViewPatch, type ViewState, patched } from "./view-state.js";

type Events = AsyncIterable<SessionStreamEvent>;

/** `final` shows each block once it is whole. Thinking that is `off` is still generated, and paid for. */
export interface Delivery {
  text?: "stream" | "final";
  thinking?: "stream" | "final" | "off";
}

export interface SessionViewOptions {
  delivery?: Delivery;
  /** For a resumed session, `viewStateFromHistory(session.messages())`. */
  initialState?: ViewState;
}

/** Its functions are bound, so they suit `useSyncExternalStore`. */
export interface SessionView {
  readonly state: ViewState;
  /** Hears of each new state. It gives the function that unsubscribes. */
  subscribe: (hear: (state: ViewState) => void) => () => void;
  /** Events do not carry what the user said. */
  appendUserMessage: (text: string) => void;
  /** From the next block, except that `off` also removes the thinking that is shown. */
  setDelivery: (delivery: Delivery) => void;
  dispose: () => void;
}

/** The state with what the reducer must remember. It is plain data too. */
export interface ViewReduction {
  readonly state: ViewState;
  readonly delivery?: Delivery;
}

export interface NarratorOptions {
  verbosity?: "quiet" | "normal" | "verbose";
  onLine: (line: string) => void;
}

export function createSessionView(source: Events | { events: Events }, options: SessionViewOptions = {}): SessionView {
  const [first, reducer] = now<[ViewState, Handle]>("view.create", options.initialState, options.delivery);
  own(reducer);
  const listeners = new Set<{ hear: (state: ViewState) => void }>();
  let state = first;
  let delivery = options.delivery;
  const change = (method: string, argument: unknown): void => {
    const patches = now<ViewPatch[]>(`view.${method}`, reducer, argument);
    state = patches.reduce(patched, state);
    if (patches.length > 0) for (const { hear } of listeners) guarded(() => hear(state));
  };
  const stop = listen(
    "events" in source ? source.events : source,
    (batch) => change("reduce", batch),
    (error) => change("reduce", [failureOf(error)]),
  );
  return {
    get state() {
      return state;
    },
    subscribe(hear) {
      const listener = { hear };
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    appendUserMessage: (text) => change("appendUserMessage", text),
    setDelivery: (changes) => change("setDelivery", (delivery = { ...delivery, ...changes })),
    dispose() {
      listeners.clear();
      stop();
    },
  };
}

/** The pure reducer behind a view. It copies the whole state, so give it all the events that have arrived. */
export function reduceSessionView(before: ViewReduction, events: readonly SessionStreamEvent[]): ViewReduction {
  const [patches, after] = now<[ViewPatch[], ViewReduction]>("view.step", before, events);
  return { ...after, state: patches.reduce(patched, before.state) };
}

/** System messages and summaries are not shown. */
export function viewStateFromHistory(history: readonly MessageInput[] = [], delivery?: Delivery): ViewState {
  return now("view.fromHistory", history, delivery);
}

/** An exception in `onLine` costs only that line. */
export function createNarrator(events: Events, { verbosity, onLine }: NarratorOptions): { dispose: () => void } {
  const narrator = own(now("view.createNarrator", verbosity));
  const narrate = (batch: unknown[]): void => {
    for (const line of now<string[]>("view.narrate", narrator, batch)) {
      try {
        onLine(line);
      } catch {
        // A log must not disturb what it tells of.
      }
    }
  };
  return { dispose: listen(events, narrate, (error) => narrate([failureOf(error)])) };
}

/** A stream that fails, as a remote one can, is shown as any other fatal error. */
function failureOf(error: unknown): object {
  const { code = "stream_failed", message = error } = Object(error) as { code?: unknown; message?: unknown };
  const envelope = { sessionId: "unknown", seq: 0, ts: Date.now(), v: 1, source: "session" };
  return {
    type: "turn.error",
    scope: "stream",
    code: String(code),
    message: String(message),
    recoverable: false,
    ...envelope,
  };
}
