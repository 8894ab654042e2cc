// Upper and lower case in one pass, for the usual text, in which no character changes its size.

import { type ArrayData, arrayData, MAX_ROWS, sliceArray } from "../../arrow/data.js";
import { readIntegers } from "../../arrow/decode.js";
import { layoutOf } from "../../arrow/layout.js";
import { types } from "../../arrow/type.js";
import { at } from "../../device/arguments.js";
import { DataBuffer } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { formOf, Shader } from "../../device/shader.js";
import { rowsPerBlock } from "../../primitives/columns/concatenate-buffers.js";
import { mapValues } from "../../primitives/map.js";
import { nullsOf } from "../../primitives/rows/accessors.js";
import { isValid } from "../../primitives/rows/basic-ops.js";
import { ctypeOf } from "../../primitives/rows/ctype.js";
import { lower } from "../../primitives/rows/lower.js";
import { apply, column, parameter, type RowExpr } from "../../primitives/rows/row-expr.js";
import { unicodeTable } from "./operands.js";

/** Undefined if the strings are views, computed or over 32 GB, or if some character is invalid or would change its size. */
export function withCaseChanged(value: RowExpr, rows: number, upper: boolean, utf8: boolean): ArrayData | undefined {
  const node = lower(value, rows);
  const layout = layoutOf(value.type);
  if (node.kind !== "column" || layout.kind !== "bytes" || unicodeTable.kind !== "table" || rows === 0)
    return undefined;
  const data = node.data;
  const { width } = layout;
  const type = width === 8 ? types.int64 : types.int32;
  const [start, end] = [0, rows].map((row) => readIntegers(data.buffers[0], width, data.offset + row, 1)[0]);
  const size = end - start;
  if (size / 8 > MAX_ROWS) return undefined;
  const [changed, differs] = [DataBuffer.allocate(size), DataBuffer.filled(4, 0)];
  const args = {
    offsets: at(data.buffers[0], data.offset * width),
    table: unicodeTable.load(),
    changed,
    differs,
    upper,
  };
  const shader = new Shader(formOf("change_case"), { types: { Offset: ctypeOf(type) }, constants: { UTF8: utf8 } });
  if (currentDevice().form === "gpu") {
    const text = { ...args, data: at(data.buffers[1], start), size };
    shader.run("change_words", Math.ceil(size / 8), text);
    if (utf8) shader.run("check_starts", rows, text);
  } else {
    const block = rowsPerBlock();
    shader.run("change_case", Math.ceil(rows / block), { ...args, data: data.buffers[1], block, rows }, block);
  }
  if (differs.view().getUint32(0, true) !== 0) return undefined;

  if (start === 0 && data.offset === 0) return arrayData(data.type, rows, [data.buffers[0], changed], nullsOf(data));
  const own = sliceArray(arrayData(type, data.offset + rows + 1, [data.buffers[0]]), data.offset, rows + 1);
  const moved = apply(
    { name: "op_subtract", shader: "numbers/arithmetic" },
    [column(own), parameter(start, type)],
    type,
  );
  const validity = nullsOf(data) && mapValues(isValid(node), { length: rows }).buffers[0];
  return arrayData(data.type, rows, [mapValues(moved, own).buffers[0], changed], validity);
}
