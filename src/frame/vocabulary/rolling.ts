// Methods that give each row a statistic of its window.

import { option } from "../../functions/options.js";
import { callerOf, type RollingStatistic } from "../../functions/polars/rolling.js";
import type { Column } from "../column.js";
import type { Expr } from "../expr.js";
import { type Closed, closedOption } from "./comparisons.js";
import { readInterval } from "./intervals.js";
import { anything, type Method, method, operand } from "./method.js";
import { called } from "./terms.js";

export interface RollingOptions {
  /** With fewer values than this that are not null, the result is null. Default: the window's size. */
  readonly minSamples?: number;
  /** Whether a row lies in the middle of its window, and not at its end. Default: false. */
  readonly center?: boolean;
}

export interface RollingByOptions {
  /** With fewer values than this that are not null, the result is null. Default: 1, or for a sum 0. */
  readonly minSamples?: number;
  /** Which ends belong to the window. The default, "right", has the row's own time and not the time a window before it. */
  readonly closed?: Closed;
}

interface Spread {
  /** What is taken from the count to give the divisor. Default: 1. */
  readonly ddof?: number;
}

/** Dates, timestamps or integers, in any order. */
type By = string | Expr | Column;

export interface Rolling<Self> {
  /**
   * The standard deviation of each row's last `windowSize` rows.
   * @example prices.withColumns({ volatility: col("change").rollingStd(20) })
   */
  rollingStd(windowSize: number, options?: RollingOptions & Spread): Self;
  /**
   * The variance of each row's last `windowSize` rows.
   * @example prices.withColumns({ variance: col("change").rollingVar(20, { minSamples: 2 }) })
   */
  rollingVar(windowSize: number, options?: RollingOptions & Spread): Self;
  /**
   * The sum over the rows whose time in `by` lies within an interval, such as "7d", up to the row's own.
   * @example sales.withColumns({ quarter: col("sold").rollingSumBy("day", "90d").over("shop") })
   */
  rollingSumBy(by: By, windowSize: string, options?: RollingByOptions): Self;
  /**
   * The mean over the rows whose time in `by` lies within an interval, such as "7d", up to the row's own.
   * @example weather.withColumns({ weekly: col("rain").rollingMeanBy("date", "7d") })
   */
  rollingMeanBy(by: By, windowSize: string, options?: RollingByOptions): Self;
  /**
   * The least value of the rows whose time in `by` lies within an interval up to the row's own. Any NaN gives NaN.
   * @example prices.withColumns({ low: col("price").rollingMinBy("date", "52w") })
   */
  rollingMinBy(by: By, windowSize: string, options?: RollingByOptions): Self;
  /**
   * The greatest value of the rows whose time in `by` lies within an interval up to the row's own. Any NaN gives NaN.
   * @example prices.withColumns({ high: col("price").rollingMaxBy("date", "1y") })
   */
  rollingMaxBy(by: By, windowSize: string, options?: RollingByOptions): Self;
  /**
   * The standard deviation of the rows whose time in `by` lies within an interval up to the row's own.
   * @example prices.withColumns({ volatility: col("change").rollingStdBy("date", "1mo") })
   */
  rollingStdBy(by: By, windowSize: string, options?: RollingByOptions & Spread): Self;
  /**
   * The variance of the rows whose time in `by` lies within an interval up to the row's own.
   * @example prices.withColumns({ variance: col("change").rollingVarBy("date", "1mo") })
   */
  rollingVarBy(by: By, windowSize: string, options?: RollingByOptions & Spread): Self;
}

const FEWEST = "With fewer values than this that are not null, the result is null.";

function spreadParameters(statistic: RollingStatistic): object {
  const isSpread = statistic === "std" || statistic === "var";
  return isSpread ? { ddof: option.count("What is taken from the count to give the divisor.", 1) } : {};
}

export function overRows(statistic: RollingStatistic): Method {
  const name = callerOf(statistic);
  return method(
    {
      windowSize: option.count(`It is a number of rows. For a span of time, write ${name}By("date", "7d").`),
      minSamples: option.optional(option.count(FEWEST)),
      center: option.bool("Whether a row lies in the middle of its window.", false),
      ...spreadParameters(statistic),
    },
    (value, options) =>
      called("rolling", [value], { ...options, statistic, minSamples: options.minSamples ?? options.windowSize }),
  );
}

function overTime(statistic: RollingStatistic): Method {
  return method(
    {
      by: operand("The column of times.", "name"),
      windowSize: anything('An interval, such as "7d".'),
      minSamples: option.count(FEWEST, statistic === "sum" ? 0 : 1),
      closed: closedOption("right"),
      ...spreadParameters(statistic),
    },
    (value, { by, windowSize, ...options }) => {
      const size = readInterval(`${callerOf(statistic)}By`, windowSize.given);
      return called("rolling_by", [value, by], { ...options, statistic, windowSize: size });
    },
  );
}

export const rollings: Record<keyof Rolling<unknown>, Method> = {
  rollingStd: overRows("std"),
  rollingVar: overRows("var"),
  rollingSumBy: overTime("sum"),
  rollingMeanBy: overTime("mean"),
  rollingMinBy: overTime("min"),
  rollingMaxBy: overTime("max"),
  rollingStdBy: overTime("std"),
  rollingVarBy: overTime("var"),
};
