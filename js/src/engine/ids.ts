// Each kind of id is a type of its own, so that one cannot be passed for another. The function of the same name makes
// one from text that you have stored. The engine checks it when it is used.

declare const brand: unique symbol;
type Branded<Kind extends string, Raw = string> = Raw & { readonly [brand]: Kind };

export type SessionId = Branded<"SessionId">;
export const SessionId = (raw: string): SessionId => raw as SessionId;

export type MessageId = Branded<"MessageId">;
export const MessageId = (raw: string): MessageId => raw as MessageId;

export type ToolUseId = Branded<"ToolUseId">;
export const ToolUseId = (raw: string): ToolUseId => raw as ToolUseId;

export type ToolAttemptId = Branded<"ToolAttemptId">;
export const ToolAttemptId = (raw: string): ToolAttemptId => raw as ToolAttemptId;

export type CommandId = Branded<"CommandId">;
export const CommandId = (raw: string): CommandId => raw as CommandId;

export type EventId = Branded<"EventId">;
export const EventId = (raw: string): EventId => raw as EventId;

export type RequestId = Branded<"RequestId">;
export const RequestId = (raw: string): RequestId => raw as RequestId;

export type InputId = Branded<"InputId">;
export const InputId = (raw: string): InputId => raw as InputId;

export type PermissionRequestId = Branded<"PermissionRequestId">;
export const PermissionRequestId = (raw: string): PermissionRequestId => raw as PermissionRequestId;

export type WorkerId = Branded<"WorkerId">;
export const WorkerId = (raw: string): WorkerId => raw as WorkerId;

export type ExecutionLeaseId = Branded<"ExecutionLeaseId">;
export const ExecutionLeaseId = (raw: string): ExecutionLeaseId => raw as ExecutionLeaseId;

export type ExecutionId = Branded<"ExecutionId">;
export const ExecutionId = (raw: string): ExecutionId => raw as ExecutionId;

export type ExecutionCheckpointId = Branded<"ExecutionCheckpointId">;
export const ExecutionCheckpointId = (raw: string): ExecutionCheckpointId => raw as ExecutionCheckpointId;

export type EventSequence = Branded<"EventSequence", number>;
export const EventSequence = (raw: number): EventSequence => raw as EventSequence;
