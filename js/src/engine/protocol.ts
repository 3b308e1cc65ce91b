// The remote protocol, as it is on the wire.
import { now } from "./core/calls.js";
import type { AgentErrorInfo } from "./errors.js";
import type { SessionStreamEvent } from "./events.js";
import type { CommandId, EventId, InputId, PermissionRequestId, RequestId, SessionId, ToolUseId } from "./ids.js";
import type { JsonObject, JsonValue } from "./json.js";
import type { ConversationMessage, UserMessageContent } from "./model.js";

export type Scope =
  | "session:create"
  | "session:read"
  | "session:write"
  | "permission:resolve"
  | "session:admin"
  | "model:call"
  | "token:mint";

export interface RemoteSession {
  sessionId: SessionId;
  name: string | null;
  model: string | null;
  /** `completed` is closed. `failed` means that no worker could run it, and its input is kept. */
  state: "idle" | "queued" | "running" | "waiting_approval" | "suspended" | "completed" | "failed";
  /** The turn that is running. */
  requestId: RequestId | null;
  createdAt: number;
}

export interface ApprovalRequest {
  permissionRequestId: PermissionRequestId;
  id: ToolUseId;
  name: string;
  args: JsonObject;
}

export interface SessionSnapshot {
  session: RemoteSession;
  /** Those of the turns that have ended, and what users have said since. */
  messages: ConversationMessage[];
  /** The events after it tell the rest. */
  cursor: number;
  pendingApprovals: ApprovalRequest[];
}

export interface RemoteSessionList {
  items: RemoteSession[];
  nextCursor: SessionId | null;
}

export interface PermissionAnswer {
  permissionRequestId: PermissionRequestId;
  approved: boolean;
  reason?: string;
  /** `session` also approves this subject's later calls of the tool, with the same path or command if it has one. */
  scope?: "once" | "session";
}

export interface InputOptions {
  priority?: "now" | "next" | "later";
  expectedRequestId?: RequestId;
}

interface OfSession {
  sessionId: string;
}

/** Each command's data, and its result. */
export interface AgentCommands {
  initialize: [Record<string, never>, { protocolVersion: 1; tenantId: string; subject: string; scopes: Scope[] }];
  "session.create": [{ name?: string; model?: string }, RemoteSession];
  "session.read": [OfSession, SessionSnapshot];
  "session.list": [{ cursor?: string | null; limit?: number }, RemoteSessionList];
  "session.resume": [OfSession, RemoteSession];
  "session.fork": [OfSession, RemoteSession];
  "session.close": [OfSession, RemoteSession];
  "input.submit": [OfSession & InputOptions & { input: UserMessageContent }, { inputId: InputId }];
  "request.abort": [OfSession & { requestId?: RequestId | undefined }, RemoteSession];
  "permission.resolve": [OfSession & PermissionAnswer, RemoteSession];
}

export type AgentCommand = {
  [Type in keyof AgentCommands]: { protocolVersion: 1; commandId: CommandId; type: Type; data: AgentCommands[Type][0] };
}[keyof AgentCommands];

export type AgentCommandResult = { protocolVersion: 1; commandId?: CommandId } & (
  { ok: true; data: JsonValue } | { ok: false; error: AgentErrorInfo }
);

export type AgentServerEvent = {
  protocolVersion: 1;
  eventId: EventId;
  /** From 1, without gaps, whichever server and worker a session has had. */
  sequence: number;
  sessionId: SessionId;
  requestId?: RequestId;
  occurredAt: number;
} & (
  | { type: "session.stream"; data: SessionStreamEvent }
  | { type: "permission.requested"; data: ApprovalRequest }
  | { type: "session.closed"; data: object }
);

/** It refuses a field that it does not know. */
export function parseAgentCommand(value: unknown): AgentCommand {
  return now("remote.parseCommand", value);
}

export function parseAgentServerEvent(value: unknown): AgentServerEvent {
  return now("remote.parseEvent", value);
}
