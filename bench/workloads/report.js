export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const printRow = (...cells) => console.log(`| ${cells.join(" | ")} |`);

export function printHead(...titles) {
  console.log();
  printRow(...titles);
  printRow(...titles.map(() => "---"));
}
