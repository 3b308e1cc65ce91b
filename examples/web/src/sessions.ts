import type { ChatMessage, SessionRecord } from "tavern-kit";

import { client } from "./client";
import { thumbnail } from "./thumbnail";

export function characterName(session: SessionRecord): string {
  return session.characterBinding?.snapshotSummary?.name ?? session.title ?? "Narrator";
}

/** A server keeps a greeting as its card has it, with macros for the names. */
export function textOf({ content, floorNo, role }: ChatMessage, session: SessionRecord): string {
  if (floorNo > 0 || role === "user") return content;
  const user = session.userBinding?.snapshotSummary?.name ?? "User";
  return content.replace(/{{(user|char)}}|<(user|char|bot)>/gi, (macro) =>
    /user/i.test(macro) ? user : characterName(session),
  );
}

export async function listSessions(): Promise<SessionRecord[]> {
  const sessions = [];
  for await (const page of client.sessions.list.pages({ status: "active", sortBy: "updated_at", limit: 100 })) {
    sessions.push(...page);
  }
  return sessions;
}

/** Opens a session with the character in a card file, PNG or JSON. */
export async function startFromCard(file: Blob): Promise<SessionRecord> {
  const { readCard } = await import("tavern-kit/files");
  const { payload } = readCard(await file.arrayBuffer());
  const { characterId } = await client.imports.character({ payload, createSession: false });
  // A server keeps no pictures, so a thumbnail travels in the session's metadata. A JSON card has none.
  const portrait = await thumbnail(file).catch(() => undefined);
  return client.sessions.create({ characterId, metadata: { portrait } });
}

/** Opens another session with the same character. */
export function startAnother(session: SessionRecord): Promise<SessionRecord> {
  const characterId = session.characterBinding?.characterId ?? undefined;
  return client.sessions.create({ characterId, metadata: { portrait: portraitOf(session) } });
}

export function portraitOf(session: SessionRecord): string | undefined {
  const { portrait } = (session.metadata ?? {}) as { portrait?: unknown };
  return typeof portrait === "string" && portrait.startsWith("data:image/") ? portrait : undefined;
}
