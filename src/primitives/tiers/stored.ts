// Generic kernels for the primitives that read rows in any order, or more than once. A first pass writes out what they read.

import { bitmapBytes } from "../../arrow/layout.js";
import { types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { FlatProgram } from "../rows/flat-program.js";
import type { Lowered } from "../rows/resolve.js";
import { apply, position, type RowExpr, table, withOperands, word } from "../rows/row-expr.js";
import { type Destination, isStorable, Stepwise } from "./stepwise.js";
import { bitsOrTrue, storedWidth, vectorColumn } from "./vectors.js";

/** A program's outputs and kept rows, computed for all rows. The faults go to the program's own buffer. */
export class StoredOutputs {
  readonly #stored = new Map<number, Destination>();
  readonly #kept?: DataBuffer;

  /** An output that is a column already is read where it lies, unless `copiesColumns` is set. */
  constructor(
    readonly program: FlatProgram,
    copiesColumns = false,
  ) {
    const { length } = program.rows;
    const into = new Map<number, (nullable: boolean) => Destination>();
    const want = (n: number): void => {
      const step = program.steps[n];
      if (!isStorable(step)) for (const arg of step.args) want(arg);
      else if (copiesColumns || step.node.kind !== "column") into.set(n, (nullable) => this.#allocate(n, nullable));
    };
    program.outputs.forEach(want);
    this.#kept = program.conditions.length > 0 ? DataBuffer.allocate(bitmapBytes(length)) : undefined;
    if (into.size > 0 || this.#kept) new Stepwise(program, { into, keptInto: this.#kept }).pass.run();
  }

  /** A program with these of the outputs, which only reads them. It depends on their shader types alone. */
  programOf(outputs: readonly number[] = this.program.outputs): FlatProgram {
    return this.#reading(outputs.map((n) => this.#operand(n)));
  }

  /**
   * A program with the first `apart` outputs, and one more that stands for the rest, which are uint64 or bytes; see
   * rows/keys/stored_row.metal. It is the same for any number and mix of them. Columns must have been copied.
   */
  asOneRow(descending: readonly boolean[] = [], apart = 0): FlatProgram {
    const { steps } = this.program;
    const [first, outputs] = [this.program.outputs.slice(0, apart), this.program.outputs.slice(apart)];
    const parts = outputs.map((n) => this.#stored.get(n) as Destination);
    const buffers = parts.flatMap(({ values, validity = DataBuffer.allocate(0) }) => [values, validity]);
    const kinds = DataBuffer.of(
      Uint32Array.from(outputs, (n, i) => (steps[n].ctype === "Bytes" ? 1 + Number(descending[i] ?? 0) : 0)),
    );
    const args = [table("Piece", () => buffers), table("uint", () => kinds), word(parts.length), position];
    const row = apply({ name: "op_stored_row", shader: "keys/stored_row", heavy: true }, args, types.null, "StoredRow");
    return this.#reading([...first.map((n) => this.#operand(n)), row]);
  }

  /** Frees the stored values. Kernels that have been queued on them still complete. */
  discard(): void {
    for (const { values, validity } of this.#stored.values())
      for (const buffer of [values, validity]) buffer?.discard();
  }

  #allocate(n: number, nullable: boolean): Destination {
    const { length } = this.program.rows;
    const { ctype } = this.program.steps[n];
    const values = DataBuffer.allocate(
      ctype === "bool" ? bitmapBytes(length) : length * (storedWidth(ctype) as number),
    );
    const destination = { values, validity: nullable ? DataBuffer.allocate(bitmapBytes(length)) : undefined };
    this.#stored.set(n, destination);
    return destination;
  }

  #operand(n: number): RowExpr {
    const { node, ctype, args, faultBase } = this.program.steps[n];
    const stored = this.#stored.get(n);
    if (stored) return vectorColumn(ctype, stored);
    return node.kind === "apply"
      ? withOperands(
          node,
          args.map((arg) => this.#operand(arg)),
          faultBase,
        )
      : node;
  }

  #reading(outputs: readonly RowExpr[]): FlatProgram {
    const { rows, faults, values } = this.program;
    const predicates = [bitsOrTrue(this.#kept)];
    // A stored string is a pointer into the buffers that the program read.
    const reaches = this.program.steps.some(({ ctype }) => ctype === "Bytes") ? values : undefined;
    const whole = { faults, firstRow: 0, reaches };
    return new FlatProgram({ length: rows.length, predicates }, outputs, (expr) => expr as Lowered, whole);
  }
}
