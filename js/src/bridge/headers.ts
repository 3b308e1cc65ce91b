import type { HeaderValues } from "../calls.js";

export type HeaderPairs = [name: string, value: string][];

export function headerPairs(headers: HeaderValues | null | undefined): HeaderPairs {
  if (!headers) return [];
  const pairs: [string, unknown][] = Symbol.iterator in headers ? [...headers] : Object.entries(headers);
  return pairs
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([name, value]) => [name, String(value)]);
}

/** `Headers` holds bytes, so text outside ASCII goes in as its UTF-8, as `fetch` gives it. */
export function toHeaders(pairs: HeaderPairs): Headers {
  const asBytes = (text: string): string => String.fromCharCode(...new TextEncoder().encode(text));
  return new Headers(pairs.map<[string, string]>(([name, value]) => [name, value.replace(/[^\t -~]+/g, asBytes)]));
}
