import type { ProjectEventRecord } from "../../generated/api.js";
import { wasm } from "../wasm.js";
import { packNumbers, packTexts, pick } from "./packed.js";

/** The `sequence` of the last event seen, from which a listing or a stream resumes. */
export type ProjectEventCursor = number;

/** A kind of value, or the words that are allowed. */
type Expected = "text" | "textOrNull" | "positiveInteger" | "finiteNumber" | "anything" | string[];

let fields: [name: string, expected: Expected][] | undefined;

/** Whether the value is a whole event in camelCase, with a known visibility and source. */
export function isProjectEvent(value: unknown): value is ProjectEventRecord {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return false;
  fields ??= JSON.parse(wasm().projectEventFields()) as [string, Expected][];
  return fields.every(([name, expected]) => fits(value as Record<string, unknown>, name, expected));
}

/** The event's `sequence`, or null for what is not an event. */
export function getProjectEventCursor(event: unknown): ProjectEventCursor | null {
  return isProjectEvent(event) ? event.sequence : null;
}

/** The cursor after this event. It never goes back. `previous` may be the text that it was stored as. */
export function applyProjectEventCursor(
  previous: ProjectEventCursor | string | null | undefined,
  event: unknown,
): ProjectEventCursor | null {
  const number = typeof previous === "string" && previous.trim() ? Number(previous) : previous;
  const cursor = Number.isInteger(number) ? (number as number) : null;
  return wasm().advanceCursor(cursor, getProjectEventCursor(event)) ?? null;
}

/** The first event for each pair of project and sequence, in the order given. What is not an event is dropped. */
export function dedupeProjectEvents(values: readonly unknown[]): ProjectEventRecord[] {
  const events = values.filter(isProjectEvent);
  const projects = packTexts(events.map((event) => event.projectId));
  const sequences = packNumbers(events, (event) => event.sequence);
  return pick(events, wasm().firstAppearances(...projects, sequences));
}

function fits(record: Record<string, unknown>, name: string, expected: Expected): boolean {
  const value = record[name];
  switch (expected) {
    case "text":
      return typeof value === "string";
    case "textOrNull":
      return typeof value === "string" || value === null;
    case "positiveInteger":
      return Number.isInteger(value) && (value as number) > 0;
    case "finiteNumber":
      return Number.isFinite(value);
    case "anything":
      return name in record;
    default:
      return expected.includes(value as string);
  }
}
