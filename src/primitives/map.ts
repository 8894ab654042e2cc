// Map: a row expression becomes a column.

import { type ArrayData, checkRows } from "../arrow/data.js";
import { raiseFaults } from "./rows/faults.js";
import { launchMap, launchVisit } from "./rows/launch.js";
import type { RowExpr } from "./rows/row-expr.js";
import { RowProgram, type Rows } from "./rows/row-program.js";

/** One launch, for a bool or fixed-width expression. Rows that `rows.predicates` drops get arbitrary values. */
export function mapValues(expr: RowExpr, rows: Rows): ArrayData {
  checkRows(rows.length, "A column");
  const program = new RowProgram(rows, [expr]);
  const values = launchMap(program, expr.type);
  raiseFaults(program);
  return values;
}

/** Runs an expression for what its functions write. The caller raises the faults, if it has not seen them before. */
export function visit(expr: RowExpr, rows: Rows): RowProgram {
  const program = new RowProgram(rows, [expr]);
  launchVisit(program);
  return program;
}
