// eslint-disable-next-line @typescript-eslint/ban-ts-comment -- without the optional peer, arguments are untyped
/** @ts-ignore */
import type { Static } from "typebox";
import type { Errand } from "./core/callbacks.js";
import { now } from "./core/calls.js";
import { isLoaded } from "./core/load.js";
import type { SessionId, ToolUseId } from "./ids.js";
import type { Awaitable, JsonValue } from "./json.js";

export interface ToolBehavior {
  /** What the permission modes go by. The default is `execute`, which asks. */
  kind: "readonly" | "write" | "execute";
  /** Whether a call that a crash cut off may be run again. The default, `non_idempotent`, never is. */
  sideEffect: "pure" | "idempotent" | "non_idempotent";
  /** Whether calls may run beside other calls that say so. */
  parallelSafe: boolean;
  /** What an urgent message does to a running call. By default it waits. */
  interruptBehavior: "cancel" | "block";
}

export interface ToolResult {
  status: "success" | "error";
  /** The only part that the model sees. */
  model: string;
  /** For people. */
  display?: string;
  /** For the application. */
  data?: JsonValue;
  error?: { type: string; message: string };
}

export interface ToolContext {
  readonly sessionId: SessionId;
  readonly id: ToolUseId;
  /** Fires when the call is stopped, times out or ends. */
  readonly signal: AbortSignal;
  /** Says what the tool is doing now. */
  progress(message: string): void;
  /** Adds to the output that people can watch. The model does not see it. */
  output(text: string): void;
}

/** A `ToolResult`, or any string or JSON value as a success. A generator yields progress, and returns one of these. */
export type ToolExecution =
  Awaitable<ToolResult | string | number | boolean | object | null | void> | AsyncGenerator<string, unknown>;

export interface ToolDefinitionInput<Schema extends object> extends Partial<ToolBehavior> {
  /** At most 64 letters, digits, `_` and `-`. */
  name: string;
  description: string;
  /** A TypeBox or JSON schema of an object. It is both shown to the model and enforced. */
  schema: Schema;
  /** 120,000 by default. */
  timeoutMs?: number;
  execute(args: Static<Schema>, context: ToolContext): ToolExecution;
}

export type ToolDefinition<Schema extends object> = Readonly<ToolDefinitionInput<Schema>>;

/** For lists of tools with different arguments. */
export interface ErasedToolDefinition extends Omit<ToolDefinitionInput<object>, "execute"> {
  execute(args: never, context: ToolContext): ToolExecution;
}

export interface SkillDefinition {
  /** In kebab-case. */
  name: string;
  description: string;
  whenToUse?: string;
  instructions: string;
}

/** Refuses a bad name, and a schema with a keyword that cannot be enforced. */
export function defineTool<const Schema extends object>(
  definition: ToolDefinitionInput<Schema>,
): ToolDefinition<Schema> {
  if (isLoaded()) now("checkTool", encodeTool(definition));
  return definition;
}

export function defineSkill(definition: SkillDefinition): SkillDefinition {
  return isLoaded() ? now("checkSkill", definition) : definition;
}

/** @internal */
export function encodeTool(tool: ErasedToolDefinition): object {
  async function execute(this: Errand, args: never, call: Pick<ToolContext, "sessionId" | "id">): Promise<object> {
    const context = contextOf(this, call);
    const execution = tool.execute(args, context);
    const value = await (isGenerator(execution) ? drain(execution, this) : execution);
    return isResult(value) ? { result: value } : { value };
  }
  return { ...tool, execute: typeof tool.execute === "function" ? execute : undefined };
}

function contextOf(errand: Errand, call: Pick<ToolContext, "sessionId" | "id">): ToolContext {
  return {
    ...call,
    get signal() {
      return errand.signal;
    },
    progress: (progress) => void errand.emit({ progress }),
    output: (output) => void errand.emit({ output }),
  };
}

async function drain(generator: AsyncGenerator<string, unknown>, errand: Errand): Promise<unknown> {
  for (;;) {
    const step = await generator.next();
    if (step.done) return step.value;
    if (!errand.emit({ progress: step.value })) return generator.return(undefined);
  }
}

function isGenerator(execution: unknown): execution is AsyncGenerator<string, unknown> {
  return Object.prototype.toString.call(execution) === "[object AsyncGenerator]";
}

/** Data that merely has a `status` and a `model`, such as a car's record, is not mistaken for one. */
function isResult(value: unknown): value is ToolResult {
  const { status, model, ...others } = Object(value) as Record<string, unknown>;
  const hasOnlyItsFields = Object.keys(others).every((key) => ["display", "data", "error"].includes(key));
  return (status === "success" || status === "error") && typeof model === "string" && hasOnlyItsFields;
}
