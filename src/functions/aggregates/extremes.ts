import { isFloating, types } from "../../arrow/type.js";
import { bestRows } from "../../primitives/hash/best-rows.js";
import { isIntegerKey } from "../../primitives/hash/slots.js";
import { converted } from "../../primitives/rows/basic-ops.js";
import { asCoded } from "../../primitives/rows/codes.js";
import { apply, column, position, type RowExpr } from "../../primitives/rows/row-expr.js";
import { rankOf } from "../../primitives/sort/sort-keys.js";
import type { Aggregation, Groups } from "../aggregation.js";
import { aggregateFunctions, type Declaration } from "../declaration.js";
import { alike } from "../type-class.js";
import { structOfAll, valueInRow } from "./combine.js";
import { type AggregateOptions, aggregateOptions, atLeastOne, withNullRulesOnly } from "./nulls.js";
import { splitByRepeating, splitByTotals } from "./split.js";

const shader = "aggregates/aggregates";

/** For each group, a row with its extreme value. Strings that are few are ranked once, and their ranks are folded. */
function bestRowOf(op: "min" | "max", value: RowExpr, groups: Groups): RowExpr {
  const coded = asCoded(value, groups.rows.length);
  if (!coded) return column(bestRows(op, value, groups, groups.rows));
  const ranked = apply({ name: "op_ranked_row", shader }, [rankOf(coded, op === "max"), position], types.uint64);
  return converted(groups.fold([{ op: "min", value: ranked }])[0], types.uint32);
}

/** A value that fits is folded as a 64-bit integer of the same order. For others, the best row is found. */
function extreme(op: "min" | "max", value: RowExpr, options: AggregateOptions): Aggregation {
  const { type } = value;
  const rules = atLeastOne(options);
  if (isFloating(type)) {
    const order = apply({ name: "op_float_order", shader, templates: [op === "max"] }, [value], types.int64);
    const ofOrder = ([best]: readonly RowExpr[]): RowExpr =>
      apply({ name: `op_${type.id}_of_order`, shader }, [best], type);
    return splitByTotals(withNullRulesOnly(value, rules, type, [{ op, value: order }], ofOrder));
  }
  if (isIntegerKey(value)) {
    const order = converted(value, type.id === "uint64" ? type : types.int64);
    return splitByTotals(
      withNullRulesOnly(value, rules, type, [{ op, value: order }], ([best]) => converted(best, type)),
    );
  }
  return splitByRepeating(value, rules, (values) =>
    valueInRow(
      values,
      withNullRulesOnly(values, rules, types.uint32, [], (_, groups) => bestRowOf(op, values, groups)),
    ),
  );
}

const common = {
  args: ["array"],
  signatures: alike(
    1,
    "numeric",
    "bool",
    "decimal",
    "temporal",
    "month_interval",
    "string",
    "binary",
    "fixed_size_binary",
    "null",
  ),
  options: aggregateOptions,
  anyOrder: true,
};

export const extremes: Declaration[] = [
  ...(["min", "max"] as const).flatMap((op) =>
    aggregateFunctions({
      ...common,
      name: op,
      doc: `The ${op === "min" ? "smallest" : "largest"} value. It is NaN only if all values are.`,
      plan: ([value], options) => extreme(op, value, options),
    }),
  ),
  ...aggregateFunctions({
    ...common,
    name: "min_max",
    doc: "The smallest and the largest value, as a struct.",
    plan: ([value], options) =>
      structOfAll({ min: extreme("min", value, options), max: extreme("max", value, options) }),
  }),
];
