import { type FileContent, bytesOf, call } from "./wasm.js";

/** A SillyTavern chat file: JSON Lines, with a header and then one message a line. */
export interface ChatLog {
  userName: string | null;
  /** In a group chat, the first character to speak. */
  characterName: string | null;
  /** The first line as it came. Older group chats have none. */
  header: Record<string, unknown> | null;
  /** In the file's order, whatever their dates. */
  messages: LoggedMessage[];
  /** Lines that gave no message. */
  skipped: LineNote[];
  /** Doubts about lines that did give a message. */
  warnings: LineNote[];
}

export interface LoggedMessage {
  /** Who speaks, which in a group chat differs from line to line. */
  name: string;
  isUser: boolean;
  /** Hidden from the model. */
  isSystem: boolean;
  /** The message's swipes. One that was read has at least one version. */
  versions: string[];
  /** The index of the version that is shown. */
  active: number;
  /** Unix milliseconds. */
  sentAt: number | null;
  /** The line as it came. Writing changes in it only what the fields above have changed. */
  source: Record<string, unknown>;
}

export interface LineNote {
  /** From 1, with blank lines counted, as an editor shows it. */
  line: number;
  message: string;
}

export interface ChatLogToWrite {
  header?: ChatLog["header"];
  messages: readonly (Pick<LoggedMessage, "name" | "isUser" | "versions"> & Partial<LoggedMessage>)[];
}

/** Keeps every good line. It fails only for a file that is past a limit or has no good line at all. */
export function readChatLog(file: FileContent): ChatLog {
  return JSON.parse(call((wasm) => wasm.readChatLog(bytesOf(file, wasm.maxChatBytes())))) as ChatLog;
}

/** An empty chat with a header. */
export function createChatLog(userName: string, characterName: string, createdAt = Date.now()): ChatLog {
  return JSON.parse(call((wasm) => wasm.createChatLog(userName, characterName, createdAt))) as ChatLog;
}

/** The chat as JSON Lines. Skipped lines are not written. */
export function writeChatLog({ header, messages }: ChatLogToWrite): string {
  return call((wasm) => wasm.writeChatLog(JSON.stringify({ header, messages })));
}
