import { FlatProgram, type Rows } from "./flat-program.js";
import { lower } from "./lower.js";
import type { RowExpr } from "./row-expr.js";

export type { Rows };

/** The program that a primitive's kernel runs: its expressions, with all the rewrites of `lower`. */
export class RowProgram extends FlatProgram {
  constructor(rows: Rows, outputs: readonly RowExpr[]) {
    super(rows, outputs, lower);
  }
}
