import type {
  GroupedToolExecutionEvents,
  RuntimeToolCatalogSummary,
  SessionRuntimeToolCatalog,
  TavernRespondToolPayload,
  TavernRespondToolPhase,
} from "../../generated/api.js";
import { wasm } from "../wasm.js";
import { packRows, packTexts, pickGroups } from "./packed.js";
import { remembered } from "./remembered.js";

/** In the order in which wasm gives them. */
const COUNTS = [
  "totalTools",
  "availableTools",
  "unavailableTools",
  "conflictTools",
  "safeTools",
  "confirmOnReplayTools",
  "neverAutoReplayTools",
  "uncertainTools",
  "replayWarnings",
  "conflictRecords",
] as const;

const isTerminal = remembered((phase) => wasm().isTerminalPhase(phase));

/** True for every phase but `start`. A turn also stops at a call that awaits confirmation. */
export function isTerminalToolPhase(phase: TavernRespondToolPhase): boolean {
  return isTerminal(phase);
}

/** One group for each call, in order of first appearance. */
export function groupToolEventsByExecution(events: readonly TavernRespondToolPayload[]): GroupedToolExecutionEvents[] {
  const groups = wasm().groupByKey(...packTexts(events.map((event) => event.executionId)));
  return pickGroups(events, groups).map((own) => {
    const [first] = own;
    const latest = own.at(-1) ?? first;
    const last = <Key extends keyof typeof first>(key: Key): (typeof first)[Key] | undefined =>
      own.findLast((event) => event[key] != null)?.[key];
    return {
      executionId: first.executionId,
      toolName: first.toolName,
      providerId: first.providerId,
      events: own,
      phases: own.map((event) => event.phase),
      latest,
      isTerminal: isTerminal(latest.phase),
      replaySafety: latest.replaySafety,
      providerType: last("providerType"),
      sideEffectLevel: last("sideEffectLevel"),
      message: last("message"),
      durationMs: last("durationMs"),
    };
  });
}

/** Counts a session's tools by availability and by replay safety. */
export function summarizeRuntimeToolCatalog({
  tools,
  conflicts,
}: SessionRuntimeToolCatalog): RuntimeToolCatalogSummary {
  const rows = packRows(tools, (tool) => [tool.availability, tool.replaySafety]);
  const counts = wasm().summarizeTools(...rows, conflicts.length);
  return Object.fromEntries(COUNTS.map((name, at) => [name, counts[at]])) as RuntimeToolCatalogSummary;
}
