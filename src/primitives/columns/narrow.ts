import { type ArrayData, arrayData, type ChunkedData, oneChunk } from "../../arrow/data.js";
import { readIntegers } from "../../arrow/decode.js";
import { layoutOf, widthOf } from "../../arrow/layout.js";
import { childFields, type DataType, sameType, types } from "../../arrow/type.js";
import { withChildren } from "../../arrow/widen.js";
import { mapValues } from "../map.js";
import { converted } from "../rows/basic-ops.js";
import { column } from "../rows/row-expr.js";

export function narrowed(data: ArrayData, declared: DataType): ArrayData {
  const { kind } = layoutOf(declared);
  if (data.type === declared || kind === "dictionary" || kind !== layoutOf(data.type).kind) return data;
  const children = childFields(declared).map(({ type }, i) => narrowed(data.children[i], type));
  const isWidened = (kind === "bytes" || kind === "list") && widthOf(data.type) > widthOf(declared);
  const length = data.offset + data.length + 1;
  if (!isWidened || readIntegers(data.buffers[0], 8, length - 1, 1)[0] >= 2 ** 31) {
    return { ...data, type: withChildren(data.type, children), children };
  }
  const offsets = mapValues(converted(column(arrayData(types.int64, length, [data.buffers[0]])), types.int32), {
    length,
  });
  const buffers = [offsets.buffers[0], ...data.buffers.slice(1)];
  return { ...data, type: withChildren(declared, children), buffers, children };
}

/** Rows picked from chunks that needed large offsets to be concatenated, given their own type back wherever they fit it. */
export function narrowedColumn(data: ChunkedData, declared: DataType): ChunkedData {
  return data.chunks.length !== 1 || sameType(data.type, declared)
    ? data
    : oneChunk(narrowed(data.chunks[0], declared));
}
