// The three-valued `and`, `or` and `not` of SQL and Polars. The methods of those names are Arrow's, which any null spoils.

import { BroadheadError } from "../../errors.js";
import { call } from "../call.js";
import type { Column } from "../column.js";
import { col, type Expr } from "../expr.js";

/** A condition, or the name of a column of type bool. */
export type Predicate = Expr | Column | string;

/** Pairs the conditions off, so that a long list does not nest deeply. */
function combined(name: string, conditions: readonly unknown[]): unknown {
  if (conditions.length === 1) return conditions[0];
  const half = Math.ceil(conditions.length / 2);
  return call(name, [combined(name, conditions.slice(0, half)), combined(name, conditions.slice(half))]);
}

export function conditionsOf(caller: string, given: readonly unknown[]): unknown[] {
  const isList = (arg: unknown): arg is unknown[] => Array.isArray(arg) && arg.every((item) => item && item !== true);
  const conditions = given.flatMap((arg) => (isList(arg) ? arg : [arg]));
  if (conditions.length === 0) throw new BroadheadError("type", `${caller} needs a condition.`);
  return conditions.map((condition) => (typeof condition === "string" ? col(condition) : condition));
}

/**
 * Whether all the conditions are true. A null is unknown, so false and null give false.
 * @example flights.withColumns({ bad: bh.and(col("delay").gt(60), col("distance").lt(300)) })
 */
export function and(...conditions: Column[]): Column;
export function and(...conditions: (Predicate | readonly Predicate[])[]): Expr;
export function and(...conditions: unknown[]): unknown {
  return combined("and_kleene", conditionsOf("and", conditions));
}

/**
 * Whether any of the conditions is true. A null is unknown, so true and null give true.
 * @example flights.filter(bh.or(col("delay").isNull(), col("delay").gt(60)))
 */
export function or(...conditions: Column[]): Column;
export function or(...conditions: (Predicate | readonly Predicate[])[]): Expr;
export function or(...conditions: unknown[]): unknown {
  return combined("or_kleene", conditionsOf("or", conditions));
}

/**
 * Whether the condition is false. A null stays null.
 * @example flights.filter(bh.not(col("origin").isIn(["SFO", "OAK"])))
 */
export function not(condition: Column): Column;
export function not(condition: Predicate): Expr;
export function not(...given: unknown[]): unknown {
  if (given.length !== 1) throw new BroadheadError("type", `not takes one condition, but got ${given.length}.`);
  return call("invert", conditionsOf("not", given));
}
