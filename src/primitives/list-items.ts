// The items of lists of any layout, laid end to end.

import { type ArrayData, arrayData, checkRows } from "../arrow/data.js";
import { type DataType, types } from "../arrow/type.js";
import { integerHolding } from "../arrow/widen.js";
import { DataBuffer } from "../device/buffer.js";
import { Shader } from "../device/shader.js";
import { rowsPerBlock } from "./columns/concatenate-buffers.js";
import { mapValues } from "./map.js";
import { ctypeOf } from "./rows/ctype.js";
import { apply, type RowExpr } from "./rows/row-expr.js";
import { scan } from "./scan.js";

/** The start or the size of each list, with nulls empty. */
export const partOfList = (name: string, list: RowExpr): RowExpr =>
  apply({ name, shader: "core/take", nulls: "absorb" }, [list], types.uint32);

/**
 * Lays `rows` lists of any layout end to end, with nulls empty. Gives their new offsets, of type `offsetType`, and for
 * each item its row in the child array, as uint32. It waits for the number of items.
 */
export function listItems(
  lists: RowExpr,
  rows: number,
  offsetType: DataType,
): { offsets: ArrayData; items: ArrayData } {
  const sizes = mapValues(partOfList("op_taken_size", lists), { length: rows });
  let { offsets, total } = scan(sizes, offsetType);
  const count = total();
  checkRows(count, "The lists' child");
  if (integerHolding(offsetType, count) !== offsetType) ({ offsets } = scan(sizes, types.int64));
  const positions = DataBuffer.allocate(count * 4);
  const sources = mapValues(partOfList("op_taken_start", lists), { length: rows }).buffers[0];
  const block = rowsPerBlock();
  const args = { offsets: offsets.buffers[0], sources, positions, lists: rows, block };
  new Shader("common/list_items", { types: { Offset: ctypeOf(offsets.type) } }).run(
    "list_items",
    Math.ceil(count / block),
    args,
    block,
  );
  return { offsets, items: arrayData(types.uint32, count, [positions]) };
}
