import { types } from "../../../arrow/type.js";
import { visit } from "../../../primitives/map.js";
import { raiseFaults } from "../../../primitives/rows/faults.js";
import { apply, type RowExpr } from "../../../primitives/rows/row-expr.js";
import type { Describe } from "../operands.js";

/** Runs one of rows/numbers/cast_checks.metal over the rows, and raises for the first that is neither null nor passes. */
export function requireOfRows(
  what: "utf8" | "size" | "true",
  args: RowExpr[],
  length: number,
  describe: Describe,
): void {
  const op = {
    name: `op_require_${what}`,
    shader: "numbers/cast_checks",
    faults: [describe],
    guarded: what === "utf8",
  };
  raiseFaults(visit(apply(op, args, types.bool), { length }));
}
