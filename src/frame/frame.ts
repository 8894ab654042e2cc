// The verbs that Tables and Streams share. Each checks its arguments and adds to the plan, and runs nothing.

import { fromValues, inferType } from "../arrow/build.js";
import { type ChunkedData, oneChunk } from "../arrow/data.js";
import { showValue } from "../arrow/infer.js";
import { type Field, isInteger, typeName, types } from "../arrow/type.js";
import { BroadheadError } from "../errors.js";
import type { PlanNode } from "../plan/node.js";
import type { PlanColumn } from "../plan/term.js";
import { joined } from "../plan/verbs/join.js";
import { columnNamed, indexOfColumn, type Named } from "../plan/verbs/resolve.js";
import { distinctRows, sliced, sorted, taken } from "../plan/verbs/rows.js";
import { filtered, selected } from "../plan/verbs/select.js";
import { decoded, placeholder } from "../primitives/rows/row-expr.js";
import { Column, columnData } from "./column.js";
import { describePlan } from "./compute.js";
import type { Expr } from "./expr.js";
import { sliceBounds } from "./holding.js";
import { joinSettingsOf, type Names, readNames } from "./join-options.js";
import { isColumnLike, kept, toTerm } from "./operands.js";
import { maintainsOrder, type OrderOptions, orderingOf, type SortArguments, splitOptions } from "./ordering.js";
import { namedTerms, type Outputs } from "./outputs.js";
import { Query } from "./query.js";

/** The property that gives a frame's query. It throws if the frame has been disposed of. */
export const QUERY: unique symbol = Symbol("query");
/** The method that makes a frame of the same kind for another query. */
export const OF_QUERY: unique symbol = Symbol("of query");

export type Condition = Expr | Column | readonly (boolean | null)[];
export type Indices = Column | ArrayLike<number | bigint | null>;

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

export abstract class Frame<Self> {
  abstract get [QUERY](): Query;
  abstract [OF_QUERY](query: Query): Self;

  /** Each column's name, type, nullability and metadata. */
  get schema(): readonly Field[] {
    return this[QUERY].fields;
  }

  get columnNames(): string[] {
    return this.schema.map(({ name }) => name);
  }

  /** The rows where every condition is true. */
  filter(condition: Condition, ...more: Condition[]): Self {
    return this.#with((input) => filtered(input, [condition, ...more].map(toTerm)));
  }

  /** Only these columns. An aggregate gives every row its value; `agg` gives one row. */
  select(...outputs: Outputs[]): Self {
    return this.#with((input) => selected(input, namedTerms("select", outputs)));
  }

  /** All columns and these, which replace any of the same name. */
  withColumns(...outputs: Outputs[]): Self {
    return this.#with((input) => {
      const names = new Set(this.columnNames);
      const all: (Named | PlanColumn)[] = [...input.columns];
      for (const output of namedTerms("withColumns", outputs)) {
        all[names.has(output[0]) ? indexOfColumn(input.columns, output[0]) : all.length] = output;
      }
      return selected(input, all);
    });
  }

  /** All columns but these. */
  drop(...names: string[]): Self {
    return this.#with((input) => {
      const dropped = new Set(names.map((name) => columnNamed(input.columns, name)));
      return selected(
        input,
        input.columns.filter((column) => !dropped.has(column)),
      );
    });
  }

  /** The first row with each combination of these columns' values, or without names, of all columns' values. */
  unique(...names: Names[] | [...Names[], OrderOptions]): Self {
    return this.#with((input) => {
      const [given, { maintainOrder }] = splitOptions("unique", names, ["maintainOrder"]);
      const keys = given.flat().length === 0 ? [] : readNames(given.flat());
      if (!keys) throw new BroadheadError("type", `unique takes the names of columns, not ${showValue(given.flat())}.`);
      return distinctRows(input, keys, maintainsOrder("unique", maintainOrder));
    });
  }

  /** The rows in order of these names or expressions. Equal rows keep their order, and nulls go last by default. */
  sort(...keys: SortArguments): Self {
    return this.#with((input) => sorted(input, orderingOf("sort", keys)));
  }

  /** The rows at these indices. */
  take(indices: Indices): Self {
    return this.#with((input) => taken(input, this.#keptIndices(indices)));
  }

  /** Up to `length` rows from `start` on, without a copy. A negative start counts from the end. */
  slice(start = 0, length?: number): Self {
    return this.#with((input) => {
      sliceBounds(0, start, length);
      return sliced(input, start, length);
    });
  }

  /** The optimised plan, as text with each step above its inputs. The query does not run. */
  plan(): string {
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

/** The join of two frames, which is a Stream if either is. */
export function joinFrames(left: Frame<unknown>, right: unknown, on: unknown): unknown {
  const query = left[QUERY];
  if (!(right instanceof Frame))
    throw new BroadheadError("type", "join takes a Table or a Stream. Make one with bh.table.");
  const other = right[QUERY];
  return (other.isStream ? right : left)[OF_QUERY](
    new Query(joined(query.node, other.node, joinSettingsOf(on)), [query, other]),
  );
}
