// What the generated methods take and give beside their own arguments and results.

import type * as api from "../generated/api.js";

/** Header values by name. An undefined one is left out. */
export type HeaderValues = Record<string, string | undefined> | Headers;

/** What every call takes. */
export interface RequestOptions extends Omit<api.CallOptions, "headers"> {
  /** Laid over the client's headers. */
  headers?: HeaderValues | undefined;
  /** Aborting closes the connection, and rejects the call with the signal's reason. */
  signal?: AbortSignal | null | undefined;
}

/** The bytes of a JSON file. They are sent without being parsed into objects. */
export type JsonFile = Blob | ArrayBuffer | Uint8Array;

/** A list that comes in pages. Calling it gives one page. */
export interface Paged<Arguments extends unknown[], Page, Item> {
  (...args: Arguments): Promise<Page>;
  /** Every page from the given position on. Each is fetched when the loop asks for it. */
  pages(...args: Arguments): AsyncGenerator<Page, void, undefined>;
  /** The items of all those pages. */
  items(...args: Arguments): AsyncGenerator<Item, void, undefined>;
}

interface StreamEvent<Type extends string, Payload> {
  type: Type;
  payload: Payload;
}

export type TavernRespondStartEvent = StreamEvent<"start", api.TavernRespondStartPayload>;
export type TavernRespondChunkEvent = StreamEvent<"chunk", api.TavernRespondChunkPayload>;
export type TavernRespondReasoningEvent = StreamEvent<"reasoning", api.TavernRespondReasoningPayload>;
export type TavernRespondStepNarrationEvent = StreamEvent<"step_narration", api.TavernRespondStepNarrationPayload>;
export type TavernRespondRunEvent = StreamEvent<"run", api.TavernRespondRunPayload>;
export type TavernRespondSummaryEvent = StreamEvent<"summary", api.TavernRespondSummaryPayload>;
export type TavernRespondToolEvent = StreamEvent<"tool", api.TavernRespondToolPayload>;
export type TavernRespondErrorEvent = StreamEvent<"error", api.TavernRespondErrorPayload>;
export type TavernRespondDoneEvent = StreamEvent<"done", api.TavernRespondDonePayload>;

export type TavernRespondStreamEvent =
  | TavernRespondStartEvent
  | TavernRespondChunkEvent
  | TavernRespondReasoningEvent
  | TavernRespondStepNarrationEvent
  | TavernRespondRunEvent
  | TavernRespondSummaryEvent
  | TavernRespondToolEvent
  | TavernRespondErrorEvent
  | TavernRespondDoneEvent;

export type TavernStreamEvent = TavernRespondStreamEvent;

type Callback<Value> = ((value: Value) => void) | undefined;

/** Called in order, and not awaited. One that throws cancels the turn, and rejects the call with what it threw. */
export interface RespondStreamCallbacks {
  /** Every event, before its own callback. */
  onEvent?: Callback<TavernRespondStreamEvent>;
  onStart?: Callback<api.TavernRespondStartPayload>;
  onChunk?: Callback<api.TavernRespondChunkPayload>;
  onReasoning?: Callback<api.TavernRespondReasoningPayload>;
  onStepNarration?: Callback<api.TavernRespondStepNarrationPayload>;
  onRun?: Callback<api.TavernRespondRunPayload>;
  onSummary?: Callback<api.TavernRespondSummaryPayload>;
  onTool?: Callback<api.TavernRespondToolPayload>;
  /** Only for the server's `error` event, after which the call rejects. */
  onError?: Callback<api.TavernRespondErrorPayload>;
}

export interface ProjectEventCallbacks {
  onEvent?: Callback<api.ProjectEventRecord>;
  onHeartbeat?: (() => void) | undefined;
}

/**
 * A turn under way. Await it for the result. When it was given no callbacks, `for await` gives its events, and
 * leaving the loop cancels it.
 */
export interface RespondCall<Result> extends Promise<Result>, AsyncIterable<TavernRespondStreamEvent> {}

/** One connection's events. It settles when the connection ends. Without `onEvent`, `for await` gives them. */
export interface ProjectEventCall extends Promise<void>, AsyncIterable<api.ProjectEventRecord> {}
