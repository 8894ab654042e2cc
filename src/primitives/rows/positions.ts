// The expressions of shaders/rows/core/positions.metal.

import type { ArrayData } from "../../arrow/data.js";
import { types } from "../../arrow/type.js";
import { apply, column, lookup, parameter, position, type RowExpr } from "./row-expr.js";

const shader = "core/positions";

/** `row + step` as uint64. A negative result is a row that no column has. */
export function stepped(row: RowExpr, step: number | bigint): RowExpr {
  return apply({ name: "op_step", shader }, [row, parameter(BigInt(step))], types.uint64);
}

/** `row * factor` as uint64. */
export function scaled(row: RowExpr, factor: number | bigint): RowExpr {
  return apply({ name: "op_scaled", shader }, [row, parameter(factor)], types.uint64);
}

/** Whether each row of ascending integers without nulls is among the first `rows` of its run of equal ones. */
export function startsRun(data: ArrayData, rows = 1): RowExpr {
  const args = [column(data), lookup(data, stepped(position, -Math.min(rows, data.length)))];
  return apply({ name: "op_starts_run", shader, nulls: "absorb" }, args, types.bool);
}
