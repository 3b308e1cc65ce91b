// Lists in the forms that cross into wasm cheaply. `wasm/src/helpers/packed.rs` is the other side.

/** Anything but a string crosses as the empty one, so that a malformed record cannot break the module. */
export function text(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function optionalText(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

/** One long string is copied far faster than many short ones. The comma keeps two half pairs from fusing. */
export function packTexts(values: readonly unknown[]): [joined: string, lengths: Uint32Array] {
  const texts = values.map(text);
  return [texts.join(","), new Uint32Array(texts.map((each) => each.length))];
}

/** Several texts of each item, row by row. */
export function packRows<T>(items: readonly T[], row: (item: T) => unknown[]): [joined: string, lengths: Uint32Array] {
  const values: unknown[] = [];
  for (const item of items) values.push(...row(item));
  return packTexts(values);
}

export function packNumbers<T>(items: readonly T[], read: (item: T) => number): Float64Array {
  return new Float64Array(items.map(read));
}

/** A verdict's first word, and what follows its space. */
export function firstWord(verdict: string): [word: string, rest: string] {
  const space = verdict.indexOf(" ");
  return [verdict.slice(0, space), verdict.slice(space + 1)];
}

/** The items at these positions. */
export function pick<T>(items: readonly T[], positions: Uint32Array): T[] {
  const picked: T[] = [];
  for (const position of positions) picked.push(items[position] as T);
  return picked;
}

/** Reads groups that are each a length and then as many members. No group is empty. */
export function unpackGroups<T>(packed: Uint32Array, read: (member: number) => T): [T, ...T[]][] {
  const groups: [T, ...T[]][] = [];
  for (let at = 0; at < packed.length;) {
    const length = packed[at++] as number;
    const group: T[] = [];
    while (group.length < length) group.push(read(packed[at++] as number));
    groups.push(group as [T, ...T[]]);
  }
  return groups;
}

export function pickGroups<T>(items: readonly T[], packed: Uint32Array): [T, ...T[]][] {
  return unpackGroups(packed, (position) => items[position] as T);
}
