import type { Awaitable } from "./json.js";
import type { McpHost, McpOptions } from "./mcp.js";
import {
  type ConversationMessage,
  type GenerationParams,
  type MessageInput,
  type ModelSource,
  encodeSource,
} from "./model.js";
import { type Capabilities, type Hooks, type PermissionOptions, encodeApprover, encodeHooks } from "./permission.js";
import {
  type CheckpointStore,
  type CommitMeta,
  type SessionStorage,
  type SessionStore,
  bound,
  encodeStore,
} from "./store.js";
import { type ErasedToolDefinition, type SkillDefinition, encodeTool } from "./tool.js";

export type BuiltinTool = "read" | "list" | "glob" | "grep" | "write" | "edit" | "shell";

/** Only a model is needed. Without a store, everything stays in memory. */
export interface CreateSessionOptions extends ModelSource {
  system?: string | undefined;
  /** Where relative paths start and commands run. It is no sandbox. */
  cwd?: string | undefined;
  /** The folders that file tools stay inside. By default, `cwd`. */
  roots?: string[];
  /** Without `builtin`: the four read-only tools when a folder is named, and otherwise none. */
  tools?: { builtin?: BuiltinTool[]; custom?: readonly ErasedToolDefinition[] };
  /** A host outlives the session. Servers given here close with it. */
  mcp?: McpHost | McpOptions | undefined;
  /** Each `<dir>/<name>/SKILL.md` is loaded, and nothing else is scanned. */
  skills?: { custom?: SkillDefinition[]; dirs?: string[] };
  /** Added to the few variables that commands inherit. */
  shell?: { env?: Record<string, string> };
  permission?: PermissionOptions;
  /** Without these, whatever the other options name is granted. */
  capabilities?: Capabilities;
  /** A model, by its alias, that reviews the calls which would otherwise be put to the user. */
  adjudication?: { model?: string; instructions?: string };
  hooks?: Hooks;
  /** Where the session is saved. */
  store?: SessionStore | SessionStorage | undefined;
  /** Where it is loaded from. To go on saving it, give `store` too. */
  resume?: { sessionId: string; store: SessionStore | SessionStorage } | undefined;
  /** For a new session. By default one is made up. */
  sessionId?: string | undefined;
  initialMessages?: MessageInput[];
  /** Gets the whole history after each turn. If it throws, that is a notice. */
  onHistoryCommit?: (history: ConversationMessage[], meta: CommitMeta) => Awaitable<unknown>;
  /** By default they are kept in `store`. Beyond `max`, the oldest go. */
  checkpoints?: { max?: number; dir?: string; store?: CheckpointStore };
  compaction?: { enabled?: boolean; auto?: boolean };
  /** For the whole session, and checked before each model call. */
  budget?: { maxTotalTokens?: number; onExceeded?: "stop" | "warn" };
  /** Model calls in a turn: 200 by default. */
  maxSteps?: number;
  /** Such as `low`, `medium` or `high`. */
  reasoningEffort?: string | undefined;
  thinking?: { budget?: number };
  generation?: GenerationParams;
  /** Closes the session. */
  signal?: AbortSignal | undefined;
}

/** With the low-level settings. */
export interface SessionOptions extends CreateSessionOptions {
  /** `strict` refuses a turn until each non-idempotent call that a crash cut off is reconciled. */
  recovery?: "repair" | "strict";
  /** `process` survives the death of the process but not a power cut, and never waits for the disk. */
  durability?: "disk" | "process";
  lease?: { renewMs?: number; staleMs?: number };
}

/** @internal */
export function encodeOptions(options: SessionOptions): object {
  const { tools, permission, hooks, store, resume, checkpoints } = options;
  return {
    ...encodeSource(options),
    tools: tools && { ...tools, custom: tools.custom?.map(encodeTool) },
    permission: permission && { ...permission, askUser: encodeApprover(permission.askUser) },
    hooks: hooks && encodeHooks(hooks),
    store: store && encodeStore(store),
    resume: resume && { ...resume, store: resume.store && encodeStore(resume.store) },
    checkpoints: checkpoints && { ...checkpoints, store: bound(checkpoints.store, "checkpoints") },
    signal: undefined,
  };
}
