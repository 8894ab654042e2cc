// Expand: each row gives a run of results.

import { type ArrayData, arrayData } from "../arrow/data.js";
import { types } from "../arrow/type.js";
import { DataBuffer } from "../device/buffer.js";
import { Shader } from "../device/shader.js";
import { rowsPerBlock } from "./columns/concatenate-buffers.js";
import { apply, column, type RowExpr } from "./rows/row-expr.js";

function expand(offsets: ArrayData, count: number, sources?: ArrayData): ArrayData {
  const [results, block] = [DataBuffer.allocate(count * 4), rowsPerBlock()];
  const args = {
    offsets: offsets.buffers[0],
    sources: sources?.buffers[0],
    parents: sources ? undefined : results,
    places: sources ? results : undefined,
    rows: offsets.length - 1,
    block,
  };
  new Shader("common/expand").run("expand", Math.ceil(count / block), args, block);
  return arrayData(types.uint32, count, [results]);
}

/** The row of each of `count` results, as uint32. `offsets` is the scan of the rows' counts, as uint32. */
export const parentRows = (offsets: ArrayData, count: number): ArrayData => expand(offsets, count);

/** For each row's results, the numbers from its uint32 `start` on. They are null where the start is NO_ROW. */
export function rangePlaces(offsets: ArrayData, count: number, starts: ArrayData): RowExpr {
  const op = { name: "op_row_or_null", shader: "keys/join", nulls: "make" } as const;
  return apply(op, [column(expand(offsets, count, starts))], types.uint32);
}
