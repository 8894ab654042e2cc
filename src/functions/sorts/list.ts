import { type ArrayData, arrayData } from "../../arrow/data.js";
import { listOf } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { BroadheadError } from "../../errors.js";
import { narrowed } from "../../primitives/columns/narrow.js";
import { evaluate } from "../../primitives/evaluate.js";
import { gather } from "../../primitives/gather.js";
import { column, type RowExpr } from "../../primitives/rows/row-expr.js";
import { sortByGroup } from "../../primitives/sort/sort.js";
import type { Groups } from "../aggregation.js";
import { type Declaration, groupedFunction } from "../declaration.js";

const MOST_ITEMS = 2 ** 31 - 1;

function listsOf(value: RowExpr, { rows, grouping, count }: Groups): ArrayData {
  const { length } = rows;
  if (length > MOST_ITEMS) {
    throw new BroadheadError("capacity", `hash_list got ${length} rows, but lists hold ${MOST_ITEMS} items in all.`);
  }
  const values = evaluate(value, length);
  const sorted = grouping && sortByGroup(grouping.ids, count, rows);
  const items = narrowed(sorted ? gather(values, column(sorted.rows), length) : values, value.type);
  const offsets = sorted?.offsets.buffers[0] ?? DataBuffer.of(Int32Array.of(0, length));
  return arrayData(listOf(items.type), count, [offsets], undefined, [items]);
}

export const groupedList: Declaration = groupedFunction({
  name: "hash_list",
  doc: "The values of each group as a list, in their order and with their nulls.",
  args: ["array"],
  signatures: [["any"]],
  plan: ([value]) => ({
    type: listOf(value.type),
    folds: [],
    needsKeptRows: true,
    finish: (_, groups) => column(listsOf(value, groups)),
  }),
});
