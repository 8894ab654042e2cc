// Polars' rolling functions, over a number of rows or over a span of time.

import type { ArrayData } from "../../arrow/data.js";
import type { Interval } from "../../arrow/interval-text.js";
import { type DataType, isTemporal, typeName, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { evaluate } from "../../primitives/evaluate.js";
import { gather } from "../../primitives/gather.js";
import { converted, isValid, nullUnless } from "../../primitives/rows/basic-ops.js";
import { apply, column, parameter, position, type RowExpr } from "../../primitives/rows/row-expr.js";
import { permuted } from "../../primitives/scatter.js";
import { sortRows } from "../../primitives/sort/sort.js";
import { asFloat } from "../aggregates/moments.js";
import type { Declaration } from "../declaration.js";
import { type OptionsOf, option, optionsClass } from "../options.js";
import { signed } from "../temporal/clock.js";
import { rowCall, windowFunction } from "../windows/declare.js";
import { isEnough, ofWindows, rollingType } from "../windows/rolling.js";
import { foldedRanges, type Ranges } from "./ranges.js";
import { checkWindow, isAscending, timeWindows, widened } from "./time-windows.js";

const shader = "aggregates/windows";
const VALUES = ["numeric", "decimal", "bool", "temporal"] as const;

const common = optionsClass("RollingStatisticOptions", {
  statistic: option.choice("What to compute.", ["sum", "mean", "min", "max", "var", "std"]),
  minSamples: option.count("With fewer valid values than this, the result is null."),
  ddof: option.count("What is taken from the count to give a variance's divisor.", 1),
});

type Common = OptionsOf<typeof common>;
export type RollingStatistic = Common["statistic"];

/** The name of the method that users call. */
export const callerOf = (statistic: RollingStatistic): string =>
  `rolling${statistic[0].toUpperCase()}${statistic.slice(1)}`;

function resultType(caller: string, statistic: RollingStatistic, type: DataType): DataType {
  const isExtreme = statistic === "min" || statistic === "max";
  if (isTemporal(type) && !isExtreme)
    throw new BroadheadError("type", `${caller} takes numbers, not values of type ${typeName(type)}.`);
  if (type.id === "float32") return type;
  if (type.id === "bool" && statistic === "sum") return types.int64;
  return statistic === "var" || statistic === "std" ? types.float64 : rollingType(statistic, type);
}

function ofRanges(values: ArrayData, ranges: Ranges, { statistic, minSamples, ddof }: Common): RowExpr {
  let result: RowExpr;
  if (statistic === "var" || statistic === "std") {
    const floats = column(evaluate(asFloat(column(values)), values.length));
    const [squares, count] = foldedRanges("squares", floats, ranges);
    const op = { name: "op_window_variance", shader, nulls: "make" } as const;
    const variance = nullUnless(
      apply(op, [squares, count, parameter(ddof)], types.float64),
      isEnough(count, minSamples),
    );
    result = statistic === "std" ? rowCall("sqrt", [variance]) : variance;
  } else result = ofWindows(statistic, values, minSamples, (op, value) => foldedRanges(op, value, ranges));
  const type = resultType("", statistic, values.type);
  return type.id === result.type.id ? result : converted(result, type);
}

export const rollingRows: Declaration = windowFunction({
  name: "rolling",
  doc: "A statistic of each row's window of rows.",
  args: ["values"],
  signatures: VALUES.map((values) => [values]),
  options: optionsClass("RollingRowsOptions", {
    ...common.fields,
    windowSize: option.count("How many rows each window has."),
    center: option.bool("Whether a row lies in the middle of its window, and not at its end."),
  }),
  rowType([type], { statistic, windowSize, minSamples }) {
    if (windowSize >= Math.max(1, minSamples)) return resultType(callerOf(statistic), statistic, type);
    throw new BroadheadError(
      "invalid",
      `${callerOf(statistic)} needs a window of at least 1 and of at least minSamples, but got ${windowSize} and ${minSamples}.`,
    );
  },
  perGroup([given], options, { length, start, end }) {
    const size = Math.min(options.windowSize, 2 * length + 1);
    const ahead = options.center ? Math.floor((size - 1) / 2) : 0;
    const [starts, ends] = [1 + ahead - size, 1 + ahead].map((steps) =>
      evaluate(apply({ name: "op_clamped_row", shader }, [position, signed(steps), start, end], types.uint32), length),
    );
    return ofRanges(evaluate(given, length), { starts, ends }, options);
  },
});

export const rollingBy: Declaration = windowFunction({
  name: "rolling_by",
  doc: "A statistic of the rows whose times lie in each row's window. The rows may be in any order.",
  args: ["values", "by"],
  signatures: VALUES.flatMap((values) => (["date", "timestamp", "integer"] as const).map((by) => [values, by])),
  options: optionsClass("RollingByOptions", {
    ...common.fields,
    windowSize: option.other("The length of each window.", "Interval", (size) => size as Interval),
    closed: option.choice("Which ends belong to the window.", ["both", "left", "right", "none"]),
  }),
  rowType([type, by], { statistic, windowSize }) {
    checkWindow(`${callerOf(statistic)}By`, by, windowSize);
    return resultType(`${callerOf(statistic)}By`, statistic, type);
  },
  perGroup([given, by], options, partition) {
    const { length, groups } = partition;
    const inOrder = (values: ArrayData, times: ArrayData): ArrayData => {
      const result = ofRanges(values, timeWindows(times, options.windowSize, options.closed, partition), options);
      return evaluate(times.validity ? nullUnless(result, isValid(column(times))) : result, length);
    };
    const [values, times] = [evaluate(given, length), evaluate(widened(by), length)];
    if (isAscending(times, partition)) return column(inOrder(values, times));
    const { rows } = sortRows([...(groups ? [{ value: column(groups.ids) }] : []), { value: column(times) }], length);
    const sorted = inOrder(gather(values, column(rows), length), gather(times, column(rows), length));
    return column(gather(sorted, column(permuted(position, rows)), length));
  },
});
