// The verbs that Tables and Streams share. Each checks its arguments and adds to the plan, and runs nothing.

import { fromValues, inferType } from "../arrow/build.js";
import { type ChunkedData, oneChunk } from "../arrow/data.js";
import { showValue } from "../arrow/infer.js";
import { type Field, isInteger, typeName, types } from "../arrow/type.js";
import { BroadheadError, checkNoMore } from "../errors.js";
import type { PlanNode } from "../plan/node.js";
import type { PlanColumn } from "../plan/term.js";
import { aggregatedByWindows, type Windows } from "../plan/verbs/dynamic.js";
import { joined } from "../plan/verbs/join.js";
import { indexOfColumn, type Named } from "../plan/verbs/resolve.js";
import { sliced, sorted, taken } from "../plan/verbs/rows.js";
import { filtered, selected } from "../plan/verbs/select.js";
import { decoded, placeholder } from "../primitives/rows/row-expr.js";
import { Column, columnData } from "./column.js";
import { describePlan } from "./compute.js";
import type { Expr } from "./expr.js";
import { sliceBounds } from "./holding.js";
import { joinSettingsOf } from "./join-options.js";
import { checkConditions } from "./mistakes/doubts.js";
import { isColumnLike, kept, toTerm } from "./operands.js";
import { orderingOf, type SortArguments } from "./ordering.js";
import { namedTerms, type Outputs, withoutKeys } from "./outputs.js";
import { Query } from "./query.js";
import { type Columns, withoutSelectors } from "./selectors.js";
import type { Stream } from "./stream.js";
import type { Table } from "./table.js";
import { drop, type Renaming, rename, type StrictOptions } from "./verbs/columns.js";
import { type GroupByDynamicOptions, windowsOf } from "./verbs/dynamic.js";
import { type JoinAsofOptions, type JoinWhereOptions, joinAsof, joinWhere } from "./verbs/joins.js";
import { dropNulls, type FillNullOptions, fillNull } from "./verbs/nulls.js";
import { type Labels, type PivotOptions, pivot } from "./verbs/pivot.js";
import {
  type ExplodeOptions,
  explode,
  type UnnestOptions,
  type UnpivotOptions,
  unnest,
  unpivot,
} from "./verbs/reshape.js";
import {
  type RowIndexOptions,
  rowsOfTail,
  type SampleOptions,
  sample,
  tail,
  type UniqueOptions,
  unique,
  type ValueCountsOptions,
  valueCounts,
  withRowIndex,
} from "./verbs/rows.js";

/** The property that gives a frame's query. It throws if the frame has been disposed of. */
export const QUERY: unique symbol = Symbol("query");
/** The method that makes a frame of the same kind for another query. */
export const OF_QUERY: unique symbol = Symbol("of query");
/** The method that makes the result of an `agg`, from a function that gives its node and the query that it reads. */
export const OF_AGGREGATES: unique symbol = Symbol("of aggregates");

export type Condition = Expr | Column | readonly (boolean | null)[];
export type Indices = Column | ArrayLike<number | bigint | null>;
type ColumnsThen<Options> = Columns[] | [...Columns[], Options];
type AsofArguments = [on: string | Expr, options?: JoinAsofOptions] | [options: JoinAsofOptions];
type WhereArguments = Expr[] | [...Expr[], JoinWhereOptions];
type Fill = Expr | Column | number | bigint | string | boolean | Date | Uint8Array;

function indicesOf(given: unknown): ChunkedData {
  if (!(given instanceof Column || isColumnLike(given))) {
    throw new BroadheadError("type", `take takes a column or an array of indices, not ${showValue(given)}.`);
  }
  const data =
    given instanceof Column
      ? columnData(given)
      : oneChunk(fromValues(given, inferType(given).id === "null" ? types.int64 : undefined));
  const { type } = decoded(placeholder(data.type));
  if (isInteger(type) || type.id === "null") return data;
  throw new BroadheadError(
    "unsupported",
    `take has no kernel matching indices of type ${typeName(type)}. They must be integers.`,
  );
}

export abstract class Frame<Self, Aggregated = unknown> {
  abstract get [QUERY](): Query;
  abstract [OF_QUERY](query: Query): Self;
  abstract [OF_AGGREGATES](build: () => readonly [PlanNode, Query]): Aggregated;

  /** Each column's name, type, nullability and metadata. */
  get schema(): readonly Field[] {
    return this[QUERY].fields;
  }

  get columnNames(): string[] {
    return this.schema.map(({ name }) => name);
  }

  /**
   * The rows where every condition is true. A row where one is null is dropped.
   * @example
   * const t = bh.table({ town: ["Ayr", "Cork", "Bath"], rain: [4.5, null, 0.5] });
   * t.filter(col("rain").greater(1)).toArray(); // [{ town: "Ayr", rain: 4.5 }]
   */
  filter(condition: Condition, ...more: Condition[]): Self {
    checkConditions([condition, ...more]);
    return this.#with((input) => filtered(input, [condition, ...more].map(toTerm)));
  }

  /**
   * Only these columns: names, selectors, expressions, or an object whose keys name expressions. An aggregate gives
   * every row its value; `agg` gives one row.
   * @example
   * const t = bh.table({ town: ["Ayr"], low: [2.5], high: [9] });
   * t.select("town", { range: col("high").subtract(col("low")) }).toArray(); // [{ town: "Ayr", range: 6.5 }]
   */
  select(...outputs: Outputs[]): Self {
    return this.#with((input) => selected(input, namedTerms("select", input, outputs)));
  }

  /**
   * All columns and these, which replace any of the same name. They are given as for `select`.
   * @example
   * bh.table({ km: [1.5] }).withColumns({ m: col("km").multiply(1000) }).toArray(); // [{ km: 1.5, m: 1500 }]
   */
  withColumns(...outputs: Outputs[]): Self {
    return this.#with((input) => {
      const names = new Set(this.columnNames);
      const all: (Named | PlanColumn)[] = [...input.columns];
      for (const output of namedTerms("withColumns", input, outputs)) {
        all[names.has(output[0]) ? indexOfColumn(input.columns, output[0]) : all.length] = output;
      }
      return selected(input, all);
    });
  }

  /**
   * All columns but these. With `{ strict: false }`, a name that the table lacks is no error.
   * @example
   * bh.table({ a: [1], b: [2], c: [3] }).drop("a", "c").columnNames; // ["b"]
   */
  drop(...columns: ColumnsThen<StrictOptions>): Self {
    return this.#with((input) => drop(input, columns));
  }

  /**
   * The same columns under new names. It takes an object from old names to new ones, or a function of the old name.
   * With `{ strict: false }`, a name that the table lacks is no error.
   * @example
   * const t = bh.table({ Town: ["Ayr"], Rain: [4.5] });
   * t.rename({ Rain: "mm" }).columnNames; // ["Town", "mm"]
   * t.rename((name) => name.toLowerCase()).columnNames; // ["town", "rain"]
   */
  rename(mapping: Renaming, ...options: [options?: StrictOptions]): Self {
    return this.#with((input) => rename(input, mapping, options));
  }

  /**
   * The rows that have no null in these columns, or without names, in any column. NaN is not null.
   * @example
   * bh.table({ a: [1.5, null], b: [null, "x"] }).dropNulls("a").toArray(); // [{ a: 1.5, b: null }]
   */
  dropNulls(...columns: Columns[]): Self {
    return this.#with((input) => dropNulls(input, columns));
  }

  /**
   * Replaces nulls. A value or an expression fills the columns of its kind: a number fills numbers, and a string strings.
   *
   * Options, in place of a value:
   * - `strategy`: `forward`, `backward`, `min`, `max`, `mean`, `zero` or `one`, for every column.
   * - `limit`: with `forward` or `backward`, the most nulls in a row that are filled.
   * @example
   * const t = bh.table({ rain: [4.5, null], note: ["wet", null] });
   * t.fillNull(0).toArray()[1]; // { rain: 0, note: null }
   * t.fillNull({ strategy: "forward" }).toArray()[1]; // { rain: 4.5, note: "wet" }
   */
  fillNull(...valueOrOptions: [value: Fill] | [options: FillNullOptions]): Self {
    return this.#with((input) => fillNull(input, valueOrOptions));
  }

  /**
   * One row for each combination of these columns' values, or without names, of all columns' values.
   *
   * Options:
   * - `keep`: the `first` of some equal rows (the default), the `last`, `any`, or `none` of them.
   * - `maintainOrder`: false lets the rows come in any order.
   * @example
   * const t = bh.table({ id: ["a", "b", "a"], price: [1.5, 2.5, 3.5] });
   * t.unique("id", { keep: "last" }).column("price").toArray(); // [2.5, 3.5]
   */
  unique(...columns: ColumnsThen<UniqueOptions>): Self {
    return this.#with((input) => unique(input, columns));
  }

  /**
   * Each combination of these columns' values, or without names, of all columns' values, and how many rows have it.
   *
   * Options:
   * - `sort`: true puts the most frequent first. Otherwise they come in order of first appearance.
   * - `normalize`: true gives shares of the rows, in a column named `proportion`.
   * - `name`: another name for the new column.
   * @example
   * const t = bh.table({ sky: ["sun", "rain", "rain"] });
   * t.valueCounts("sky", { sort: true }).toArray(); // [{ sky: "rain", count: 2n }, { sky: "sun", count: 1n }]
   */
  valueCounts(...columns: ColumnsThen<ValueCountsOptions>): Self {
    return this.#with((input) => valueCounts(input, columns));
  }

  /**
   * The rows in order of these names or expressions. Equal rows keep their order.
   *
   * Options, each one value for all keys or an array with one for each:
   * - `descending`: true puts the largest first.
   * - `nullsFirst`: true puts nulls first. By default they go last.
   * @example
   * bh.table({ x: [1.5, null, 3.5] }).sort("x", { descending: true }).column("x").toArray(); // [3.5, 1.5, null]
   */
  sort(...keys: SortArguments): Self {
    return this.#with((input) => sorted(input, orderingOf("sort", withoutSelectors(input.columns, keys))));
  }

  /**
   * The rows at these indices.
   * @example
   * bh.table({ x: ["a", "b", "c"] }).take([2, 0]).column("x").toArray(); // ["c", "a"]
   */
  take(indices: Indices, ...none: never[]): Self {
    checkNoMore("take", none);
    return this.#with((input) => taken(input, this.#keptIndices(indices)));
  }

  /**
   * Up to `length` rows from `start` on, without a copy. A negative start counts from the end.
   * @example
   * bh.table({ x: ["a", "b", "c"] }).slice(1, 1).column("x").toArray(); // ["b"]
   */
  slice(start = 0, length?: number, ...none: never[]): Self {
    checkNoMore("slice", none);
    return this.#with((input) => {
      sliceBounds(0, start, length);
      return sliced(input, start, length);
    });
  }

  /**
   * The last `n` rows, 5 by default. A negative number gives all rows but so many of the first.
   * @example
   * bh.table({ x: ["a", "b", "c"] }).tail(2).column("x").toArray(); // ["b", "c"]
   */
  tail(...rows: [n?: number]): Self {
    return this.#with((input) => tail(input, rowsOfTail(rows)));
  }

  /**
   * `n` rows drawn at random, 1 by default. They keep their order.
   *
   * Options:
   * - `fraction`: a share of the rows, in place of `n`.
   * - `withReplacement`: true lets a row be drawn more than once.
   * - `shuffle`: true gives the rows in random order.
   * - `seed`: a whole number that makes the sample repeatable.
   * @example
   * bh.table({ x: [1, 2, 3, 4] }).sample({ fraction: 0.5, seed: 7 }).numRows; // 2
   */
  sample(...size: [n?: number, options?: SampleOptions] | [options: SampleOptions]): Self {
    return this.#with((input) => sample(input, size));
  }

  /**
   * The rows' numbers as a first column of type uint32. Its `name` is "index" and its `offset` 0 by default.
   * @example
   * bh.table({ x: ["a", "b"] }).withRowIndex("row", 1).toArray(); // [{ row: 1, x: "a" }, { row: 2, x: "b" }]
   */
  withRowIndex(
    ...given: [name?: string, offset?: number] | [name: string, options: RowIndexOptions] | [options: RowIndexOptions]
  ): Self {
    return this.#with((input) => withRowIndex(input, given));
  }

  /**
   * A row for each item of a column of lists, with the other columns repeated. Several columns are taken in step, and
   * must have lists of one length in each row.
   *
   * Options:
   * - `emptyAsNull`: true gives a row with a null for an empty list. By default it gives no row.
   * - `keepNulls`: false gives no row for a null list. By default it gives a row with a null.
   * @example
   * const t = bh.table({ film: ["Up"], tags: [["sad", "fun"]] });
   * t.explode("tags").toArray(); // [{ film: "Up", tags: "sad" }, { film: "Up", tags: "fun" }]
   */
  explode(...columns: ColumnsThen<ExplodeOptions>): Self {
    return this.#with((input) => explode(input, columns));
  }

  /**
   * Replaces these columns of structs, or without names all of them, by a column for each field. With the option
   * `separator`, the new names start with the struct's name and that text.
   * @example
   * const t = bh.table({ at: [{ x: 1.5, y: 2.5 }] });
   * t.unnest("at", { separator: "_" }).toArray(); // [{ at_x: 1.5, at_y: 2.5 }]
   */
  unnest(...columns: ColumnsThen<UnnestOptions>): Self {
    return this.#with((input) => unnest(input, columns));
  }

  /**
   * Makes a wide table long: the columns `on` are stacked into one, in a type that holds them all, beside a column
   * of their names. By default they are all the columns that are not in `index`.
   *
   * Options:
   * - `index`: the columns that are repeated beside each value.
   * - `variableName`, `valueName`: the new columns' names, in place of "variable" and "value".
   * @example
   * const long = bh.table({ town: ["Ayr"], low: [2.5], high: [9.5] }).unpivot(["low", "high"], { index: "town" });
   * long.toArray(); // [{ town: "Ayr", variable: "low", value: 2.5 }, { town: "Ayr", variable: "high", value: 9.5 }]
   */
  unpivot(...given: [on?: Columns, options?: UnpivotOptions] | [options: UnpivotOptions]): Self {
    return this.#with((input) => unpivot(input, given));
  }

  /**
   * Makes a long table wide: each value of the column `on` becomes a column. A Table finds those values at once, and so
   * computes its rows. A Stream must be given them as `onColumns`.
   *
   * Options:
   * - `index`: the result has a row for each combination of these columns.
   * - `values`: the columns that fill the cells. If one of these two is left out, it is all the other columns.
   * - `aggregateFunction`: `first`, `last`, `min`, `max`, `sum`, `mean`, `median`, `len`, or an aggregate of
   *   `bh.element()`. Without it, two rows for one cell are an error. An empty cell is null, or for `sum` and `len`, 0.
   * - `onColumns`: the values that get a column, in order.
   * - `sortColumns`: true puts the new columns in order of their values.
   * - `columnNaming`, `separator`: several `values`, or `"combine"`, give names such as `rain_May`.
   * - `maintainOrder`: false lets the rows come in any order.
   * @example
   * const t = bh.table({ town: ["Ayr", "Ayr"], month: ["May", "June"], rain: [4.5, 2.5] });
   * t.pivot("month", { index: "town", values: "rain" }).toArray(); // [{ town: "Ayr", May: 4.5, June: 2.5 }]
   */
  pivot(
    ...given:
      | [on: Columns, options: PivotOptions]
      | [on: Columns, onColumns: Labels, options: PivotOptions]
      | [options: PivotOptions]
  ): Self {
    return this[OF_QUERY](pivot(this[QUERY], given));
  }

  /**
   * Gives each row the row of `other` whose key is closest to its own, or nulls if there is none. Rows keep their order,
   * and neither table has to be sorted. `other` must fit in memory.
   *
   * Options:
   * - `on`, or `leftOn` and `rightOn`: the key, which is a number, a time or a string.
   * - `by`, or `byLeft` and `byRight`: columns that must be equal too.
   * - `strategy`: the last row at or before the key (`backward`, the default), the first at or after it (`forward`), or
   *   the `nearest`.
   * - `tolerance`: the greatest distance. For times it is text such as "90m", in which a day has 24 hours.
   * - `allowExactMatches`: false passes over equal keys.
   * - `coalesce`: false keeps the other's key, even if it has the same name.
   * - `suffix`: is added to the other's names that this table has too, in place of `_right`.
   * @example
   * const prices = bh.table({ at: [1, 5], price: [9.5, 8.5] });
   * bh.table({ at: [0, 4, 7] }).joinAsof(prices, "at").column("price").toArray(); // [null, 9.5, 8.5]
   */
  joinAsof<Other extends Table | Stream>(other: Other, ...given: AsofArguments): Other extends Stream ? Stream : Self {
    return paired("joinAsof", this, other, (left, right) => joinAsof(left, right, given)) as never;
  }

  /**
   * The pairs of rows that meet all these conditions. Inequalities between the two tables are searched for, so not every
   * pair is tested. Rows come in the order of `join`.
   *
   * Options:
   * - `how`: `inner` (the default), `left`, `right`, `full`, `semi` or `anti`.
   * - `suffix`: is added to the other's names that this table has too, in place of `_right`. Conditions use those names.
   * - `maintainOrder`: false lets the rows come in any order.
   * @example
   * const bands = bh.table({ band: ["low", "high"], from: [0, 10], to: [10, 99] });
   * const t = bh.table({ wind: [12, 3] }).joinWhere(bands, col("wind").ge(col("from")), col("wind").lt(col("to")));
   * t.column("band").toArray(); // ["high", "low"]
   */
  joinWhere<Other extends Table | Stream>(
    other: Other,
    ...predicates: WhereArguments
  ): Other extends Stream ? Stream : Self {
    return paired("joinWhere", this, other, (left, right) => joinWhere(left, right, predicates)) as never;
  }

  /**
   * Groups the rows by windows of a column of times or integers, which does not have to be sorted. Go on with `agg`.
   * The result is sorted by the further keys and then by time. Windows without rows are left out.
   *
   * Options:
   * - `every`: the step between windows, such as "15m", "1d", "1w" or "1mo". Days and months follow the column's zone.
   * - `period`: their length, if it is not `every`. A longer one makes them overlap.
   * - `offset`: moves them all.
   * - `closed`: which ends belong to a window: `left` (the default), `right`, `both` or `none`.
   * - `label`: the column shows a window's `left` end (the default), its `right` end, or its first `datapoint`.
   * - `groupBy`: further keys.
   * - `startBy`: the first starts at a multiple of `every` (`window`, the default), at the first `datapoint`, or on a
   *   weekday such as `sunday`.
   * - `includeBoundaries`: true adds the columns `_lower_boundary` and `_upper_boundary`.
   * @example
   * const t = bh.table({ day: bh.array(["2024-05-30", "2024-05-31", "2024-06-01"], "date32"), rain: [1.5, 2, 4] });
   * t.groupByDynamic("day", { every: "1mo" }).agg(col("rain").sum()).column("rain").toArray(); // [3.5, 4]
   */
  groupByDynamic(...given: [indexColumn: string | Expr, options: GroupByDynamicOptions]): DynamicGroups<Aggregated> {
    return new DynamicGroups(this, given);
  }

  /**
   * The optimised plan, as text with each step above its inputs. The query does not run.
   * @example
   * bh.table({ x: [2, 1] }).sort("x").head(1).plan().split("\n")[1]; // "  Top 1 by x"
   */
  plan(...none: never[]): string {
    checkNoMore("plan", none);
    return describePlan(this[QUERY]);
  }

  /** The plan may run after the indices' own handle has been disposed of. */
  #keptIndices(indices: Indices): ChunkedData {
    return this[QUERY].isStream ? kept(indicesOf(indices)) : indicesOf(indices);
  }

  #with(verb: (input: PlanNode) => PlanNode): Self {
    const query = this[QUERY];
    return this[OF_QUERY](new Query(verb(query.node), [query], query.metadata));
  }
}

/** A join of two frames, which is a Stream if either is. */
function paired(
  verb: string,
  left: Frame<unknown>,
  right: unknown,
  join: (left: PlanNode, right: PlanNode) => PlanNode,
): unknown {
  const query = left[QUERY];
  if (!(right instanceof Frame))
    throw new BroadheadError(
      "type",
      `${verb} takes a Table or a Stream, not ${showValue(right)}. Make one with bh.table.`,
    );
  const other = right[QUERY];
  return (other.isStream ? right : left)[OF_QUERY](new Query(join(query.node, other.node), [query, other]));
}

export function joinFrames(left: Frame<unknown>, right: unknown, given: readonly unknown[]): unknown {
  return paired("join", left, right, (one, other) => joined(one, other, joinSettingsOf(given)));
}

/** Rows in windows of time. */
export class DynamicGroups<Aggregated> {
  readonly #frame: Frame<unknown, Aggregated>;
  readonly #windows: Windows;

  /** Only the engine calls this. Make one with `groupByDynamic`. */
  constructor(frame: Frame<unknown, Aggregated>, given: readonly unknown[]) {
    [this.#frame, this.#windows] = [frame, windowsOf(frame[QUERY].node, given)];
  }

  /**
   * A row for each window that has rows: its keys, its label, and then these aggregates.
   * @example
   * bh.table({ km: [1, 4, 12] }).groupByDynamic("km", { every: 10 }).agg({ n: bh.countAll() }).numRows; // 2
   */
  agg(...outputs: Outputs[]): Aggregated {
    return this.#frame[OF_AGGREGATES](() => {
      const query = this.#frame[QUERY];
      const { keys, index } = this.#windows;
      const values = namedTerms("agg", withoutKeys(query.node, [...keys, index]), outputs);
      return [aggregatedByWindows(query.node, this.#windows, values), query];
    });
  }
}
