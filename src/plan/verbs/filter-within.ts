// `filter` inside an aggregate, as in `col("x").filter(condition).sum()`. The rows that it drops become nulls, which the
// aggregate skips, so it costs no pass of its own and works in batches and in groups alike.

import { types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { declarationOf } from "../../functions/index.js";
import { camelCase } from "../../functions/options.js";
import { type Call, callTerm, partsOf, rewriter, type Term, withArguments } from "../term.js";
import { called, constant } from "./terms.js";

const isFiltered = (term: Term): term is Call & { readonly name: "filtered" } =>
  term.kind === "call" && term.name === "filtered";

/** The form that a call of Arrow's `filter` has until its aggregate is resolved. */
export function asFiltered(call: Call): Call {
  return call.options.nullSelectionBehavior === "drop" ? callTerm("filtered", call.args) : call;
}

const nullUnless = (condition: Term, value: Term): Term => called("if_else", [condition, value, constant(null)]);

/** These keep nulls or count rows, so a null cannot stand for a row that was dropped. */
const SEE_NULLS = new Set(["list", "pivot_wider", "index"]);

/** The aggregate over only the rows that the filters in its arguments keep. Its constants still need their types. */
export function withoutFilters(aggregate: Call): Term {
  const conditions: Term[] = [];
  const masked: (term: Term) => Term = rewriter((term) => {
    if (term.kind !== "call" || declarationOf(term.name).kind !== "row") return term;
    if (!isFiltered(term)) return undefined;
    const [value, condition] = term.args.map(masked);
    conditions.push(condition);
    // The functions above it then see no value that the filter drops, and cannot fail on one.
    return nullUnless(condition, value);
  });
  const args = aggregate.args.map(masked);
  if (conditions.length === 0) return aggregate;
  const isKept = conditions.reduce((all, condition) => called("and_kleene", [all, condition]));
  const isDirect = (i: number): boolean => conditions.length === 1 && isFiltered(aggregate.args[i]);
  const kept = args.map((arg, i) => (isDirect(i) ? arg : nullUnless(isKept, arg)));

  const name = aggregate.name.replace(/^hash_/, "");
  const { mode = "only_valid", skipNulls } = aggregate.options;
  if (mode === "only_valid" && skipNulls !== false && !SEE_NULLS.has(name)) return withArguments(aggregate, kept);
  const countWhere = (condition: Term): Term => called("count", [nullUnless(condition, constant(true))]);
  const nulls = countWhere(called("and_kleene", [isKept, called("is_null", [args[0]])]));
  if (name === "count") return mode === "all" ? countWhere(isKept) : nulls;
  if (name === "count_distinct") {
    const hasNull = called("min_element_wise", [nulls, constant(1, types.int64)]);
    return mode === "all" ? called("add", [called(name, kept), hasNull]) : hasNull;
  }
  throw new BroadheadError(
    "unsupported",
    `${camelCase(name)} keeps nulls here, so it cannot follow filter in an expression. Filter the table first.`,
  );
}

export function refuseBareFilters(term: Term): void {
  if (![...partsOf([term])].some(isFiltered)) return;
  throw new BroadheadError(
    "unsupported",
    "filter changes the number of rows, so in an expression an aggregate must follow it, " +
      'as in col("a").filter(condition).sum(). To drop rows, call filter on the table or on a column.',
  );
}
