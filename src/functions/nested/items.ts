// The items of a column of lists, as rows of their own.

import { type ArrayData, sliceArray } from "../../arrow/data.js";
import { widthOf } from "../../arrow/layout.js";
import { type DataType, types } from "../../arrow/type.js";
import { at } from "../../device/arguments.js";
import { ctypeOf } from "../../primitives/rows/ctype.js";
import { apply, parameter, position, type RowExpr, type RowOp, table } from "../../primitives/rows/row-expr.js";

export function listOp(
  name: string,
  args: readonly RowExpr[],
  type: DataType = types.uint64,
  op: Partial<RowOp> = {},
): RowExpr {
  return apply({ name: `op_${name}`, shader: "core/lists", ...op }, args, type);
}

/** For each item, the list that it is in, given the lists' offsets from 0. */
export function parentOf(offsets: ArrayData): RowExpr {
  const ends = table(ctypeOf(offsets.type), () => at(offsets.buffers[0], widthOf(offsets.type)));
  const args = [ends, parameter(offsets.length - 1), parameter(0), position];
  return apply({ name: "op_find_run", shader: "core/basic", heavy: true }, args, types.uint64);
}

/** Where each list starts, and where it ends. */
export function boundsOf(offsets: ArrayData): ArrayData[] {
  return [0, 1].map((first) => sliceArray(offsets, first, offsets.length - 1));
}
