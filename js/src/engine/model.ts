// Models and their messages, in no provider's terms.
import type { Errand } from "./core/callbacks.js";
import { now } from "./core/calls.js";
import type { InputId, MessageId, RequestId, ToolUseId } from "./ids.js";
import type { Awaitable, JsonObject, JsonValue } from "./json.js";

/** Fields for one provider, laid over what its adapter sends. A null removes the field. */
export type ModelProviderOptions = JsonObject;

export interface TextBlock {
  type: "text";
  text: string;
}
/** `data` is base64. */
export interface ImageBlock {
  type: "image";
  mediaType: string;
  data: string;
}
export interface ToolCallBlock {
  type: "toolCall";
  id: string;
  name: string;
  args: JsonValue;
  providerOptions?: ModelProviderOptions;
}

export type ContentBlock =
  | TextBlock
  | ImageBlock
  | ToolCallBlock
  | { type: "thinking"; text: string; signature?: string }
  | { type: "redactedThinking"; data: string }
  | { type: "toolResult"; id: ToolUseId; text: string; isError: boolean };

export type UserMessageContent = string | (TextBlock | ImageBlock)[];

export interface ModelMessage {
  role: "system" | "user" | "assistant" | "tool";
  content: ContentBlock[];
  providerOptions?: ModelProviderOptions;
}

/** A message as a session keeps it. What it adds to a `ModelMessage` never reaches a provider. */
export interface ConversationMessage extends ModelMessage {
  id?: MessageId;
  provenance?: { source: "compaction_summary" | "interrupted" | "reconciled" };
  correlation?: { inputId?: InputId; requestId: RequestId };
  telemetry?: { model: string; usage?: ModelUsage };
  /** The application's own. It is stored and returned, and never read. */
  extensions?: JsonValue;
}

export type MessageInput = Omit<ConversationMessage, "content"> & { content: string | ContentBlock[] };

/** As a provider reported it. The cached tokens are a part of the input, and reasoning a part of the output. */
export interface ModelUsage {
  inputTokens?: number;
  outputTokens?: number;
  cachedInputTokens?: number;
  cacheWriteTokens?: number;
  reasoningTokens?: number;
}

/** As a budget counts it. The first four add up to the total. */
export interface TokenUsage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  reasoningTokens: number;
  totalTokens: number;
}

export type FailureCode =
  | "authentication"
  | "permission"
  | "quota"
  | "rate_limit"
  | "context_window"
  | "request"
  | "transport"
  | "empty_response"
  | "unknown";

export type ProviderKind = "openai-compatible" | "anthropic";

export interface ProviderConnectionConfig {
  /** By default, Anthropic for its own address or a `claude` model with none, and otherwise OpenAI-compatible. */
  provider?: ProviderKind | undefined;
  /** By default `OPENAI_BASE_URL` or `ANTHROPIC_BASE_URL`, and then the provider's own. */
  baseUrl?: string | undefined;
  /** By default `OPENAI_API_KEY` or `ANTHROPIC_API_KEY`, but never for a `baseUrl` given here. */
  apiKey?: string | undefined;
  headers?: Record<string, string>;
  /** For the answer to begin, and for each silence within it. By default there is no limit. */
  timeoutMs?: number;
}

export interface ModelConfig extends ProviderConnectionConfig {
  /** The provider's name for it. */
  model: string;
  /** In tokens. Without it there is no automatic compaction. */
  contextWindow?: number;
  maxOutputTokens?: number;
  /** The model takes no images, so it is told only that there was one. */
  textOnly?: boolean;
  providerOptions?: ModelProviderOptions;
  /** Such as `max_completion_tokens`. */
  maxTokensField?: string;
  /** Such as `reasoning_content`, for a provider that wants its reasoning back. */
  reasoningEchoField?: string;
  inlineThinking?: "tagged" | "alreadyOpen" | "off";
}

/** A `ModelConfig` whose provider and address are settled. */
export interface ModelServiceConfig extends ModelConfig {
  provider: ProviderKind;
  baseUrl: string;
}

export interface ModelToolDefinition {
  name: string;
  description: string;
  parameters: JsonObject;
}

export interface GenerationParams {
  maxOutputTokens?: number;
  temperature?: number;
  topP?: number;
  topK?: number;
  frequencyPenalty?: number;
  presencePenalty?: number;
  stopSequences?: string[];
  reasoningEffort?: string;
  thinkingBudget?: number;
}

export interface ModelRequest {
  messages: ModelMessage[];
  tools: ModelToolDefinition[];
  params: GenerationParams;
}

/** `finished` is optional, and carries any tool calls. */
export type ModelEvent =
  | { type: "text" | "reasoning"; text: string }
  | { type: "finished"; reason?: string; usage?: ModelUsage; content?: ContentBlock[] };

/** A model of your own. What it throws fails the turn, with its `code` if that is a `FailureCode`. */
export interface ModelService {
  stream(request: ModelRequest, signal: AbortSignal): AsyncIterable<ModelEvent> | Iterable<ModelEvent>;
}

/** A string, or what gives one for each request. `rejected` means that the last one was refused. */
export type Token = string | ((state: { rejected: boolean }) => Awaitable<string>);

/** One of: `token` with `baseUrl`; `models`; `model` alone, as a provider names it; `client` with `model`. */
export interface ModelSource extends Pick<ProviderConnectionConfig, "provider" | "baseUrl" | "apiKey"> {
  token?: Token | undefined;
  /** By alias. */
  models?: Record<string, ModelConfig>;
  /** With `token` or `models`, the alias to begin with, by default `main`. Otherwise the model's name. */
  model?: string | undefined;
  client?: ModelService | undefined;
  /** Of a lone `model`, or a `client`. */
  contextWindow?: number;
}

export function normalizeModelUsage(usage: ModelUsage): TokenUsage {
  return now("normalizeUsage", usage);
}

/** @internal */
export function encodeSource<Source extends ModelSource>({ client, ...source }: Source): object {
  async function stream(this: Errand, request: ModelRequest): Promise<void> {
    for await (const event of client?.stream(request, this.signal) ?? []) if (!this.emit(event)) return;
  }
  return { ...source, client: client && stream };
}
