import type { ApiUsage, NormalizedUsage } from "../../generated/api.js";
import { wasm } from "../wasm.js";

const SPELLINGS = [
  ["completionTokens", "completion_tokens"],
  ["inputTokens", "input_tokens"],
  ["outputTokens", "output_tokens"],
  ["promptTokens", "prompt_tokens"],
  ["totalTokens", "total_tokens"],
] as const;

/** Token counts in camelCase or snake_case. */
export type UsageLike = { [Name in (typeof SPELLINGS)[number][number]]?: number | null | undefined };

/** Reads the counts from any value, in camelCase or else snake_case, and leaves out what is not a number. */
export function toApiUsage(value: unknown): ApiUsage {
  const usage: ApiUsage = {};
  if (typeof value !== "object" || value === null || Array.isArray(value)) return usage;
  for (const [camel, snake] of SPELLINGS) {
    const count = (value as UsageLike)[camel] ?? (value as UsageLike)[snake];
    if (typeof count === "number") usage[camel] = count;
  }
  return usage;
}

/** Fills in the input, output and total counts from those that are there. */
export function resolveUsage(given: UsageLike | null | undefined): NormalizedUsage {
  const usage = toApiUsage(given);
  const { promptTokens, completionTokens } = usage;
  const counts = wasm().countTokens(
    promptTokens,
    completionTokens,
    usage.inputTokens,
    usage.outputTokens,
    usage.totalTokens,
  );
  const [inputTokens = 0, outputTokens = 0, totalTokens = 0] = counts;
  return { completionTokens, inputTokens, outputTokens, promptTokens, totalTokens, usage };
}

/** The tokens sent to the model, by either name. */
export function resolveInputTokens(usage: unknown): number {
  return resolveUsage(usage as UsageLike).inputTokens;
}

/** The tokens that the model wrote, by either name. */
export function resolveOutputTokens(usage: unknown): number {
  return resolveUsage(usage as UsageLike).outputTokens;
}

/** The total as it was given, or else the sum. */
export function resolveTotalTokens(usage: unknown): number {
  return resolveUsage(usage as UsageLike).totalTokens;
}
