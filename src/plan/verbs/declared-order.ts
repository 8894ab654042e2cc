// In a table, an ordered dictionary sorts and compares in the order of its categories. Arrow's functions go by the values.

import { type Call, callTerm, type Over, type Term, withArguments } from "../term.js";
import { typeOf } from "../traits.js";
import { called, constant } from "./terms.js";

export function hasDeclaredOrder(term: Term): boolean {
  const type = typeOf(term);
  return type.id === "dictionary" && type.ordered;
}

/** What to sort by in place of a resolved term. */
export const sortKeyOf = (term: Term): Term => (hasDeclaredOrder(term) ? called("category_place", [term]) : term);

const COMPARISONS = new Set(["less", "less_equal", "greater", "greater_equal"]);
const RANKS = new Set([
  ...["rank", "rank_of_values", "rank_quantile", "rank_normal"],
  ...["row_number", "dense_rank", "percent_rank", "cume_dist"],
]);

/** The call over its resolved arguments' declared order, where they have one. Its constants still need their types. */
export function inDeclaredOrder(call: Call): Call {
  const { args, options } = call;
  const name = call.name.replace(/^hash_/, "");
  if (RANKS.has(name)) return withArguments(call, args.map(sortKeyOf));
  if ((name === "min" || name === "max") && hasDeclaredOrder(args[0]))
    return callTerm(`category_${name}`, args, options);
  const side = COMPARISONS.has(name) ? args.findIndex(hasDeclaredOrder) : -1;
  if (side < 0) return call;
  const gap = called("category_gap", [args[side], args[1 - side]]);
  return withArguments(call, side === 0 ? [gap, constant(0)] : [constant(0), gap]);
}

/** The same for a window's `orderBy`. */
export function orderedAsDeclared(over: Over): Over {
  const first = over.args.length - over.directions.length;
  return withArguments(
    over,
    over.args.map((arg, i) => (i >= first ? sortKeyOf(arg) : arg)),
  );
}
