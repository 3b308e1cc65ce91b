// The shortest path from a prompt to its reply.
import { guarded } from "../guarded.js";
import { type Handle, begin, encodeArguments, later, now, own, valueOf } from "./core/calls.js";
import { type Feed, listen } from "./core/feed.js";
import { loading } from "./core/load.js";
import { type SessionEventType, type SessionStreamEvent, eventFeed, unpack } from "./events.js";
import { type ModelSource, type TokenUsage, type UserMessageContent, encodeSource } from "./model.js";
import { type SessionOptions, encodeOptions } from "./options.js";
import { AgentSession, type OpenedSession, type ToolRecord } from "./session.js";
import { type ErasedToolDefinition, encodeTool } from "./tool.js";

export interface AgentOptions extends ModelSource {
  tools?: readonly ErasedToolDefinition[];
  systemPrompt?: string;
  /** Model calls for one message. */
  maxTurns?: number;
  /** Gives the agent the read-only file tools. */
  filesystem?: { roots?: string[]; cwd?: string };
  /** Everything else that a session takes. */
  advanced?: Omit<SessionOptions, keyof ModelSource>;
}

export interface PromptResult {
  text: string;
  toolCalls: ToolRecord[];
  usage: TokenUsage;
  durationMs: number;
  steps: number;
}

/** A reply on its way. Every reading of it starts from the beginning. */
export class AgentResponse {
  readonly #handle: Handle;
  readonly #feed: Feed<SessionStreamEvent>;

  /** @internal */
  constructor(handle: Handle) {
    this.#handle = own(handle);
    this.#feed = eventFeed("agent.events", [handle]);
  }

  /** The last reply's text. A turn that failed, was aborted or met a limit rejects with `turn_failed`. */
  text(): Promise<string> {
    return later<string>("agent.text", this.#handle).finally(() => this.#feed.catchUp());
  }

  /** The text of every reply in the turn. It ends as `text` does. */
  async *textStream(): AsyncGenerator<string, void, undefined> {
    for await (const event of this.stream()) if (event.type === "msg.text.delta") yield event.text;
    await this.text();
  }

  stream(): AsyncIterable<SessionStreamEvent> {
    return this.#feed;
  }

  /** Gives the function that stops listening. */
  on<Type extends SessionEventType>(type: Type, hear: (event: SessionStreamEvent<Type>) => void): () => void {
    const hearBatch = (batch: unknown[]): void => {
      for (const event of unpack(batch))
        if (event.type === type) guarded(() => hear(event as SessionStreamEvent<Type>));
    };
    return listen(this.stream(), hearBatch, () => {});
  }

  abort(): void {
    now("agent.abort", this.#handle);
  }
}

/** A conversation, one message at a time. */
export class Agent {
  readonly #handle: Handle;

  /** @internal */
  constructor(
    handle: Handle,
    readonly session: AgentSession,
  ) {
    this.#handle = own(handle);
  }

  /** Throws `turn_running` until the last response has settled. */
  send(content: UserMessageContent): AgentResponse {
    const response = new AgentResponse(now("agent.send", this.#handle, content));
    void this.session.idle();
    return response;
  }

  close(): Promise<void> {
    return this.session.closeAsync();
  }
}

export async function createAgent(options: AgentOptions): Promise<Agent> {
  await loading();
  const args = encodeArguments([encodeAgent(options)]);
  const [session, agent] = await valueOf<[OpenedSession, Handle]>(begin("agent.create", args));
  return new Agent(agent, new AgentSession(session, args.scope, options.advanced?.signal));
}

/** One turn in a session of its own. */
export async function prompt(content: UserMessageContent, options: AgentOptions): Promise<PromptResult> {
  await loading();
  return valueOf(
    begin("agent.prompt", encodeArguments([content, encodeAgent(options)]), { signal: options.advanced?.signal }),
  );
}

function encodeAgent(options: AgentOptions): object {
  return {
    ...encodeSource(options),
    tools: options.tools?.map(encodeTool),
    advanced: options.advanced && encodeOptions(options.advanced),
  };
}
