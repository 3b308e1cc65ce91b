import type { UiErrorKind, UiStateError } from "../../generated/api.js";
import { isTavernError } from "../errors.js";
import { wasm } from "../wasm.js";
import { firstWord, optionalText, text } from "./packed.js";

/** Sorts anything thrown into the few kinds that a screen tells apart. A known code decides, and otherwise the status. */
export function mapApiErrorToUiState(error: unknown): UiStateError {
  const { name, message, code, status } = Object(error) as Record<string, unknown>;
  // By name, so that an error from another copy of the package counts too.
  if (name === "TavernApiError" && typeof status === "number") {
    return describe("api", message, { code: optionalText(code), status });
  }
  if (isTavernError(error)) return describe(text(error.kind), message);
  if (error instanceof TypeError) return describe("network", message);
  return describe("unknown", error instanceof Error ? message : "Unknown error");
}

function describe(failure: string, given: unknown, answer?: Pick<UiStateError, "code" | "status">): UiStateError {
  const [kind, rest] = firstWord(wasm().describeError(failure, text(given), answer?.code, answer?.status));
  const [retry, message] = firstWord(rest);
  return { kind: kind as UiErrorKind, message, retryable: retry === "retryable", ...answer };
}
