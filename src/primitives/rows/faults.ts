import { BroadheadError } from "../../errors.js";
import type { RowProgram } from "./row-program.js";
import { valueAt } from "./value-at.js";

const NO_ROW = 0xffffffff;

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
    throw new BroadheadError(
      node.op.faultKind ?? "invalid",
      `${node.op.faults[rows.indexOf(row)](values)} (row ${row})`,
    );
  }
}
