import type { Table as ArrowTable } from "apache-arrow";
import { toArrowJsTable } from "../arrow/apache-arrow.js";
import type { TableData } from "../arrow/data.js";
import { tabulate } from "../arrow/heap.js";
import { recordMaker, type ValueForm } from "../arrow/values.js";
import { describe } from "../display/describe.js";
import { displayTable, type Rendering } from "../display/display.js";
import { TablePlots } from "../display/plot.js";
import { BroadheadError, checkNoMore } from "../errors.js";
import { describeTrace, type Trace } from "../exec/trace.js";
import type { WriteOptions } from "../io/options.js";
import { writeBatches } from "../io/write.js";
import type { PlanNode } from "../plan/node.js";
import { aggregated } from "../plan/verbs/aggregate.js";
import { indexOfColumn } from "../plan/verbs/resolve.js";
import { type Column, wrapColumn } from "./column.js";
import { type CollectOptions, checkCollecting, collect, computeNow } from "./compute.js";
import { Frame, type Indices, joinFrames, OF_AGGREGATES, OF_QUERY, QUERY } from "./frame.js";
import { GroupBy } from "./group-by.js";
import { disposedError } from "./holding.js";
import type { JoinArguments } from "./join-options.js";
import { checkedCount } from "./ordering.js";
import { namedTerms, type Outputs } from "./outputs.js";
import { formOf, type ToArrayOptions, valuesOf } from "./plain-values.js";
import { Query } from "./query.js";
import type { Stream } from "./stream.js";
import { rowsOfTail } from "./verbs/rows.js";

/** Columns that had to be copied when they were imported. */
const copied = new WeakSet<object>();

/** `zeroCopy` is false for the columns that were copied. */
export function wrapTable(data: TableData, zeroCopy: boolean | readonly boolean[] = true, trace?: Trace): Table {
  data.columns.forEach((column, i) => {
    if (!(typeof zeroCopy === "boolean" ? zeroCopy : zeroCopy[i])) copied.add(column);
  });
  return new Table(Query.of(data, trace));
}

/** Computes it, if need be. */
export function tableData(table: Table): TableData {
  return computeNow(table[QUERY]);
}

/**
 * Immutable named columns of one length. Its verbs check names and types at once, and build a plan that is optimised and
 * run when the result is read.
 */
export class Table extends Frame<Table, Table> {
  #query?: Query;
  /** The rows that `head` or `tail` asked for, all of which are shown. */
  #shownRows?: number;

  /** Only the engine calls this. Make a table with `table` or `read`. */
  constructor(query: Query) {
    super();
    if (!(query instanceof Query)) throw new BroadheadError("type", "Make a table with bh.table, not with new.");
    this.#query = query.retain();
  }

  get [QUERY](): Query {
    if (!this.#query) throw disposedError("table");
    return this.#query;
  }

  [OF_QUERY](query: Query): Table {
    return new Table(query);
  }

  [OF_AGGREGATES](build: () => readonly [PlanNode, Query]): Table {
    const [node, input] = build();
    return new Table(new Query(node, [input]));
  }

  /** Keeps it from being taken for an object of names or options. */
  get [Symbol.toStringTag](): string {
    return "Table";
  }

  /** The number of rows. Asking for it computes the table. */
  get numRows(): number {
    return tableData(this).length;
  }

  /** A column by name or position. */
  column(which: string | number): Column {
    const index = typeof which === "number" ? which : indexOfColumn(this[QUERY].node.columns, which);
    if (!this.schema[index])
      throw new BroadheadError("index", `There is no column ${index} among ${this.schema.length}.`);
    const { columns, fields } = tableData(this);
    return wrapColumn(columns[index], {
      field: fields[index],
      zeroCopy: !copied.has(columns[index]),
      trace: this[QUERY].trace,
    });
  }

  /**
   * The rows in groups, by names, expressions or an object that names expressions. Go on with `agg`, `head` or `topK`.
   * Groups come in order of first appearance, unless the option `maintainOrder` is false. Null is a key like any other.
   * @example
   * const t = bh.table({ town: ["Ayr", "Ayr"], rain: [4.5, 1] });
   * t.groupBy("town").agg(col("rain").sum()).toArray(); // [{ town: "Ayr", rain: 5.5 }]
   */
  groupBy(...keys: Outputs[]): GroupBy {
    return new GroupBy(this, keys);
  }

  /**
   * Pairs the rows whose keys are equal: this table's columns, then the other's without its keys. Rows come in this
   * table's order, each with its matches in the other's order, and then in a right or full join the other's unmatched
   * rows. Null keys never match.
   *
   * Options:
   * - `on`, or `leftOn` and `rightOn`: the keys' names.
   * - `how`: `inner` (the default), `left`, `right`, `full`, `semi`, `anti` or `cross`.
   * - `where`: a further condition for a pair of rows to match.
   * - `suffix`: is added to the other's names that this table has too, in place of `_right`.
   * - `maintainOrder`: false lets the rows come in any order.
   * @example
   * const towns = bh.table({ id: [1], town: ["Ayr"] });
   * bh.table({ id: [1, 2] }).join(towns, "id", { how: "left" }).column("town").toArray(); // ["Ayr", null]
   */
  join(other: Table, ...on: JoinArguments): Table;
  join(other: Stream, ...on: JoinArguments): Stream;
  join(other: Table | Stream, ...on: JoinArguments): Table | Stream {
    return joinFrames(this, other, on) as Table | Stream;
  }

  /**
   * One row of aggregates over the whole table. They are given as for `select`.
   * @example
   * bh.table({ rain: [4.5, 1] }).agg({ days: bh.countAll(), most: col("rain").max() }).toArray(); // [{ days: 2n, most: 4.5 }]
   */
  agg(...outputs: Outputs[]): Table {
    const query = this[QUERY];
    return new Table(new Query(aggregated(query.node, [], namedTerms("agg", query.node, outputs)), [query]));
  }

  /**
   * The first rows, 5 by default. After `sort`, they are found without sorting the others.
   * @example
   * bh.table({ x: ["c", "a", "b"] }).sort("x").head(2).column("x").toArray(); // ["a", "b"]
   */
  head(rows = 5, ...none: never[]): Table {
    checkNoMore("head", none);
    const first = this.slice(0, checkedCount("head", rows));
    first.#shownRows = rows;
    return first;
  }

  override tail(...rows: [n?: number]): Table {
    const last = super.tail(...rows);
    if (rowsOfTail(rows) > 0) last.#shownRows = rowsOfTail(rows);
    return last;
  }

  // A table's rows are taken at once.
  override take(indices: Indices, ...none: never[]): Table {
    using lazy = super.take(indices, ...none);
    tableData(lazy);
    return new Table(lazy[QUERY]);
  }

  /**
   * Count, nulls, mean, standard deviation, minimum, quartiles and maximum of each column.
   * @example
   * bh.table({ rain: [4.5, null, 1.5] }).describe().column("rain").slice(0, 3).toArray(); // [2, 1, 3]
   */
  describe(): Table {
    return wrapTable(describe(tableData(this)));
  }

  /** Histograms, and bar, line and scatter plots, of the columns. */
  get plot(): TablePlots {
    return new TablePlots(this);
  }

  /** Computes the table now, and serves other events meanwhile. After an abort the table can still be computed. */
  async collect(options: CollectOptions = {}): Promise<this> {
    checkCollecting(options);
    await collect(this[QUERY], options);
    return this;
  }

  /** Writes an Arrow IPC, Parquet, CSV or JSON Lines file. If that fails, a file already there is left whole. */
  async write(path: string | URL, options?: WriteOptions): Promise<void> {
    using own = new Table(this[QUERY]);
    await writeBatches(
      path,
      options,
      own[QUERY],
      (function* () {
        yield tableData(own);
      })(),
    );
  }

  /** The rows as objects of plain values: null for null, and bigint for 64-bit integers. */
  toArray<Row = Record<string, unknown>>(options?: ToArrayOptions): Row[] {
    return this.#rows(formOf(options));
  }

  /** The rows, for `JSON.stringify`. An integer that a number cannot hold exactly is text. */
  toJSON(): Record<string, unknown>[] {
    return this.#rows("json");
  }

  /** The table as a notebook shows it in plain text. */
  override toString(): string {
    return this.#query ? displayTable(tableData(this), { rows: this.#shownRows })["text/plain"] : "[disposed Table]";
  }

  #rows<Row>(form: ValueForm): Row[] {
    const { columns, length } = tableData(this);
    const values = columns.map((column) => valuesOf(column, form));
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
    return describeTrace(this[QUERY].trace);
  }

  /** Frees its memory now, unless something else shares it. Without this, the garbage collector does. */
  dispose(): void {
    this.#query?.release();
    this.#query = undefined;
  }

  [Symbol.for("Jupyter.display")](): Rendering {
    return displayTable(tableData(this), { rows: this.#shownRows });
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
