// Gather: rows of a column, picked by an index expression. It is a map of a lookup, so the index fuses into it.

import { type ArrayData, arrayData } from "../arrow/data.js";
import { layoutOf } from "../arrow/layout.js";
import { ready } from "./columns/ready.js";
import { mapValues, visit } from "./map.js";
import { copyBytes } from "./map-bytes.js";
import { carrierOf, ctypeOf } from "./rows/ctype.js";
import { raiseFaults } from "./rows/faults.js";
import { lookup, type RowExpr } from "./rows/row-expr.js";
import { takeNested } from "./take-nested.js";

/**
 * For data whose rows are all in its first buffer, that buffer's width in bytes; 0 for other data. Views and dictionary
 * indices count: they move without the bytes or values that they point to.
 */
export function slotWidth({ type }: ArrayData): number {
  const layout = layoutOf(type);
  if (layout.kind === "views") return 16;
  return (layout.kind === "fixed" || layout.kind === "dictionary") && ctypeOf(type) !== "Bytes" ? layout.width : 0;
}

/** Moves the slots of such data with `move`, which sees them as plain values, and keeps what they point to. */
export function moveSlots(data: ArrayData, move: (slots: ArrayData) => ArrayData): ArrayData {
  const { type, length, offset, validity, nullCount, buffers, children, dictionary } = data;
  const slots = {
    type: carrierOf(slotWidth(data)),
    length,
    offset,
    validity,
    nullCount,
    buffers: [buffers[0]],
    children,
  };
  const moved = move(slots);
  const result = arrayData(type, moved.length, [moved.buffers[0], ...buffers.slice(1)], moved.validity);
  return dictionary ? { ...result, dictionary } : result;
}

/** Row `index` of the data, for each of `rows` rows: null where the index is. See `checkedIndex` for users' indices. */
export function gather(source: ArrayData, index: RowExpr, rows: number): ArrayData {
  const data = ready(source);
  if (slotWidth(data) > 0) return moveSlots(data, (slots) => mapValues(lookup(slots, index), { length: rows }));
  if (ctypeOf(data.type) === "Bytes") return copyBytes(lookup(data, index), rows);
  const { kind } = layoutOf(data.type);
  if (kind === "bits") return mapValues(lookup(data, index), { length: rows });
  if (kind !== "null") return takeNested(data, index, rows);
  raiseFaults(visit(index, { length: rows }));
  return arrayData(data.type, rows, []);
}
