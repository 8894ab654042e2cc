// Kernels hold the size of one string in 32 bits. Only a column with more bytes than that need be searched for a longer.

import { type ArrayData, arrayData } from "../../arrow/data.js";
import { layoutOf, widthOf } from "../../arrow/layout.js";
import { types } from "../../arrow/type.js";
import { scoped } from "../../device/buffer.js";
import { BroadheadError } from "../../errors.js";
import { reduceToHost } from "../reduce.js";
import { nullsOf } from "../rows/accessors.js";
import { apply, column, type RowExpr } from "../rows/row-expr.js";

export const MOST_VALUE_BYTES: number = 2 ** 32 - 1;
/** As a key, a list is a string with four bytes for each item. */
const MOST_KEY_ITEMS = Math.floor(MOST_VALUE_BYTES / 4);

const checked = new WeakSet<ArrayData>();

function checkLongest(size: RowExpr, length: number, most: number, describe: (size: bigint) => string): void {
  const [longest] = scoped(() => reduceToHost([{ op: "max", value: size }], { length }));
  if (longest > most) throw new BroadheadError("capacity", `${describe(longest)}, but the limit is ${most}.`);
}

export function checkValueSizes(data: ArrayData): void {
  if (layoutOf(data.type).kind !== "bytes" || widthOf(data.type) < 8 || checked.has(data)) return;
  const { length, offset, buffers } = data;
  const starts = { ...arrayData(types.int64, length, [buffers[0]], nullsOf(data)), offset };
  const ends = { ...starts, validity: undefined, offset: offset + 1 };
  const size = apply(
    { name: "op_subtract", shader: "numbers/arithmetic" },
    [column(ends), column(starts)],
    types.int64,
  );
  checkLongest(size, length, MOST_VALUE_BYTES, (bytes) => `One string or binary value has ${bytes} bytes`);
  checked.add(data);
}

export function checkListKeys(lists: ArrayData): void {
  if (lists.children[0].length <= MOST_KEY_ITEMS) return;
  const size = apply({ name: "op_list_size", shader: "core/lists", templates: ["long"] }, [column(lists)], types.int64);
  checkLongest(size, lists.length, MOST_KEY_ITEMS, (items) => `A list that is used as a key has ${items} items`);
}
