// Copies that share nothing with the data that they were taken from, and the memory that such a copy takes.

import { type ArrayData, type ChunkedData, oneChunk } from "../arrow/data.js";
import { layoutOf, widthOf } from "../arrow/layout.js";
import { buffersIn } from "../device/buffer.js";
import { gather } from "../primitives/gather.js";
import { copyBytes } from "../primitives/map-bytes.js";
import { column, position } from "../primitives/rows/row-expr.js";
import { Gathered, type Vector } from "./vector.js";

function copied(data: ArrayData, isFresh = false): ArrayData {
  const { kind } = layoutOf(data.type);
  if (kind === "views") return copyBytes(column(data), data.length);
  // A gather makes new buffers at every depth, but shares a list view's child, a dictionary and the bytes behind views.
  const own = isFresh ? data : gather(data, position, data.length);
  const children = own.children.map((child) => copied(child, kind !== "list_view"));
  return { ...own, children, dictionary: own.dictionary && copied(own.dictionary) };
}

/** The vector's values in buffers of their own. One shared buffer could keep a whole batch alive. */
export function detached(vector: Vector): ChunkedData {
  return oneChunk(copied(vector.data(), vector instanceof Gathered));
}

/** Views that point into more than so many bytes for each row are better copied. */
const MOST_VIEWED_BYTES = 1024;
const FEWEST_FREED_BYTES = 2 ** 20;

/** A column of views, or a copy if they are few beside the file's pages that they point into, and would keep alive. */
export function withoutPages(data: ChunkedData): ChunkedData {
  if (data.chunks.length !== 1) return data;
  const viewed = data.chunks[0].buffers.slice(1).reduce((bytes, { size }) => bytes + size, 0);
  const isWasteful = viewed > Math.max(FEWEST_FREED_BYTES, data.length * MOST_VIEWED_BYTES);
  return isWasteful ? oneChunk(copied(data.chunks[0])) : data;
}

/** About the bytes that the columns' own rows take. A slice counts as its share of the buffers that it lies in. */
export function bytesOf(columns: readonly ChunkedData[]): number {
  const chunks = columns.flatMap((column) => column.chunks);
  return chunks.reduce((sum, chunk) => {
    const all = [...buffersIn(chunk)].reduce((bytes, { size }) => bytes + size, 0);
    const width = layoutOf(chunk.type).kind === "views" ? 16 : widthOf(chunk.type);
    const rows = width > 0 ? chunk.buffers[0].size / width : chunk.length;
    return sum + all * Math.min(1, chunk.length / Math.max(rows, 1));
  }, 0);
}
