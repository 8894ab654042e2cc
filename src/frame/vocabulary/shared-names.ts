// Where Arrow's function has Polars' name already, an option that Arrow lacks selects Polars' behaviour.

import { option } from "../../functions/options.js";
import { RANK_METHODS } from "../../functions/polars/order.js";
import type { Statistic } from "../../functions/windows/rolling.js";
import { type Method, method } from "./method.js";
import { overRows } from "./rolling.js";
import { called } from "./terms.js";

export interface SharedName {
  /** What selects it: the names of these options, or one of these values given by position. */
  readonly words: readonly string[];
  readonly values?: readonly string[];
  /** The comment and the parameters of its overload, for scripts/generate-methods.js. */
  readonly doc: string;
  readonly parameters: string;
  readonly method: Method;
}

function rolling(name: string, statistic: Statistic): SharedName {
  return {
    words: ["windowSize", "minSamples", "center"],
    doc: `Polars' form, in which any NaN in a window gives NaN.
   * @param options.minSamples With fewer values than this that are not null, the result is null. Default: the window's size.
   * @param options.center Whether a row lies in the middle of its window, and not at its end.
   * @example col("price").${name}(7, { minSamples: 1, center: true })`,
    parameters: "windowSize: number, options: { minSamples?: number; center?: boolean }",
    method: overRows(statistic),
  };
}

const RANK_METHOD = RANK_METHODS.map((name) => JSON.stringify(name)).join(" | ");

export const sharedNames: Readonly<Record<string, SharedName>> = {
  cast: {
    words: ["strict"],
    doc: `Polars' cast, which drops a float's fraction for an integer, and rounds for a float or a decimal.
   * @param options.strict Whether a value that does not fit or parse is an error. If false, it becomes null.
   * @example col("text").cast("int32", { strict: false })`,
    parameters: "dtype: DataType | string, options: { strict: boolean }",
    method: method(
      { dtype: option.type("The new type."), strict: option.bool("Whether a value that does not fit is an error.") },
      (value, options) => called("convert", [value], options),
    ),
  },
  rank: {
    words: ["method", "descending"],
    values: RANK_METHODS,
    doc: `Polars' rank, from 1. A null has none, and NaN is greater than every number.
   * @param method The rank that equal values get. Default: "average", which gives float64.
   * @example col("sold").rank("dense", { descending: true }).over("shop")`,
    parameters: `method: ${RANK_METHOD} | { method?: ${RANK_METHOD}; descending?: boolean }, options?: { descending?: boolean }`,
    method: method(
      {
        method: option.choice("The rank that equal values get.", RANK_METHODS, "average"),
        descending: option.bool("Whether the greatest value comes first.", false),
      },
      (value, options) => called("rank_of_values", [value], options),
    ),
  },
  rollingSum: rolling("rollingSum", "sum"),
  rollingMean: rolling("rollingMean", "mean"),
  rollingMin: rolling("rollingMin", "min"),
  rollingMax: rolling("rollingMax", "max"),
};
