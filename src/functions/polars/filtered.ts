import { type Declaration, rowFunction } from "../declaration.js";

/** `filter` in an expression has this form while its types are checked. src/plan/verbs/filter-within.ts then removes it. */
export const filtered: Declaration = rowFunction({
  name: "filtered",
  doc: "The values, of which an aggregate is to see only those where the condition is true.",
  args: ["values", "condition"],
  signatures: [["any", "bool"]],
  build: ([value]) => value,
});
