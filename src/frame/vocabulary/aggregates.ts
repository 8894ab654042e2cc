import { types } from "../../arrow/type.js";
import { option } from "../../functions/options.js";
import { macroTerm } from "../../plan/term.js";
import { aggregate, type Method } from "./method.js";
import { called, castAs } from "./terms.js";

export interface Aggregates<One> {
  /**
   * The standard deviation of a sample. Nulls are skipped. Arrow's `stddev` is that of a population.
   * @param options.ddof What is taken from the count to give the divisor. Default: 1.
   * @example flights.groupBy("origin").agg({ spread: col("delay").std() })
   */
  std(options?: number | { ddof?: number }): One;
  /**
   * The variance of a sample. Nulls are skipped. Arrow's `variance` is that of a population.
   * @param options.ddof What is taken from the count to give the divisor. Default: 1.
   * @example flights.agg({ variance: col("delay").var() })
   */
  var(options?: number | { ddof?: number }): One;
  /**
   * The number of distinct values, among which null counts as one. Arrow's `countDistinct` leaves it out.
   * @example flights.groupBy("origin").agg({ routes: col("destination").nUnique() })
   */
  nUnique(): One;
}

function spread(name: string, arrowName: string): Method {
  return aggregate({ ddof: option.count("What is taken from the count to give the divisor.", 1) }, (value, options) =>
    macroTerm(name, [value], ([x], typeOf) =>
      called(arrowName, [typeOf(x).id === "bool" ? castAs(x, types.uint8, typeOf) : x], options),
    ),
  );
}

export const aggregates: Record<keyof Aggregates<unknown>, Method> = {
  std: spread("std", "stddev"),
  var: spread("var", "variance"),
  nUnique: aggregate({}, (value) => called("count_distinct", [value], { mode: "all" })),
};
