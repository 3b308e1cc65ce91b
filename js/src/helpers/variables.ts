import type {
  FlattenedPageStagedVariableWrite,
  GroupedVariablePromotionTrace,
  PageStagedVariableWriteRecord,
  ResolvedVariableRecord,
  VariableInspectorLayerValue,
  VariableInspectorRow,
  VariableLayerSnapshot,
  VariableLayers,
  VariablePromotionTraceRecord,
} from "../../generated/api.js";
import { wasm } from "../wasm.js";
import { packNumbers, packRows, pick, pickGroups, unpackGroups } from "./packed.js";

export type VariableSnapshotLike =
  { resolved: ResolvedVariableRecord[]; layers?: VariableLayers | undefined } | null | undefined;
export type PageStagedVariableWriteLike = { items: PageStagedVariableWriteRecord[] } | null | undefined;
export type VariablePromotionTraceLike = { items: VariablePromotionTraceRecord[] } | null | undefined;

type Packed = [joined: string, lengths: Uint32Array, times: Float64Array];

/** `[Array(N)]` for a list, and compact JSON for a string or an object. Nothing is shortened. */
export function formatVariablePreview(value: unknown): string {
  if (value === undefined) return "";
  if (Array.isArray(value)) return `[Array(${value.length})]`;
  // eslint-disable-next-line @typescript-eslint/no-base-to-string -- no object is left here
  if (typeof value !== "string" && typeof value !== "object") return String(value);
  try {
    return JSON.stringify(value) ?? "[Object]";
  } catch {
    return "[Object]";
  }
}

/** One row for each resolved variable, in the order given. */
export function flattenVariableSnapshot(snapshot: VariableSnapshotLike): VariableInspectorRow[] {
  if (!snapshot) return [];
  const { resolved, layers: all } = snapshot;
  const values = resolved.concat(...[all?.page, all?.floor, all?.branch, all?.chat, all?.global].map(valuesOfLayer));
  const layersOfRows = unpackGroups(wasm().layersOfRows(...packScoped(values), resolved.length), (layer) =>
    layerValue(values[layer >> 1] as ResolvedVariableRecord, (layer & 1) === 1),
  );
  return resolved.map(({ key, value, updatedAt, sourceScope, sourceScopeId, sourceScopeRef }, row) => {
    const layers = layersOfRows[row] ?? [];
    const preview = formatVariablePreview(value);
    return { key, value, preview, updatedAt, sourceScope, sourceScopeId, sourceScopeRef, layers };
  });
}

/** A new list of the same rows: by key as people read it, then the narrowest scope, then the newest. */
export function sortVariableInspectorRows(rows: readonly VariableInspectorRow[]): VariableInspectorRow[] {
  return pick(rows, wasm().orderVariableRows(...packScoped(rows)));
}

/** A page's staged writes with their previews, the newest first. */
export function flattenPageStagedVariableWrites(
  snapshot: PageStagedVariableWriteLike,
): FlattenedPageStagedVariableWrite[] {
  const writes = snapshot?.items ?? [];
  return pick(writes, wasm().orderStagedWrites(...packChanges(writes))).map((write) => ({
    id: write.id,
    key: write.key,
    op: write.op,
    value: write.value,
    preview: formatVariablePreview(write.value),
    intent: write.intent,
    reason: write.reason,
    source: write.source,
    evidence: write.evidence,
    status: write.status,
    decisionReason: write.decisionReason,
    createdAt: write.createdAt,
    resolvedAt: write.resolvedAt,
  }));
}

/** A page's promotions by key, with the key that changed last first. */
export function groupVariablePromotionTrace(snapshot: VariablePromotionTraceLike): GroupedVariablePromotionTrace[] {
  const promotions = snapshot?.items ?? [];
  return pickGroups(promotions, wasm().groupPromotions(...packChanges(promotions))).map((items) => ({
    key: items[0].key,
    latestCreatedAt: wasm().latestTime(items[0].createdAt),
    items,
  }));
}

/** A layer's variables, each as it would be resolved if that layer won. */
function valuesOfLayer(layer: VariableLayerSnapshot | undefined): ResolvedVariableRecord[] {
  if (!layer) return [];
  const { scope: sourceScope, scopeId: sourceScopeId, scopeRef: sourceScopeRef } = layer;
  return layer.items.map(({ key, value, updatedAt }) => ({
    key,
    value,
    sourceScope,
    sourceScopeId,
    sourceScopeRef,
    updatedAt,
  }));
}

function layerValue(variable: ResolvedVariableRecord, isWinning: boolean): VariableInspectorLayerValue {
  const { sourceScope: scope, sourceScopeId: scopeId, sourceScopeRef: scopeRef, value, updatedAt } = variable;
  return { scope, scopeId, scopeRef, value, preview: formatVariablePreview(value), updatedAt, isWinning };
}

function packScoped(values: readonly ResolvedVariableRecord[]): Packed {
  const texts = packRows(values, (value) => [value.key, value.sourceScope, value.sourceScopeId]);
  return [...texts, packNumbers(values, (value) => value.updatedAt)];
}

function packChanges(changes: readonly { key: string; id: string; createdAt: number }[]): Packed {
  return [
    ...packRows(changes, (change) => [change.key, change.id]),
    packNumbers(changes, (change) => change.createdAt),
  ];
}
