// What is said of a function, once. `call`, the methods, the Python module, the coverage page and the conformance cases
// all come from it.

import type { Datum } from "../arrow/data.js";
import type { DataType } from "../arrow/type.js";
import type { Partition } from "../primitives/hash/partition.js";
import type { RowExpr } from "../primitives/rows/row-expr.js";
import type { Aggregation } from "./aggregation.js";
import type { GivenOptions, OptionsSpec } from "./options.js";
import type { Signature } from "./type-class.js";

interface Common<O> {
  /** pyarrow's name. */
  readonly name: string;
  /** One sentence. */
  readonly doc: string;
  /** pyarrow's argument names. The last may start with `*` to take any number. */
  readonly args: readonly string[];
  /**
   * The types it takes. If none fits, dictionary and run-end arguments are read through their values, and an argument of
   * type null takes another's type.
   */
  readonly signatures: readonly Signature[];
  readonly options?: OptionsSpec<O>;
  /** For the coverage page: what it cannot do. */
  readonly limit?: string;
  /** For the coverage page: the part of its work that is done on the host. */
  readonly onHost?: string;
  /** A function of similar cost, by whose crossover it is routed if it has none of its own. */
  readonly costsLike?: string;
}

/** Each row of the result comes from the same row of the arguments. */
export interface RowFunction<O = GivenOptions> extends Common<O> {
  readonly kind: "row";
  /**
   * Runs nothing, since tables call it to check types. What cannot fuse goes in a `materialised` expression. `inTable`
   * is set in a table's expression, where a decimal result that Arrow would refuse keeps 38 digits instead.
   */
  build(args: readonly RowExpr[], options: O, inTable?: boolean): RowExpr;
}

/** One value for all rows or, if `grouped`, for each group. */
export interface AggregateFunction<O = GivenOptions> extends Common<O> {
  readonly kind: "aggregate" | "grouped";
  /** Set if the order of the rows cannot change its result, apart from the last bits of a whole column's float sum. */
  readonly anyOrder?: boolean;
  /** Runs nothing. */
  plan(args: readonly RowExpr[], options: O): Aggregation;
}

/** Works on whole columns. */
export interface VectorFunction<O = GivenOptions> extends Common<O> {
  readonly kind: "vector";
  /** Whether its first argument may be a table. */
  readonly takesTable?: boolean;
  /** The result's type, if it has a row for each row of its arguments. That lets it stand in an expression. */
  rowType?(types: readonly DataType[], options: O): DataType;
  /** The result within each group, where a row depends on others. That lets it stand inside `over`. */
  perGroup?(args: readonly RowExpr[], options: O, partition: Partition): RowExpr;
  run(args: readonly Datum[], options: O): Datum;
}

export type Declaration = RowFunction | AggregateFunction | VectorFunction;

export function rowFunction<O>(declared: Omit<RowFunction<O>, "kind">): Declaration {
  return { ...declared, kind: "row" } as Declaration;
}

export function vectorFunction<O>(declared: Omit<VectorFunction<O>, "kind">): Declaration {
  return { ...declared, kind: "vector" } as Declaration;
}

/** A `hash_` function whose plain form, if it has one, is declared apart. */
export function groupedFunction<O>(declared: Omit<AggregateFunction<O>, "kind">): Declaration {
  return { ...declared, kind: "grouped" } as Declaration;
}

/** Declares `name`, and `hash_name` with the same plan unless `grouped` is false. `grouped` can also change fields. */
export function aggregateFunctions<O>(
  declared: Omit<AggregateFunction<O>, "kind">,
  grouped: Partial<Omit<AggregateFunction<O>, "kind">> | false = {},
): Declaration[] {
  const doc = declared.doc.replace(/\./, ", for each group.");
  const twin = grouped ? [{ ...declared, name: `hash_${declared.name}`, doc, ...grouped, kind: "grouped" }] : [];
  return [{ ...declared, kind: "aggregate" }, ...twin] as Declaration[];
}
