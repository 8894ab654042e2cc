import { type ArrayData, arrayData, MAX_ROWS } from "../../arrow/data.js";
import { type DataType, isDecimal, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { evaluate } from "../../primitives/evaluate.js";
import { converted, nullUnless } from "../../primitives/rows/basic-ops.js";
import { apply, column, parameter, type RowExpr } from "../../primitives/rows/row-expr.js";
import { type RunningOp, rolled } from "../../primitives/running.js";
import { checkedTotal, piecesOf, sumTypeOf, totalOf } from "../aggregates/decimals.js";
import { asFloat } from "../aggregates/moments.js";
import { widest } from "../aggregates/sums.js";
import type { Declaration } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { alike } from "../type-class.js";
import { windowFunction } from "./declare.js";
import { throughRanks } from "./through-ranks.js";

const options = optionsClass("RollingOptions", {
  window: option.count("How many rows each window has, ending with its own."),
  minPeriods: option.optional(
    option.count("With fewer valid values than this, the result is null. Default: the window."),
  ),
});

export type Statistic = "sum" | "mean" | "min" | "max";

/** For each row: the fold of the valid values of its window, in 64 bits, and their number as uint32. */
export type WindowFolder = (op: RunningOp, value: RowExpr) => [total: RowExpr, count: RowExpr];

export function rollingType(what: Statistic, type: DataType): DataType {
  if (what === "sum") return isDecimal(type) ? sumTypeOf(type) : widest(type);
  return what === "mean" ? types.float64 : type;
}

export function isEnough(count: RowExpr, least: number): RowExpr {
  const op = { name: "op_is_enough", shader: "aggregates/aggregates" };
  return apply(op, [count, parameter(Math.min(least, MAX_ROWS + 1))], types.bool);
}

/** The statistic of each row's window. It is null where that has fewer than `minimum` values, or but for a sum, none. */
export function ofWindows(what: Statistic, values: ArrayData, minimum: number, fold: WindowFolder): RowExpr {
  const { type: given, length } = values;
  const [value, type] = [column(values), rollingType(what, given)];
  const least = Math.max(minimum, what === "sum" ? 0 : 1);
  const ifEnough = ([total, count]: RowExpr[]): RowExpr => nullUnless(total, isEnough(count, least));
  if (isDecimal(given) && what === "sum") {
    const sums = piecesOf(value, given).map((piece) => converted(ifEnough(fold("add", piece)), types.int64));
    return checkedTotal("rolling_sum", totalOf(sums, given), given);
  }
  if (isDecimal(given) && (what === "min" || what === "max"))
    return throughRanks(values, (rank) => ifEnough(fold(what, rank)));
  const [total, count] = what === "mean" ? fold("add", asFloat(value)) : fold(what === "sum" ? "add" : what, value);
  const result =
    what === "mean"
      ? apply({ name: "op_divide_total", shader: "aggregates/exact" }, [total, count], type)
      : converted(total, type);
  const enough = evaluate(isEnough(count, least), length);
  return column(arrayData(type, length, evaluate(result, length).buffers, enough.buffers[0]));
}

function rolling(what: Statistic, doc: string): Declaration {
  const name = `rolling_${what}`;
  return windowFunction({
    name,
    doc,
    args: ["values"],
    signatures: alike(1, "numeric", "decimal", what === "min" || what === "max" ? "temporal" : "bool"),
    options,
    rowType([type], { window, minPeriods }) {
      if (window >= 1 && (minPeriods ?? 0) <= window) return rollingType(what, type);
      throw new BroadheadError(
        "invalid",
        `${name} needs a window of at least 1 and of at least minPeriods, but got ${window} and ${minPeriods ?? window}.`,
      );
    },
    perGroup: ([given], { window, minPeriods }, partition) =>
      ofWindows(what, evaluate(given, partition.length), minPeriods ?? window, (op, value) =>
        rolled(op, value, window, partition),
      ),
  });
}

export const rollings: Declaration[] = [
  rolling("sum", "The sum of each row's trailing window. Integers are summed in 64 bits, and wrap on overflow."),
  rolling("mean", "The mean of each row's trailing window."),
  rolling("min", "The least value of each row's trailing window. It is NaN only if all values are."),
  rolling("max", "The greatest value of each row's trailing window. It is NaN only if all values are."),
];
