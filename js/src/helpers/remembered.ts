import { text } from "./packed.js";

const MOST_WORDS = 64;

/** A rule over a handful of words, such as roles or phases, which wasm is asked about once for each word. */
export function remembered<T extends object | string | boolean | null>(
  rule: (word: string) => T,
): (word: unknown) => T {
  const verdicts = new Map<unknown, T>();
  return (word) => {
    let verdict = verdicts.get(word);
    if (verdict === undefined) {
      if (verdicts.size === MOST_WORDS) verdicts.clear();
      verdicts.set(word, (verdict = rule(text(word))));
    }
    return verdict;
  };
}
