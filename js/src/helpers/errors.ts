import type { UiStateError } from "../../generated/api.js";
import { isTavernError } from "../errors.js";
import { wasm } from "../wasm.js";
import { optionalText, text } from "./packed.js";

/** Sorts anything thrown into the few kinds that a screen tells apart. A known code decides, and otherwise the status. */
export function mapApiErrorToUiState(error: unknown): UiStateError {
  const { name, message, code, status } = Object(error) as Record<string, unknown>;
  // By name, so that an error from another copy of the package or from a worker counts too.
  if (name === "TavernApiError" && typeof status === "number")
    return describe("api", message, optionalText(code), status);
  if (isTavernError(error)) return describe(text(error.kind), message);
  if (error instanceof TypeError) return describe("network", message);
  return describe("unknown", error instanceof Error ? message : "Unknown error");
}

function describe(kind: string, message: unknown, code?: string, status?: number): UiStateError {
  return JSON.parse(wasm().describeError(kind, text(message), code, status)) as UiStateError;
}
