import { arrayData, MAX_ROWS } from "../../arrow/data.js";
import { type DataType, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { evaluate } from "../../primitives/evaluate.js";
import { converted } from "../../primitives/rows/basic-ops.js";
import { apply, column, parameter } from "../../primitives/rows/row-expr.js";
import { rolled } from "../../primitives/running.js";
import { widest } from "../aggregates/sums.js";
import type { Declaration } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { alike } from "../type-class.js";
import { windowFunction } from "./declare.js";

const options = optionsClass("RollingOptions", {
  window: option.count("How many rows each window has, ending with its own."),
  minPeriods: option.optional(
    option.count("With fewer valid values than this, the result is null. Default: the window."),
  ),
});

function rolling(what: "sum" | "mean" | "min" | "max", doc: string): Declaration {
  const name = `rolling_${what}`;
  const extreme = what === "min" || what === "max";
  const typeOf = (type: DataType): DataType => (extreme ? type : what === "sum" ? widest(type) : types.float64);
  return windowFunction({
    name,
    doc,
    args: ["values"],
    signatures: alike(1, "numeric", extreme ? "temporal" : "bool"),
    options,
    rowType([type], { window, minPeriods }) {
      if (window >= 1 && (minPeriods ?? 0) <= window) return typeOf(type);
      throw new BroadheadError(
        "invalid",
        `${name} needs a window of at least 1 and of at least minPeriods, but got ${window} and ${minPeriods ?? window}.`,
      );
    },
    perGroup([given], { window, minPeriods }, partition) {
      const type = typeOf(given.type);
      const value = column(evaluate(given, partition.length));
      const taken = what === "mean" ? converted(value, type) : value;
      const [total, count] = rolled(extreme ? what : "add", taken, window, partition);
      const result =
        what === "mean"
          ? apply({ name: "op_divide_total", shader: "aggregates/exact" }, [total, count], type)
          : converted(total, type);
      const least = Math.min(Math.max(minPeriods ?? window, what === "sum" ? 0 : 1), MAX_ROWS + 1);
      const enough = apply(
        { name: "op_is_enough", shader: "aggregates/aggregates" },
        [count, parameter(least)],
        types.bool,
      );
      const { length } = partition;
      return column(arrayData(type, length, evaluate(result, length).buffers, evaluate(enough, length).buffers[0]));
    },
  });
}

export const rollings: Declaration[] = [
  rolling("sum", "The sum of each row's trailing window. Integers are summed in 64 bits, and wrap on overflow."),
  rolling("mean", "The mean of each row's trailing window."),
  rolling("min", "The least value of each row's trailing window. It is NaN only if all values are."),
  rolling("max", "The greatest value of each row's trailing window. It is NaN only if all values are."),
];
