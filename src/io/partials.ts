// Splits an aggregate into what is computed for each batch, how such states merge, and what they finally give.

import { type DataType, isDecimal, types } from "../arrow/type.js";
import { BroadheadError } from "../errors.js";
import { type Call, callTerm, type Term } from "../frame/term.js";
import { asFloat } from "../functions/aggregates/moments.js";
import { countOf } from "../functions/aggregates/nulls.js";
import { type Aggregation, Groups } from "../functions/aggregation.js";
import type { AggregateFunction } from "../functions/declaration.js";
import { declarationOf } from "../functions/index.js";
import { readOptions } from "../functions/options.js";
import { divideTotal } from "../primitives/hash/accumulate.js";
import type { Fold } from "../primitives/reduce.js";
import { operation } from "../primitives/routing/operation.js";
import { converted, nullUnless } from "../primitives/rows/basic-ops.js";
import { apply, contains, parameter, type RowExpr } from "../primitives/rows/row-expr.js";

export interface Partial {
  /** Aggregates over a batch's rows. */
  readonly states: readonly Term[];
  /** Aggregates over rows of states, which give states again. */
  merge(states: readonly Term[]): Term[];
  /** An aggregate over rows of states, which gives the result. */
  finish(states: readonly Term[]): Term;
}

type Plan = (args: readonly RowExpr[]) => Aggregation;

/** An aggregate that is in no registry. With `like`, its arguments are matched as that call's are. */
function aggregate(args: readonly Term[], plan: Plan, like?: Call): Term {
  const { name = "merge", args: names = ["*states"], signatures = [["any"]] } = like?.declaration ?? {};
  return callTerm({ kind: "aggregate", name, doc: "", args: names, signatures, plan } as AggregateFunction, args, {});
}

const total = (fold: Fold): Aggregation => ({ type: fold.value.type, folds: [fold], finish: ([value]) => value });
const sum = (value: RowExpr): Fold => ({ op: "add", value });

const planOf = ({ declaration, options }: Call, args: readonly RowExpr[]): Aggregation =>
  (declaration as AggregateFunction).plan(args, options);

function refusal({ declaration }: Call): BroadheadError {
  const remedy = "Select the columns that it needs and collect() them first.";
  return new BroadheadError(
    "unsupported",
    `${declaration.name} needs all rows at once, which a stream lacks. ${remedy}`,
  );
}

const readsRows = (node: RowExpr): boolean => node.kind === "column" && !node.data && !node.chunked;

/** Most aggregates are a function of a few sums, minima and maxima, each of which merges with its own operation. */
function byFolds(call: Call, planned: Aggregation): Partial | undefined {
  const finish = (totals: readonly RowExpr[], groups: Groups): RowExpr => {
    const onlyCount = new Proxy(groups, {
      get(_, member) {
        if (member === "count") return groups.count;
        throw refusal(call);
      },
    });
    const result = planned.finish(totals, onlyCount);
    if (contains(result, readsRows)) throw refusal(call);
    return result;
  };
  const { folds } = planned;
  const usesRowNumbers = folds.some(({ value }) =>
    contains(value, ({ kind }) => kind === "position" || kind === "materialised"),
  );
  if (folds.length === 0 || usesRowNumbers || planned.needsKeptRows || folds.some(({ op }) => op === "multiply"))
    return undefined;
  try {
    operation(
      { name: "agg" },
      [],
      () =>
        void finish(
          folds.map(({ value }) => parameter(0, value.type)),
          new Groups({ length: 0 }),
        ),
    );
  } catch {
    return undefined;
  }
  return {
    states: folds.map((_, n) => aggregate(call.args, (args) => total(planOf(call, args).folds[n]), call)),
    merge: (states) => folds.map(({ op }, n) => aggregate([states[n]], ([value]) => total({ op, value }))),
    finish: (states) =>
      aggregate(states, (values) => ({
        type: planned.type,
        folds: folds.map(({ op }, n) => ({ op, value: values[n] })),
        finish,
      })),
  };
}

/** Those that can be applied to their own results, provided that the null of a batch without values is skipped. */
const REPEATABLE = new Set(["min", "max", "first", "last", "one", "product"]);

function byRepeating(call: Call, name: string, type: DataType): Partial | undefined {
  // Each step of a decimal product is rounded, so it depends on the order.
  if (name === "product" && isDecimal(type)) return undefined;
  const { skipNulls = true, minCount = 1 } = call.options;
  if (!REPEATABLE.has(name) || !skipNulls || Number(minCount) > 1) return undefined;
  const again = (states: readonly Term[]): Term => callTerm(call.declaration, states, call.options);
  return { states: [call], merge: (states) => [again(states)], finish: again };
}

const float = (name: string, ...args: RowExpr[]): RowExpr =>
  apply({ name, shader: "aggregates/partials" }, args, types.float64);

/** The states are the count, the mean, the population variance and the count of nulls. */
function byMoments(call: Call, name: string): Partial | undefined {
  if (name !== "variance" && name !== "stddev") return undefined;
  const { ddof, skipNulls, minCount } = call.options as { ddof: number; skipNulls: boolean; minCount: number };
  const plain = (other: string): Term => {
    const { plan, options } = declarationOf(other) as AggregateFunction;
    return aggregate(call.args, ([value]) => plan([asFloat(value)], readOptions(other, options)), call);
  };
  const counted = (what: "valid" | "null"): Term =>
    aggregate(call.args, ([value]) => total(countOf(what, value)), call);
  /** `result` is of the count, the mean, the sum of squares about it and the count of nulls. */
  const merged = (
    states: readonly Term[],
    result: (count: RowExpr, mean: RowExpr, squares: () => RowExpr, nulls: RowExpr) => RowExpr,
  ): Term =>
    aggregate(states, ([counts, means, variances, nulls]) => ({
      type: types.float64,
      folds: [counts, float("op_batch_total", counts, means), nulls].map(sum),
      finish([count, all, nullCount], groups) {
        const mean = divideTotal(all, count);
        const squares = (): RowExpr =>
          groups.fold([sum(float("op_batch_squares", counts, means, variances, groups.perRow(mean)))])[0];
        return result(count, mean, squares, nullCount);
      },
    }));
  const ifAny = (value: RowExpr, count: RowExpr): RowExpr => nullUnless(value, converted(count, types.bool));
  const summed = (state: Term): Term => aggregate([state], ([value]) => total(sum(value)));
  return {
    states: [counted("valid"), plain("mean"), plain("variance"), counted("null")],
    merge: (states) => [
      summed(states[0]),
      merged(states, (count, mean) => ifAny(mean, count)),
      merged(states, (count, _, squares) => ifAny(divideTotal(squares(), count), count)),
      summed(states[3]),
    ],
    finish: (states) =>
      merged(states, (count, _, squares, nulls) => {
        const divisor = apply(
          { name: "op_less_ddof", shader: "aggregates/partials" },
          [count, parameter(ddof, types.int64)],
          types.uint64,
        );
        const variance = divideTotal(squares(), divisor);
        const value = name === "stddev" ? float("op_square_root", variance) : variance;
        const args = [value, count, parameter(Math.max(minCount, ddof + 1, 1)), skipNulls ? parameter(0) : nulls];
        return apply({ name: "op_if_enough", shader: "aggregates/aggregates", nulls: "make" }, args, types.float64);
      }),
  };
}

/** `planned` is the call's plan over placeholders. Throws for an aggregate that cannot be split. */
export function partialOf(call: Call, planned: Aggregation): Partial {
  const name = call.declaration.name.replace(/^hash_/, "");
  const partial = byMoments(call, name) ?? byFolds(call, planned) ?? byRepeating(call, name, planned.type);
  if (!partial) throw refusal(call);
  return partial;
}
