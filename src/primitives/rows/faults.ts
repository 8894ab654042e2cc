import { BroadheadError, type ErrorKind } from "../../errors.js";
import type { RowProgram } from "./row-program.js";
import { valueAt } from "./value-at.js";

const NO_ROW = 0xffffffff;

interface Fault {
  readonly problem: string;
  readonly row: number;
  /** How many rows the kernel had. */
  readonly rows: number;
}

const faults = new WeakMap<object, Fault>();

const errorOf = (kind: ErrorKind, problem: string, row: number): BroadheadError =>
  new BroadheadError(kind, `${problem} (row ${row})`);

/** The error as it is, unless a function failed in one of `rows` rows. Then its row gets the number that it has in a larger whole. */
export function renumbered(error: unknown, rows: number, numberOf: (row: number) => number): unknown {
  const fault = error instanceof BroadheadError ? faults.get(error) : undefined;
  return fault?.rows === rows ? errorOf((error as BroadheadError).kind, fault.problem, numberOf(fault.row)) : error;
}

/**
 * Waits for the kernels that ran the program, if any of its functions can fail, and throws for the first function that
 * did, naming its first bad row. That is the error that running the functions one by one would give.
 */
export function raiseFaults(program: RowProgram): void {
  if (!program.faults) return;
  const firstRows = program.faults.view();
  for (const { node, faultBase } of program.steps) {
    if (node.kind !== "apply" || !node.op.faults) continue;
    const rows = node.op.faults.map((_, code) => firstRows.getUint32((faultBase + code) * 4, true));
    const row = Math.min(...rows);
    if (row === NO_ROW) continue;
    const values = node.args.map((arg) => valueAt(arg, program.rows.length, row));
    const problem = node.op.faults[rows.indexOf(row)](values);
    const error = errorOf(node.op.faultKind ?? "invalid", problem, row);
    faults.set(error, { problem, row, rows: program.rows.length });
    throw error;
  }
}
