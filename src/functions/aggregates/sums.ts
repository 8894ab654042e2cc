import { widthOf } from "../../arrow/layout.js";
import { type DataType, isDecimal, isFloating, isUnsigned, types } from "../../arrow/type.js";
import { divideTotal } from "../../primitives/hash/accumulate.js";
import { converted } from "../../primitives/rows/basic-ops.js";
import { apply, parameter, type RowExpr } from "../../primitives/rows/row-expr.js";
import type { Aggregation } from "../aggregation.js";
import { aggregateFunctions, type Declaration } from "../declaration.js";
import { alike } from "../type-class.js";
import { decimalMean, decimalSum } from "./decimals.js";
import { type AggregateOptions, aggregateOptions, sumOf, withNullRules, withNullRulesOnly } from "./nulls.js";
import { splitByTotals } from "./split.js";

/** The 64-bit type in which values of a numeric or bool type are summed. */
export function widest(type: DataType): DataType {
  return isFloating(type) ? types.float64 : isUnsigned(type) || type.id === "bool" ? types.uint64 : types.int64;
}

/** Of a 64-bit integer. The sums of each cannot overflow. */
export function halvesOf(value: RowExpr): RowExpr[] {
  return [
    apply({ name: "op_upper_half", shader: "aggregates/aggregates" }, [value], value.type),
    apply({ name: "op_lower_half", shader: "aggregates/aggregates" }, [value], types.uint64),
  ];
}

function sum(value: RowExpr, options: AggregateOptions): Aggregation {
  if (isDecimal(value.type)) return decimalSum(value, value.type, options);
  const type = value.type.id === "duration" ? value.type : widest(value.type);
  const fold = sumOf(converted(value, widest(value.type)));
  return withNullRulesOnly(value, options, type, [fold], ([total]) => converted(total, type));
}

/** 64-bit integers are summed in halves, which cannot overflow, so their mean is correctly rounded. */
function mean(value: RowExpr, options: AggregateOptions): Aggregation {
  if (isDecimal(value.type)) return decimalMean(value, value.type, options);
  // pyarrow's mean of no values of type null is 0.
  if (value.type.id === "null")
    return withNullRules(value, options, types.float64, [], () => parameter(0, types.float64));
  const wide = converted(value, widest(value.type));
  if (isFloating(value.type)) {
    return withNullRules(value, options, types.float64, [sumOf(wide)], ([total], count) => divideTotal(total, count));
  }
  const narrow = widthOf(value.type) < 8;
  const folds = (narrow ? [wide] : halvesOf(wide)).map(sumOf);
  return withNullRules(value, options, types.float64, folds, ([first, second], count) => {
    const halves = narrow ? halvesOf(first) : [first, second];
    return apply(
      { name: "op_integer_mean", shader: "aggregates/exact", heavy: true },
      [...halves, count],
      types.float64,
    );
  });
}

export const sums: Declaration[] = [
  ...aggregateFunctions({
    name: "sum",
    doc: "The sum of the values. Integers are summed in 64 bits, and wrap on overflow.",
    args: ["array"],
    signatures: alike(1, "numeric", "bool", "decimal", "duration", "null"),
    options: aggregateOptions,
    anyOrder: true,
    plan: ([value], options) => splitByTotals(sum(value, options)),
  }),
  ...aggregateFunctions({
    name: "mean",
    doc: "The mean of the values.",
    args: ["array"],
    signatures: alike(1, "numeric", "bool", "decimal", "null"),
    options: aggregateOptions,
    anyOrder: true,
    plan: ([value], options) => splitByTotals(mean(value, options)),
  }),
];
