// Folds over a range of rows for each row, by shaders/common/fold_ranges.metal.

import { type ArrayData, arrayData } from "../../arrow/data.js";
import { type DataType, isFloating, types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { Shader } from "../../device/shader.js";
import { converted } from "../../primitives/rows/basic-ops.js";
import { ctypeOf } from "../../primitives/rows/ctype.js";
import { column, type RowExpr } from "../../primitives/rows/row-expr.js";
import { RowProgram } from "../../primitives/rows/row-program.js";
import { type RunningOp, runningFold } from "../../primitives/running.js";

/** For each row, as uint32 without an offset: the first row of its range, and the row after the last. */
export interface Ranges {
  readonly starts: ArrayData;
  readonly ends: ArrayData;
}

/** As in the shader. */
const FAN = 16;
const RUN_RANGES = 32;
/** Room for the largest of its totals. */
const TOTAL_BYTES = 32;

function foldOf(op: RunningOp | "squares", type: DataType): [string, DataType] {
  if (op === "squares") return ["RangeSquares", types.float64];
  const isFloatExtreme = isFloating(type) && (op === "min" || op === "max");
  return isFloatExtreme ? [`RangeFloatExtreme<${op === "max"}>`, types.float64] : runningFold(op, type);
}

/**
 * For each row: the fold of the valid values of its range, in 64 bits, and their number as uint32. `squares` sums the
 * squared deviations from the range's mean. The value must be one that cannot fail.
 */
export function foldedRanges(op: RunningOp | "squares", value: RowExpr, { starts, ends }: Ranges): [RowExpr, RowExpr] {
  const rows = starts.length;
  const [fold, type] = foldOf(op, value.type);
  const program = new RowProgram({ length: rows }, [converted(value, type)]);
  const shader = new Shader("common/fold_ranges", { types: { Fold: fold, Stored: ctypeOf(type) } }, program);

  const pyramid = DataBuffer.allocate(Math.ceil(rows / (FAN - 1)) * TOTAL_BYTES);
  let size = Math.floor(rows / FAN);
  shader.run("total_rows", size, { pyramid, rows }, FAN);
  for (let below = 0; size >= FAN; below += size, size = Math.floor(size / FAN)) {
    shader.run("total_blocks", Math.floor(size / FAN), { pyramid, below, level: below + size }, FAN);
  }
  const [totals, counts] = [8, 4].map((width) => DataBuffer.allocate(rows * width));
  const args = { pyramid, starts: starts.buffers[0], ends: ends.buffers[0], totals, counts, rows };
  shader.run("fold_ranges", Math.ceil(rows / RUN_RANGES), args, RUN_RANGES);
  return [column(arrayData(type, rows, [totals])), column(arrayData(types.uint32, rows, [counts]))];
}
