// Layouts whose rows move as plain values of one width.

import { type ArrayData, arrayData } from "../arrow/data.js";
import { layoutOf } from "../arrow/layout.js";
import { carrierOf, ctypeOf } from "./rows/ctype.js";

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
