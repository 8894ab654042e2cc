// Some rows on their way through a query.

import { arrayData, type ChunkedData } from "../arrow/data.js";
import { types } from "../arrow/type.js";
import { MOST_FUSED_TERMS, RowBinder } from "../plan/bind.js";
import { columnsIn, type PlanColumn, partsOf, type Term } from "../plan/term.js";
import { traitsOf, typeOf } from "../plan/traits.js";
import { Selection } from "../primitives/compact.js";
import { decoded, type RowExpr } from "../primitives/rows/row-expr.js";
import type { Rows } from "../primitives/rows/row-program.js";
import type { Arena } from "./arena.js";
import { Picker, Slicer } from "./picker.js";
import { Counting, Derived, type Formula, Reader, Selected, Stored, type Vector } from "./vector.js";

/** In a shorter batch, dropping rows early saves less than its launches cost. */
export const FEWEST_THINNED_ROWS = 2 ** 14;

/** Predicates are read only as conditions, where one that can fail sees just the rows that those before it keep. */
const conditionOf = (predicate: Vector, reader: Reader): RowExpr =>
  decoded(predicate instanceof Derived ? predicate.built(reader) : reader.read(predicate));

const formulas = new WeakMap<Term, readonly [Formula, PlanColumn[]]>();

function formulaOf(term: Term): readonly [Formula, PlanColumn[]] {
  let known = formulas.get(term);
  if (!known) {
    const columns = columnsIn([term]);
    const build = (args: readonly RowExpr[]): RowExpr =>
      new RowBinder((column) => args[columns.indexOf(column)]).bind(term);
    const size = traitsOf(term).fuses ? partsOf([term]).size : Number.POSITIVE_INFINITY;
    known = [{ type: typeOf(term), build, size }, columns];
    formulas.set(term, known);
  }
  return known;
}

interface Parts {
  readonly length: number;
  readonly vectors: ReadonlyMap<PlanColumn, Vector>;
  /** It keeps what the vectors read and compute. It lasts until the next batch is asked for, unless another holds it. */
  readonly arena: Arena;
  /** Each row's number in the table or file that it came from, for the message of an error. */
  readonly origin: Vector;
  /** Conditions that have not been applied yet, so that they can run in the kernel of whatever reads the rows. */
  readonly pending: readonly Vector[];
  /** Set when the one pending predicate is this selection's mask. */
  readonly selection?: Selection;
}

export class Batch implements Parts {
  readonly length!: number;
  readonly vectors!: ReadonlyMap<PlanColumn, Vector>;
  readonly arena!: Arena;
  readonly origin!: Vector;
  readonly pending!: readonly Vector[];
  readonly selection?: Selection;

  private constructor(parts: Parts) {
    Object.assign(this, parts);
  }

  static of(vectors: Iterable<readonly [PlanColumn, Vector]>, length: number, arena: Arena, firstRow = 0): Batch {
    return new Batch({
      length,
      vectors: new Map(vectors),
      arena,
      origin: new Counting(firstRow, length, arena),
      pending: [],
    });
  }

  /** The arena must keep the data already. */
  static ofData(columns: readonly PlanColumn[], data: readonly ChunkedData[], length: number, arena: Arena): Batch {
    return Batch.of(
      columns.map((column, i) => [column, new Stored(data[i], arena)]),
      length,
      arena,
    );
  }

  vector(column: PlanColumn): Vector {
    const vector = this.vectors.get(column);
    if (!vector) throw new Error(`The batch lacks the column "${column.field.name}".`);
    return vector;
  }

  vectorsOf(columns: readonly PlanColumn[]): Vector[] {
    return columns.map((column) => this.vector(column));
  }

  /** The same rows with these vectors as well, or with `only` in place of its own. */
  with(added: Iterable<readonly [PlanColumn, Vector]>, only = false): Batch {
    return new Batch({ ...this, vectors: new Map(only ? added : [...this.vectors, ...added]) });
  }

  /** The same rows with just these columns. */
  only(columns: readonly PlanColumn[]): Batch {
    return this.with(
      columns.map((column) => [column, this.vector(column)]),
      true,
    );
  }

  /** The same rows, with what is computed from now on kept in an arena that holds this batch's. */
  within(arena: Arena): Batch {
    return new Batch({ ...this, arena: arena.hold(this.arena) });
  }

  /** A term that goes row by row, as a vector. Unless it is safe, the batch must have no pending predicates. */
  derive(term: Term): Vector {
    if (term.kind === "column") return this.vector(term);
    const [formula, columns] = formulaOf(term);
    return this.apply(formula, this.vectorsOf(columns));
  }

  apply(formula: Formula, args: readonly Vector[]): Vector {
    return new Derived(formula, args, this.length, this.arena);
  }

  /** Only the rows where the predicate is true. Nothing runs yet. */
  where(predicate: Vector): Batch {
    return new Batch({ ...this, pending: [...this.pending, predicate], selection: undefined });
  }

  /** Whether the pending predicates leave a kernel no room for more. */
  get isCrowded(): boolean {
    const sizeOf = (predicate: Vector): number =>
      predicate instanceof Derived && !predicate.fuses ? MOST_FUSED_TERMS : predicate.size;
    return this.pending.reduce((size, predicate) => size + sizeOf(predicate), 0) >= MOST_FUSED_TERMS / 2;
  }

  /** The given rows, as uint32 without nulls. They must be among those that the pending predicates keep. */
  picked(rows: Vector): Batch {
    return this.#through(new Picker(rows, this.arena), rows.length);
  }

  /** For a batch without pending predicates. */
  sliced(start: number, length: number): Batch {
    if (length === this.length) return this;
    return this.#through(
      new Slicer(start, length, new Counting(start, length, this.arena, types.uint32), this.arena),
      length,
    );
  }

  // The rest runs kernels, and so must be called within an operation.

  rows(reader: Reader): Rows {
    return { length: this.length, predicates: this.pending.map((predicate) => conditionOf(predicate, reader)) };
  }

  binder(reader: Reader): RowBinder {
    return new RowBinder((column) => reader.read(this.vector(column)));
  }

  /**
   * Computes the pending predicates. If they keep at most `share` of the rows, the result has just those. Otherwise it
   * has them all, and the mask as its one predicate.
   */
  thinned(share: number): Batch {
    if (this.pending.length === 0) return this;
    const { length, arena } = this;
    const selection = this.selection ?? arena.keep(Selection.of(this.rows(new Reader())));
    if (selection.count === length) return new Batch({ ...this, pending: [], selection: undefined });
    if (selection.count <= length * share) return this.picked(new Selected(selection, arena));
    return new Batch({
      ...this,
      pending: [Stored.of(arrayData(types.bool, length, [selection.mask]), arena)],
      selection,
    });
  }

  /** The rows that the pending predicates keep, and no others. */
  kept(): Batch {
    return this.thinned(1);
  }

  #through(picker: Picker, length: number): Batch {
    const vectors = new Map(Array.from(this.vectors, ([column, vector]) => [column, picker.pick(vector)]));
    return new Batch({ length, vectors, arena: this.arena, origin: picker.pick(this.origin), pending: [] });
  }
}
