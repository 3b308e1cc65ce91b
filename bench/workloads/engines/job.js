// What each library is given: one prompt and one tool. It gives back every delta of the turn.
export const PROMPT = "Add them up.";
export const ADD = { name: "add", description: "Adds one" };
export const SCHEMA = {
  type: "object",
  properties: { n: { type: "number" } },
  required: ["n"],
  additionalProperties: false,
};

export function tally() {
  const seen = { deltas: 0, text: "", sum: 0 };
  return {
    seen,
    hear(text) {
      seen.deltas++;
      seen.text += text;
    },
    execute: ({ n }) => String((seen.sum += n + 1)),
  };
}
