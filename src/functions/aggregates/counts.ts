import { types } from "../../arrow/type.js";
import { evaluate } from "../../primitives/evaluate.js";
import { type Grouping, group } from "../../primitives/hash/group.js";
import { asCodeBelow } from "../../primitives/hash/slots.js";
import type { Fold } from "../../primitives/reduce.js";
import { converted } from "../../primitives/rows/basic-ops.js";
import { atRows } from "../../primitives/rows/lower.js";
import { column, parameter, type RowExpr } from "../../primitives/rows/row-expr.js";
import { type Aggregation, countOfRows, Groups } from "../aggregation.js";
import { aggregateFunctions, type Declaration } from "../declaration.js";
import { hasValue } from "../numbers/classify.js";
import { type OptionsOf, option, optionsClass } from "../options.js";
import { countOf, lacksValue } from "./nulls.js";
import { splitByTotals } from "./split.js";

export const countOptions = optionsClass("CountOptions", {
  mode: option.choice("Which values to count.", ["only_valid", "only_null", "all"], "only_valid"),
});

type Mode = OptionsOf<typeof countOptions>["mode"];

function counting(fold: Fold): Aggregation {
  return splitByTotals({ type: types.int64, folds: [fold], finish: ([total]) => converted(total, types.int64) });
}

/** The distinct pairs of a group and a value that the mode counts. */
export function distinctPairs(value: RowExpr, mode: Mode, { rows, grouping }: Groups): Grouping {
  const counted = mode === "all" ? [] : [(mode === "only_valid" ? hasValue : lacksValue)(value)];
  const predicates = [...(rows.predicates ?? []), ...counted];
  return group(grouping ? [asCodeBelow(grouping.ids, grouping.count), value] : [value], {
    ...rows,
    predicates,
  });
}

/** The same groups, with the pairs as their rows. */
export function groupsOfPairs(pairs: Grouping, { count, ids, rows }: Groups): Groups {
  const own = evaluate(atRows(ids, rows.length, column(pairs.firstRows)), pairs.count);
  return new Groups({ length: pairs.count }, { count, ids: column(own) });
}

const common = { args: ["array"], signatures: [["any"] as const], options: countOptions, anyOrder: true };

export const counts: Declaration[] = [
  ...aggregateFunctions({
    ...common,
    name: "count",
    doc: "The number of values.",
    plan: ([value], { mode }) =>
      counting(mode === "all" ? countOfRows : countOf(mode === "only_valid" ? "valid" : "null", value)),
  }),
  ...aggregateFunctions({
    name: "count_all",
    doc: "The number of rows.",
    args: [],
    signatures: [[]],
    anyOrder: true,
    plan: () => counting(countOfRows),
  }),
  ...aggregateFunctions({
    ...common,
    name: "count_distinct",
    doc: "The number of distinct values.",
    costsLike: "unique",
    plan: ([value], { mode }) => ({
      type: types.int64,
      folds: [],
      finish(_, groups) {
        const pairs = distinctPairs(value, mode, groups);
        const [total] = groups.grouping ? groupsOfPairs(pairs, groups).fold([countOfRows]) : [parameter(pairs.count)];
        return converted(total, types.int64);
      },
    }),
  }),
];
