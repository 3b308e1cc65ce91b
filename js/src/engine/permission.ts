// What decides whether a call runs: capabilities, rules, hooks and people.
import type { Errand } from "./core/callbacks.js";
import type { PermissionRequestId, SessionId, ToolUseId } from "./ids.js";
import type { Awaitable, JsonObject } from "./json.js";
import type { ToolBehavior, ToolResult } from "./tool.js";

/** What a session may be given. The first five are on by default. */
export type Capabilities = Partial<
  Record<"read" | "glob" | "grep" | "list" | "customTools" | "write" | "edit" | "shell" | "skills" | "mcp", boolean>
>;

/** What is approved is exactly what runs. */
export interface ToolCallRequest {
  permissionRequestId: PermissionRequestId;
  id: ToolUseId;
  name: string;
  args: JsonObject;
  behavior: ToolBehavior;
  /** What a file tool would touch, with links resolved. */
  paths: string[];
  /** Such as `Shell(git status)`. */
  signature: string;
}

/** With `args`, the call runs with those instead, unless a rule denies them. */
export type Approval = "allow" | "deny" | { approved: boolean; reason?: string | undefined; args?: JsonObject };

/** The signal fires when the answer is no longer wanted. An exception, or any unclear answer, denies the call. */
export type Approver = (call: ToolCallRequest, signal: AbortSignal) => Awaitable<Approval>;

export type PermissionMode = "default" | "acceptEdits" | "plan" | "dontAsk" | "bypassPermissions";

export interface PermissionOptions {
  mode?: PermissionMode;
  /** Such as `Write`, `mcp__wiki__*` or `Shell(git *)`. Deny beats ask, and ask beats allow. */
  rules?: { allow?: string[]; ask?: string[]; deny?: string[] };
  /** Without it, a call that must be asked about is denied. */
  askUser?: Approver | undefined;
}

interface CallInput {
  id: ToolUseId;
  name: string;
  args: JsonObject;
}

interface HookInputs {
  SessionStart: { resumed: boolean };
  UserPromptSubmit: { prompt: string };
  PreToolUse: CallInput;
  PermissionRequest: CallInput;
  PostToolUse: CallInput & { result: ToolResult };
  PostToolUseFailure: CallInput & { result: ToolResult };
  PreCompact: unknown;
  SessionEnd: unknown;
}

export interface HookOutput {
  /** Refuses the prompt, call or compaction for this reason. After a call, it withholds the result. */
  block?: string;
  /** Approves the call in the user's place. Only `PermissionRequest` can. */
  allow?: boolean;
  /** Other arguments, before a call. */
  args?: JsonObject;
  /** Another prompt, for `UserPromptSubmit`. */
  prompt?: string;
  /** Other text for the model, after a call. */
  model?: string;
  /** More for the model to know, at the start, with a prompt or after a call. */
  context?: string;
}

/** A hook that throws blocks, since it may be a guard. */
export type Hook<Event extends keyof HookInputs> = (
  input: { event: Event; sessionId: SessionId } & HookInputs[Event],
) => Awaitable<HookOutput | void>;
export type Hooks = { [Event in keyof HookInputs]?: Hook<Event> | Hook<Event>[] };

/** @internal */
export function encodeApprover(ask: Approver | undefined): unknown {
  if (typeof ask !== "function") return ask;
  return function (this: Errand, call: ToolCallRequest) {
    return ask(call, this.signal);
  };
}

/** @internal */
export function encodeHooks(hooks: Hooks): object {
  return Object.fromEntries(Object.entries(hooks).map(([event, given]) => [event, [given ?? []].flat()]));
}
