import { setImmediate } from "node:timers/promises";
import type { Table as ArrowTable } from "apache-arrow";
import { toArrowJsTable } from "../arrow/apache-arrow.js";
import { sliceChunked, type TableData } from "../arrow/data.js";
import { tabulate } from "../arrow/heap.js";
import type { Field } from "../arrow/type.js";
import { recordMaker } from "../arrow/values.js";
import { describe } from "../display/describe.js";
import { displayTable, type Rendering } from "../display/display.js";
import { TablePlots } from "../display/plot.js";
import { BroadheadError } from "../errors.js";
import { aggregated } from "./aggregate.js";
import { computeInBackground } from "./background.js";
import { callValues, toTerm } from "./call.js";
import { type Column, valuesOf, wrapColumn } from "./column.js";
import type { Expr } from "./expr.js";
import { type GroupBy, groupTable } from "./group-by.js";
import { disposedError, sliceBounds } from "./holding.js";
import { distinctRows, type JoinOptions, joined } from "./join.js";
import { namedTerms, type Outputs } from "./outputs.js";
import { filtered, type Output, selected } from "./pipeline.js";
import { Relation } from "./relation.js";
import { checkedCount, orderingOf, type SortArguments, sorted } from "./sort.js";
import { indexOfColumn } from "./term.js";
import { describeTrace } from "./trace.js";

export let wrapRelation: (relation: Relation) => Table;
export let relationOf: (table: Table) => Relation;

/** Columns that had to be copied when they were imported. */
const copied = new WeakSet<object>();

/** `zeroCopy` is false for the columns that were copied. */
export function wrapTable(data: TableData, zeroCopy: boolean | readonly boolean[] = true): Table {
  data.columns.forEach((column, i) => {
    if (!(typeof zeroCopy === "boolean" ? zeroCopy : zeroCopy[i])) copied.add(column);
  });
  return wrapRelation(Relation.of(data));
}

/** Computes it, if need be. */
export function tableData(table: Table): TableData {
  return relationOf(table).data();
}

/**
 * Immutable named columns of one length. Its verbs check names and types at once, and run when the result is read.
 * Filters, expressions and an aggregate that follow each other run as one pass over the data.
 */
export class Table {
  #relation?: Relation;

  static {
    wrapRelation = (relation) => new Table(relation);
    relationOf = (table) => {
      if (!table.#relation) throw disposedError("table");
      return table.#relation;
    };
  }

  private constructor(relation: Relation) {
    this.#relation = relation.retain();
  }

  /** Keeps it from being taken for an object of names or options. */
  get [Symbol.toStringTag](): string {
    return "Table";
  }

  /** Each column's name, type, nullability and metadata. */
  get schema(): readonly Field[] {
    return relationOf(this).fields;
  }

  get columnNames(): string[] {
    return this.schema.map(({ name }) => name);
  }

  get numRows(): number {
    return tableData(this).length;
  }

  /** A column by name or position. */
  column(which: string | number): Column {
    const index = typeof which === "number" ? which : indexOfColumn(this.schema, which);
    const field = this.schema[index];
    if (!field) throw new BroadheadError("index", `There is no column ${index} among ${this.schema.length}.`);
    const data = tableData(this).columns[index];
    return wrapColumn(data, { field, zeroCopy: !copied.has(data), trace: relationOf(this).trace });
  }

  /** The rows where the condition is true. */
  filter(condition: Expr | Column | readonly (boolean | null)[]): Table {
    return new Table(filtered(relationOf(this), toTerm(condition)));
  }

  /** Only these columns. An aggregate gives every row its value; `agg` gives one row. */
  select(...outputs: Outputs[]): Table {
    return new Table(selected(relationOf(this), namedTerms("select", outputs)));
  }

  /** All columns and these, which replace any of the same name. */
  withColumns(...outputs: Outputs[]): Table {
    const names = this.columnNames;
    const all: Output[] = names.map((_, index) => index);
    for (const output of namedTerms("withColumns", outputs)) {
      all[names.includes(output[0]) ? indexOfColumn(this.schema, output[0]) : all.length] = output;
    }
    return new Table(selected(relationOf(this), all));
  }

  /** All columns but these. */
  drop(...names: string[]): Table {
    const dropped = names.map((name) => indexOfColumn(this.schema, name));
    const kept = [...this.schema.keys()].filter((index) => !dropped.includes(index));
    return new Table(selected(relationOf(this), kept));
  }

  groupBy(...keys: Outputs[]): GroupBy {
    return groupTable(this, keys);
  }

  /**
   * A hash join: this table's columns, then the other's without its keys. Rows come in this table's order, each with its
   * matches in the other's order, and then in a right or full join the other's unmatched rows. Null keys never match.
   */
  join(other: Table, on: string | readonly string[] | JoinOptions): Table {
    if (!(other instanceof Table)) throw new BroadheadError("type", "join takes a Table. Make one with bh.table.");
    return new Table(joined(relationOf(this), relationOf(other), on));
  }

  /** The first row with each combination of these columns' values, or without names, of all columns' values. */
  unique(...names: (string | readonly string[])[]): Table {
    return new Table(distinctRows(relationOf(this), names));
  }

  /** One row of aggregates over the whole table. */
  agg(...outputs: Outputs[]): Table {
    return new Table(aggregated(relationOf(this), [], namedTerms("agg", outputs)));
  }

  /** The rows in order of these names or expressions. Equal rows keep their order, and nulls go last by default. */
  sort(...keys: SortArguments): Table {
    return new Table(sorted(relationOf(this), orderingOf("sort", keys)));
  }

  /** The first rows. Straight after `sort`, they are found without sorting the others. */
  head(rows = 5): Table {
    return this.slice(0, checkedCount("head", rows));
  }

  /** The rows at these indices. */
  take(indices: Column | ArrayLike<number | bigint | null>): Table {
    return wrapTable(callValues("take", [this, indices])[0] as TableData);
  }

  /** Up to `length` rows from `start` on, without a copy. A negative start counts from the end. */
  slice(start = 0, length?: number): Table {
    sliceBounds(0, start, length);
    const whole = relationOf(this);
    const first = start >= 0 && length !== undefined ? whole.recipe?.first?.(start + length) : undefined;
    const relation = first ? Relation.lazy(whole.schema, first) : whole;
    const run = ([data]: readonly TableData[]): TableData => {
      const bounds = sliceBounds(data.length, start, length);
      return { ...data, length: bounds[1], columns: data.columns.map((column) => sliceChunked(column, ...bounds)) };
    };
    return new Table(Relation.lazy(relation.schema, { name: "slice", inputs: [relation], reads: () => [], run }));
  }

  /** Count, nulls, mean, standard deviation, minimum, quartiles and maximum of each column. */
  describe(): Table {
    return wrapTable(describe(tableData(this)));
  }

  /** Histograms, and bar, line and scatter plots, of the columns. */
  get plot(): TablePlots {
    return new TablePlots(this);
  }

  /** Computes the table now, and serves other events meanwhile. After an abort the table can still be computed. */
  async collect({ signal }: { signal?: AbortSignal } = {}): Promise<this> {
    signal?.throwIfAborted();
    for (const step of relationOf(this).pending()) {
      await setImmediate(undefined, { signal });
      if (relationOf(this).recipe) await computeInBackground(step, signal);
    }
    return this;
  }

  /** The rows as objects of plain values: null for null, and bigint for 64-bit integers. */
  toArray<Row = Record<string, unknown>>(): Row[] {
    const { columns, length } = tableData(this);
    const values = columns.map(valuesOf);
    const record = recordMaker(this.columnNames);
    return tabulate(length, (row) => record(values.map((column) => column[row])) as Row);
  }

  /** The same memory as an apache-arrow Table. */
  toArrow(): ArrowTable {
    return toArrowJsTable(tableData(this));
  }

  /** Computes the table, and tells which kernels ran, where, and why there. */
  explain(): string {
    tableData(this);
    return describeTrace(relationOf(this).trace);
  }

  /** Frees its memory now, unless something else shares it. Without this, the garbage collector does. */
  dispose(): void {
    this.#relation?.release();
    this.#relation = undefined;
  }

  [Symbol.for("Jupyter.display")](): Rendering {
    return displayTable(tableData(this));
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.#relation ? displayTable(tableData(this))["text/plain"] : "[disposed Table]";
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
