// How aggregates treat nulls: counting them, and the options that say when there is no result.

import { type DataType, types } from "../../arrow/type.js";
import type { Fold } from "../../primitives/reduce.js";
import { converted } from "../../primitives/rows/basic-ops.js";
import { apply, decoded, parameter, type RowExpr } from "../../primitives/rows/row-expr.js";
import type { Aggregation, CountFold, Groups } from "../aggregation.js";
import { hasValue } from "../numbers/classify.js";
import { type OptionsOf, option, optionsClass } from "../options.js";

export const aggregateOptions = optionsClass("ScalarAggregateOptions", {
  skipNulls: option.bool("Whether to ignore nulls. If not, any null makes the result null.", true),
  minCount: option.count("With fewer valid values than this, the result is null.", 1),
});

export type AggregateOptions = OptionsOf<typeof aggregateOptions>;

export function lacksValue(value: RowExpr): RowExpr {
  return apply({ name: "op_invert", shader: "core/logic" }, [hasValue(value)], types.bool);
}

export function countOf(what: CountFold["what"], value: RowExpr): CountFold {
  const counts = converted((what === "null" ? lacksValue : hasValue)(value), types.uint64);
  return { op: "add", value: counts, counted: decoded(value), what };
}

export const sumOf = (value: RowExpr): Fold => ({ op: "add", value });

/** The result, or null where the count is below `least` or there are `nulls`. */
export function ifEnough(result: RowExpr, count: RowExpr, least: number, nulls: RowExpr = parameter(0)): RowExpr {
  if (count.kind === "parameter" && nulls.kind === "parameter" && count.value >= least && !nulls.value) return result;
  const op = { name: "op_if_enough", shader: "aggregates/aggregates", nulls: "make" } as const;
  return apply(op, [result, count, parameter(least), nulls], result.type, result.ctype);
}

function withCount(
  valid: CountFold,
  { skipNulls, minCount }: AggregateOptions,
  type: DataType,
  folds: readonly Fold[],
  finish: (totals: readonly RowExpr[], count: RowExpr, groups: Groups) => RowExpr,
): Aggregation {
  return {
    type,
    folds: [...folds, valid, ...(skipNulls ? [] : [countOf("null", valid.counted)])],
    finish(totals, groups) {
      const [count, nulls] = totals.slice(folds.length);
      return ifEnough(finish(totals, count, groups), count, minCount, nulls);
    },
  };
}

/** An aggregation of `value` whose result is null where the options say so. `finish` also gets the valid count. */
export function withNullRules(
  value: RowExpr,
  options: AggregateOptions,
  type: DataType,
  folds: readonly Fold[],
  finish: (totals: readonly RowExpr[], count: RowExpr, groups: Groups) => RowExpr,
): Aggregation {
  return withCount(countOf("valid", value), options, type, folds, finish);
}

/** The same for a result that does not depend on the count, which can then often go uncounted. */
export function withNullRulesOnly(
  value: RowExpr,
  options: AggregateOptions,
  type: DataType,
  folds: readonly Fold[],
  finish: (totals: readonly RowExpr[], groups: Groups) => RowExpr,
): Aggregation {
  const valid = countOf(options.minCount > 1 ? "valid" : "any", value);
  return withCount(valid, options, type, folds, (totals, _, groups) => finish(totals, groups));
}

/** For a result that needs a value, whatever the options say. */
export const atLeastOne = (options: AggregateOptions): AggregateOptions => ({
  ...options,
  minCount: Math.max(1, options.minCount),
});
