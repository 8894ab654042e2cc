import type { Vector } from "apache-arrow";
import { toArrowJsVector } from "../arrow/apache-arrow.js";
import { type ChunkedData, type ScalarData, sliceChunked } from "../arrow/data.js";
import { type DataType, type Field, field } from "../arrow/type.js";
import { toValues } from "../arrow/values.js";
import { scoped } from "../device/buffer.js";
import { displayColumn, type Rendering } from "../display/display.js";
import type { ColumnPlots } from "../display/plot.js";
import { BroadheadError } from "../errors.js";
import { describeTrace, type Trace } from "../exec/trace.js";
import { callFunction } from "../functions/index.js";
import type { Term } from "../plan/term.js";
import { disposedError, hold, letGo, sliceBounds } from "./holding.js";
import type { ColumnMethods } from "./methods.js";
import { kept, OUTPUT_NAME, operatorError, TERM } from "./operands.js";
import { formOf, type ToArrayOptions, valuesOf } from "./plain-values.js";
import type { Table } from "./table.js";
import { type Count, counted, type Padded } from "./uncounted.js";
import type { Vocabulary } from "./vocabulary/index.js";

/** Where a column came from. */
export interface Origin {
  readonly field?: Field;
  /** False if importing it copied it. */
  readonly zeroCopy?: boolean;
  readonly trace?: Trace;
  /** Set when the data is padded, and this says how many of its rows exist. */
  readonly count?: Count;
}

/** The method that gives a column's data, which is left padded if asked. */
const DATA: unique symbol = Symbol("data");
const FIELD: unique symbol = Symbol("field");

export const wrapColumn = (data: ChunkedData, origin: Origin = {}): Column => new Column(data, origin);
export const columnData = (column: Column): ChunkedData => column[DATA](false).data;
/** The data as it is, which takes no wait. */
export const paddedData = (column: Column): Padded => column[DATA](true);
export const columnField = (column: Column): Field => column[FIELD];

export interface Column extends ColumnMethods, Vocabulary<Column, number | null> {
  /** Count, nulls, mean, standard deviation, minimum, quartiles and maximum. */
  describe(): Table;
  /** A histogram or a bar chart of the values. */
  get plot(): ColumnPlots;
}

/** An immutable column of Arrow data. Every compute function is a method of it. */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: call.ts installs the methods that call functions or give tables.
export class Column {
  #data?: ChunkedData;
  #count?: Count;
  #length: number;
  readonly #origin: Origin;
  readonly type: DataType;

  /** Only the engine calls this. Make a column with `array`. */
  constructor(data: ChunkedData, origin: Origin) {
    hold(data);
    this.#data = data;
    this.#count = origin.count;
    this.#count?.buffer.retain();
    this.#length = data.length;
    this.#origin = origin;
    this.type = data.type;
  }

  [DATA](mayBePadded: boolean): Padded {
    if (!this.#data) throw disposedError("column");
    if (mayBePadded && this.#count?.isKnown === false) return { data: this.#data, count: this.#count };
    if (this.#count) this.#replace(counted(this.#data, this.#count));
    return { data: this.#data };
  }

  get [FIELD](): Field {
    return this.#origin.field ?? field("", this.type);
  }

  [TERM](): Term {
    return { kind: "data", data: kept(columnData(this)) };
  }

  [OUTPUT_NAME](): string | undefined {
    return this.name || undefined;
  }

  #replace(data?: ChunkedData): void {
    if (data) hold(data);
    if (this.#data) letGo(this.#data);
    this.#count?.buffer.release();
    this.#length = data?.length ?? (this.#count ? 0 : this.#length);
    this.#data = data;
    this.#count = undefined;
  }

  get length(): number {
    return this.#count ? columnData(this).length : this.#length;
  }

  /** Keeps it from being taken for an object of names or options. */
  get [Symbol.toStringTag](): string {
    return "Column";
  }

  /** Its name in the table that it came from, or else empty. */
  get name(): string {
    return columnField(this).name;
  }

  /** False if the data had to be copied when it was imported. */
  get zeroCopy(): boolean {
    return this.#origin.zeroCopy ?? true;
  }

  /** The number of rows that are null. */
  get nullCount(): number {
    return scoped(() => {
      const counted = callFunction("count", [columnData(this)], { mode: "only_null" }) as ScalarData;
      return Number(toValues(counted.scalar)[0]);
    });
  }

  /** Up to `length` rows from `start` on, without a copy. A negative start counts from the end. */
  slice(start = 0, length?: number): Column {
    return new Column(sliceChunked(columnData(this), ...sliceBounds(this.length, start, length)), {
      ...this.#origin,
      count: undefined,
    });
  }

  /** One row as a plain value. A negative index counts from the end. */
  at(index: number): unknown {
    if (!Number.isInteger(index) || index >= this.length || index < -this.length) {
      throw new BroadheadError("index", `at: Index ${index} out of bounds for ${this.length} rows`);
    }
    return valuesOf(sliceChunked(columnData(this), index < 0 ? index + this.length : index, 1))[0];
  }

  /**
   * The rows as plain values: null for null, and bigint for 64-bit integers.
   * @example bh.array([1, null]).toArray({ integers: "number" }); // [1, null]
   */
  toArray<Value = unknown>(options?: ToArrayOptions): Value[] {
    return valuesOf(columnData(this), formOf(options)) as Value[];
  }

  /** The rows, for `JSON.stringify`. An integer that a number cannot hold exactly is text. */
  toJSON(): unknown[] {
    return valuesOf(columnData(this), "json");
  }

  /** Stops `column > 1` and `column * 2`, which JavaScript would answer with nonsense. */
  valueOf(): never {
    throw operatorError();
  }

  /** The column as a notebook shows it in plain text. */
  toString(): string {
    return this.#data ? displayColumn(columnData(this), this.name)["text/plain"] : "[disposed Column]";
  }

  /** The same memory as an apache-arrow Vector. */
  toArrow(): Vector {
    return toArrowJsVector(columnData(this));
  }

  /** The kernels that made it, where they ran, and why there. */
  explain(): string {
    return describeTrace(this.#origin.trace ?? []);
  }

  /** Frees its memory now, unless something else shares it. Without this, the garbage collector does. */
  dispose(): void {
    this.#replace();
  }

  [Symbol.for("Jupyter.display")](): Rendering {
    return displayColumn(columnData(this), this.name);
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
