// Takes some rows of a batch's vectors, without computing anything.

import { layoutOf } from "../arrow/layout.js";
import type { Arena } from "./arena.js";
import { Counting, Derived, Gathered, Stored, type Vector } from "./vector.js";

export class Picker {
  readonly #picked = new Map<Vector, Vector>();

  /**
   * `rows` holds row numbers as uint32. With `fromBuildSide` they may be null, and each vector serves many batches, so a
   * formula is computed once for its own rows and not again for the picked ones.
   */
  constructor(
    private readonly rows: Vector,
    private readonly arena: Arena,
    private readonly fromBuildSide = false,
  ) {}

  pick(vector: Vector): Vector {
    const picked = this.#picked.get(vector) ?? this.pickNew(vector);
    this.#picked.set(vector, picked);
    return picked;
  }

  protected pickNew(vector: Vector): Vector {
    const { rows, arena } = this;
    if (vector.known) return new Gathered(vector, rows, arena);
    if (vector instanceof Counting) return new Derived(vector.formula, [rows], rows.length, arena);
    if (vector instanceof Gathered && !this.#isWorthStoring(vector))
      return new Gathered(vector.source, this.pick(vector.rows), arena);
    if (vector instanceof Derived && !this.fromBuildSide) {
      return new Derived(
        vector.formula,
        vector.inputs.map((input) => this.pick(input)),
        rows.length,
        arena,
      );
    }
    return new Gathered(vector, rows, arena);
  }

  /** A build side's few rows are read from a compact copy, which stays in a cache where their source would not. */
  #isWorthStoring({ length, source, type, undecoded }: Gathered): boolean {
    // Rows in any other order could be read only by decoding them all.
    if (undecoded && !this.rows.ascends) return true;
    const isFlat = ["fixed", "bits", "dictionary"].includes(layoutOf(type).kind);
    return this.fromBuildSide && length * (isFlat ? 1 : 8) <= this.rows.length && (isFlat || length < source.length);
  }
}

/** Takes a run of rows. Stored values are sliced where they lie. */
export class Slicer extends Picker {
  constructor(
    private readonly start: number,
    private readonly length: number,
    rows: Vector,
    arena: Arena,
  ) {
    super(rows, arena);
  }

  protected override pickNew(vector: Vector): Vector {
    return vector instanceof Stored ? vector.slice(this.start, this.length) : super.pickNew(vector);
  }
}
