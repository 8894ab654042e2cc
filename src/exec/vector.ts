// A batch's columns. A vector says how to get its values, and gets them only when something reads it. So a filter or a
// join moves no column: it only notes which rows of each are meant.

import { type ArrayData, type ChunkedData, oneChunk, sliceChunked } from "../arrow/data.js";
import { layoutOf, widthOf } from "../arrow/layout.js";
import { type DataType, types } from "../arrow/type.js";
import { currentDevice } from "../device/current.js";
import type { UndecodedColumn } from "../io/source.js";
import { MOST_FUSED_TERMS } from "../plan/bind.js";
import { checked } from "../primitives/columns/checked.js";
import { concatenate } from "../primitives/columns/concatenate.js";
import { ready, readyIfKnown } from "../primitives/columns/ready.js";
import { Selection } from "../primitives/compact.js";
import { evaluate } from "../primitives/evaluate.js";
import { gather } from "../primitives/gather.js";
import { converted } from "../primitives/rows/basic-ops.js";
import { stepped } from "../primitives/rows/positions.js";
import { fitsArgument } from "../primitives/rows/resolve.js";
import { apply, column, lookup, position, type RowExpr, word } from "../primitives/rows/row-expr.js";
import type { Arena } from "./arena.js";

/** Gives vectors as row expressions, each once, for the kernels of one operation. */
export class Reader {
  readonly #exprs = new Map<Vector, RowExpr>();

  read(vector: Vector): RowExpr {
    const expr = this.#exprs.get(vector) ?? vector.exprIn(this);
    this.#exprs.set(vector, expr);
    return expr;
  }
}

/**
 * A vector can be computed for all its rows without an error that the query as written would not raise, even for rows
 * that a pending predicate drops. Whatever reads one must do so within an operation.
 */
export abstract class Vector {
  #data?: ArrayData;

  constructor(
    readonly type: DataType,
    readonly length: number,
    protected readonly arena: Arena,
  ) {}

  /** Its values, if they have been computed. */
  get known(): ArrayData | undefined {
    return this.#data;
  }

  /** About how many terms reading it adds to a kernel. */
  get size(): number {
    return this.#data ? 1 : this.inputs.reduce((sum, input) => sum + input.size, 1);
  }

  /** The vectors that it is computed from. */
  get inputs(): readonly Vector[] {
    return [];
  }

  /** Whether it is known to hold row numbers that strictly ascend. */
  get ascends(): boolean {
    return false;
  }

  data(): ArrayData {
    this.#data ??= this.arena.keep(this.compute());
    return this.#data;
  }

  /** Its values, in whatever chunks cost the least. */
  chunks(): ChunkedData {
    return oneChunk(this.data());
  }

  /** Adds the data that reading it would touch, by which an operation is routed. */
  addSources(found: Map<Vector, ChunkedData | undefined>): void {
    if (found.has(this)) return;
    found.set(this, this.#data && oneChunk(this.#data));
    if (!this.#data) for (const input of this.inputs) input.addSources(found);
  }

  exprIn(_: Reader): RowExpr {
    return column(this.data());
  }

  protected abstract compute(): ArrayData;
}

/** Values that exist already. Whoever makes it keeps their buffers. */
export class Stored extends Vector {
  /** `isWhole` is set for a table's own column, whose chunks a GPU concatenates once, as its resident copy. */
  constructor(
    private readonly stored: ChunkedData,
    arena: Arena,
    private readonly isWhole = false,
  ) {
    super(stored.type, stored.length, arena);
  }

  static of(data: ArrayData, arena: Arena): Stored {
    return new Stored(oneChunk(arena.keep(data)), arena);
  }

  override chunks(): ChunkedData {
    return this.stored;
  }

  override data(): ArrayData {
    const whole = readyIfKnown(this.stored);
    if (whole) return checked(whole);
    return this.isWhole && currentDevice().form === "gpu" && !this.known ? ready(this.stored) : super.data();
  }

  override addSources(found: Map<Vector, ChunkedData | undefined>): void {
    found.set(this, this.known ? oneChunk(this.known) : this.stored);
  }

  override exprIn(): RowExpr {
    const { stored } = this;
    const data = stored.chunks.length === 1 ? stored.chunks[0] : undefined;
    return { kind: "column", type: stored.type, data, chunked: { data: stored, concatenate: () => this.data() } };
  }

  slice(start: number, length: number): Stored {
    return new Stored(sliceChunked(this.known ? oneChunk(this.known) : this.stored, start, length), this.arena);
  }

  protected compute(): ArrayData {
    return checked(concatenate(this.stored.type, this.stored.chunks));
  }
}

/** Row numbers that strictly ascend, as uint32. */
export class Ascending extends Stored {
  override get ascends(): boolean {
    return true;
  }
}

/** A column that is still in its file's pages. Whoever makes it keeps their buffers. */
export class Undecoded extends Vector {
  constructor(
    readonly column: UndecodedColumn,
    arena: Arena,
  ) {
    super(column.type, column.length, arena);
  }

  protected compute(): ArrayData {
    return this.column.decode();
  }
}

/** A function of the same row of other vectors, or without any, a constant. */
export interface Formula {
  readonly type: DataType;
  build(args: readonly RowExpr[], length: number): RowExpr;
  /** About how many terms it adds to a kernel. One that needs kernels of its own is given as infinite. */
  readonly size: number;
}

export class Derived extends Vector {
  readonly #size: number;

  constructor(
    readonly formula: Formula,
    private readonly args: readonly Vector[],
    length: number,
    arena: Arena,
  ) {
    super(formula.type, length, arena);
    this.#size = args.reduce((sum, arg) => sum + arg.size, formula.size);
  }

  override get inputs(): readonly Vector[] {
    return this.args;
  }

  /** Whether it is read by computing it within the reader's kernel. */
  get fuses(): boolean {
    return !this.known && this.#size <= MOST_FUSED_TERMS;
  }

  override get size(): number {
    return this.fuses ? this.#size : 1;
  }

  /** Its formula, whatever its size. */
  built(reader: Reader): RowExpr {
    return this.formula.build(
      this.args.map((arg) => reader.read(arg)),
      this.length,
    );
  }

  override exprIn(reader: Reader): RowExpr {
    if (!this.fuses) return column(this.data());
    const expr = this.built(reader);
    if (expr.kind !== "scalar") return expr;
    // A function may treat a scalar as one value, but a constant column has a value in each row.
    return fitsArgument(expr)
      ? apply({ name: "op_identity", shader: "core/basic" }, [expr], expr.type)
      : lookup(expr.data, word(0));
  }

  protected compute(): ArrayData {
    return evaluate(this.built(new Reader()), this.length);
  }
}

/** The numbers from `first` on. */
export class Counting extends Vector {
  constructor(
    private readonly first: number,
    length: number,
    arena: Arena,
    type: DataType = types.uint64,
  ) {
    super(type, length, arena);
  }

  override get ascends(): boolean {
    return true;
  }

  /** Its value in a given row. */
  get formula(): Formula {
    return { type: this.type, size: 2, build: ([row]) => converted(stepped(row, this.first), this.type) };
  }

  override exprIn(): RowExpr {
    return this.formula.build([position], this.length);
  }

  protected compute(): ArrayData {
    return evaluate(this.exprIn(), this.length);
  }
}

/** The numbers of the rows that a selection keeps. */
export class Selected extends Vector {
  constructor(
    readonly selection: Selection,
    arena: Arena,
  ) {
    super(types.uint32, selection.count, arena);
  }

  override get ascends(): boolean {
    return true;
  }

  protected compute(): ArrayData {
    return this.selection.indices();
  }
}

/** Below this share of the rows, reading each by its number is quicker than sweeping over them all. */
const SPARSEST_SWEEP = 1 / 8;

/** Up to this share of a column's rows are sooner decoded on their own than all are decoded and those then moved. */
const MOST_DECODED_SHARE = 1 / 2;

/** A column of up to this size stays in a CPU's cache. */
const CACHED_BYTES = 2 ** 20;

/** For each of `rows`, that row of `source`, or null where the row's number is. */
export class Gathered extends Vector {
  constructor(
    readonly source: Vector,
    readonly rows: Vector,
    arena: Arena,
  ) {
    super(source.type, rows.length, arena);
  }

  override get inputs(): readonly Vector[] {
    return [this.source, this.rows];
  }

  override get size(): number {
    return this.known ? 1 : 2 + (this.rows instanceof Derived ? this.rows.size : 1);
  }

  override get ascends(): boolean {
    return this.source.ascends && this.rows.ascends;
  }

  /** Its source, if the CPU would decode just these rows of that. */
  get undecoded(): Undecoded | undefined {
    const { source } = this;
    const suits = source instanceof Undecoded && !source.known && this.length <= source.length * MOST_DECODED_SHARE;
    return suits && this.rows.ascends ? source : undefined;
  }

  override exprIn(reader: Reader): RowExpr {
    if (this.known || this.undecoded || this.#isWorthGathering) return column(this.data());
    // A join's probe runs in the kernel that reads the build side's columns.
    return lookup(this.source.data(), this.rows instanceof Derived ? reader.read(this.rows) : column(this.rows.data()));
  }

  /** A CPU overlaps its cache misses only in a loop that does little else, so values from far apart get a pass of their own. */
  get #isWorthGathering(): boolean {
    const { kind } = layoutOf(this.type);
    if (currentDevice().form !== "cpu" || kind === "bytes" || kind === "views") return false;
    return !(this.rows instanceof Derived) || this.source.length * widthOf(this.type) > CACHED_BYTES;
  }

  protected compute(): ArrayData {
    if (this.undecoded && currentDevice().form === "cpu") return this.undecoded.column.decode(this.rows.data());
    const [source, { rows, length }] = [this.source.data(), this];
    const sweeps = rows instanceof Selected && length >= source.length * SPARSEST_SWEEP && Selection.compacts(source);
    return sweeps ? rows.selection.apply(source) : gather(source, column(rows.data()), length);
  }
}
