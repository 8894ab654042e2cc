// Scatter: each row goes to the place that it names.

import { type ArrayData, arrayData, checkRows } from "../arrow/data.js";
import { bitmapBytes, widthOf } from "../arrow/layout.js";
import { types } from "../arrow/type.js";
import { DataBuffer } from "../device/buffer.js";
import { visit } from "./map.js";
import { converted, nullUnless } from "./rows/basic-ops.js";
import { ctypeOf } from "./rows/ctype.js";
import { raiseFaults } from "./rows/faults.js";
import { stepped } from "./rows/positions.js";
import { apply, column, parameter, position, type RowExpr, table } from "./rows/row-expr.js";
import type { Rows } from "./rows/row-program.js";

const shader = "core/scatter";

/**
 * Row i of a fixed-width expression without nulls goes to row `places[i]`. `places` must be a permutation, unless the
 * caller gives a buffer of its own to write `into`.
 */
export function permuted(value: RowExpr, places: ArrayData, into?: DataBuffer): ArrayData {
  const { length } = places;
  const values = into ?? DataBuffer.allocate(length * widthOf(value.type));
  const args = [table(ctypeOf(value.type), () => values, true), column(places), value];
  visit(apply({ name: "op_store_at", shader, guarded: true }, args, types.bool), { length });
  return arrayData(value.type, length, [values]);
}

/** For each of `places` rows, the last of `length` rows whose `index` names it, as uint64, or null if none does. */
export function sourceRows(index: RowExpr, length: number, places: number): RowExpr {
  checkRows(length, "A column");
  checkRows(places, "The result");
  const claims = DataBuffer.filled(places * 4, 0);
  const args = [table("atomic_uint", () => claims, true), index, parameter(places), position];
  raiseFaults(visit(apply({ name: "op_claim", shader, guarded: true }, args, types.bool), { length }));
  const claim = column(arrayData(types.uint32, places, [claims]));
  return nullUnless(stepped(claim, -1), converted(claim, types.bool));
}

/** `places` bools, which are true where the uint32 `place` of some `wanted` row points. */
export function markedRows(place: RowExpr, wanted: RowExpr, rows: Rows, places: number): ArrayData {
  const marks = DataBuffer.filled(bitmapBytes(places), 0);
  const args = [table("atomic_uint", () => marks, true), place, wanted];
  visit(apply({ name: "op_mark", shader, guarded: true }, args, types.bool), rows);
  return arrayData(types.bool, places, [marks]);
}
