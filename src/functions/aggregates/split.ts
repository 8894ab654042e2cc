// The usual ways to compute an aggregate batch by batch. Each batch gives a row of states for each of its groups.

import { types } from "../../arrow/type.js";
import { divideTotal, remainderOf } from "../../primitives/hash/accumulate.js";
import type { Fold } from "../../primitives/reduce.js";
import { converted, nullUnless } from "../../primitives/rows/basic-ops.js";
import { apply, parameter, type RowExpr } from "../../primitives/rows/row-expr.js";
import type { Aggregation, Split } from "../aggregation.js";
import { type AggregateOptions, countOf, ifEnough, sumOf, withNullRules } from "./nulls.js";

const isFloatSum = ({ op, value }: Fold): boolean => op === "add" && value.type.id === "float64";

const totalOf = (fold: Fold): Aggregation => ({ type: fold.value.type, folds: [fold], finish: ([total]) => total });

/** A float sum has two states: its rounded total, and what the rounding left. Together they hold 106 bits. */
function statesOf(fold: Fold): Aggregation[] {
  if (!isFloatSum(fold)) return [totalOf(fold)];
  const left = ([total]: readonly RowExpr[]): RowExpr => remainderOf(total, parameter(1)) as RowExpr;
  return [totalOf(fold), { ...totalOf(fold), finish: left }];
}

/** For an aggregation whose result is a function of the totals of its folds, each of which merges by its own operation. */
export function splitByTotals(aggregation: Aggregation): Aggregation {
  const { type, folds, finish } = aggregation;
  const merged = (states: readonly RowExpr[]): Fold[] => {
    const left = [...states];
    return folds.map((fold) => ({
      op: fold.op,
      value: left.shift() as RowExpr,
      also: isFloatSum(fold) ? left.shift() : undefined,
    }));
  };
  const split = (): Split => ({
    states: folds.flatMap(statesOf),
    merge: (states) => merged(states).flatMap(statesOf),
    finish: (states) => ({ type, folds: merged(states), finish }),
    rounds: folds.some(isFloatSum),
  });
  return { ...aggregation, split };
}

/** For an aggregation that can be applied to its own results, provided that it skips the null of a batch without values. */
export function splitByRepeating(
  value: RowExpr,
  { skipNulls, minCount }: AggregateOptions,
  plan: (value: RowExpr) => Aggregation,
  rounds = false,
): Aggregation {
  const aggregation = plan(value);
  if (!skipNulls || minCount > 1) return aggregation;
  const finish = ([state]: readonly RowExpr[]): Aggregation => plan(state);
  return {
    ...aggregation,
    split: () => ({ states: [aggregation], merge: (states) => [finish(states)], finish, rounds }),
  };
}

const float = (name: string, ...args: RowExpr[]): RowExpr =>
  apply({ name, shader: "aggregates/partials" }, args, types.float64);

/** `result` is given the count, the mean, the sum of squares about the mean, and the count of nulls. */
function mergedMoments(
  [counts, means, variances, nulls]: readonly RowExpr[],
  result: (count: RowExpr, mean: RowExpr, squares: () => RowExpr, nulls: RowExpr) => RowExpr,
): Aggregation {
  return {
    type: types.float64,
    folds: [counts, float("op_batch_total", counts, means), nulls].map(sumOf),
    finish([count, all, nullCount], groups) {
      const mean = divideTotal(all, count);
      const squares = (): RowExpr =>
        groups.fold([sumOf(float("op_batch_squares", counts, means, variances, groups.perRow(mean)))])[0];
      return result(count, mean, squares, nullCount);
    },
  };
}

/**
 * For a variance or, with `takesRoot`, a standard deviation. The states are the count, the mean, the population variance
 * and the count of nulls.
 */
export function splitVariance(
  floats: RowExpr,
  populationVariance: Aggregation,
  { ddof, skipNulls, minCount }: AggregateOptions & { readonly ddof: number },
  takesRoot: boolean,
): Split {
  const ifAny = (value: RowExpr, count: RowExpr): RowExpr => nullUnless(value, converted(count, types.bool));
  const mean = withNullRules(floats, { skipNulls: true, minCount: 1 }, types.float64, [sumOf(floats)], ([sum], count) =>
    divideTotal(sum, count),
  );
  return {
    states: [totalOf(countOf("valid", floats)), mean, populationVariance, totalOf(countOf("null", floats))],
    merge: (states) => [
      totalOf(sumOf(states[0])),
      mergedMoments(states, (count, overall) => ifAny(overall, count)),
      mergedMoments(states, (count, _, squares) => ifAny(divideTotal(squares(), count), count)),
      totalOf(sumOf(states[3])),
    ],
    finish: (states) =>
      mergedMoments(states, (count, _, squares, nulls) => {
        const op = { name: "op_less_ddof", shader: "aggregates/partials" };
        const variance = divideTotal(squares(), apply(op, [count, parameter(ddof, types.int64)], types.uint64));
        const value = takesRoot ? float("op_square_root", variance) : variance;
        return ifEnough(value, count, Math.max(minCount, ddof + 1, 1), skipNulls ? parameter(0) : nulls);
      }),
    rounds: true,
  };
}
