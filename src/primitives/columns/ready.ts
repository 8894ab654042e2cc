// Chunked columns as kernels need them: in one array, and checked. Unifying their dictionaries takes the hash table and
// gather, so this file stands above the primitives, which know only single arrays.

import type { ArrayData, ChunkedData, ScalarData } from "../../arrow/data.js";
import { buffersIn, scoped } from "../../device/buffer.js";
import { column, type RowExpr, scalar } from "../rows/row-expr.js";
import { checked } from "./checked.js";
import { concatenate } from "./concatenate.js";

const concatenated = new WeakMap<ChunkedData, ArrayData>();

/** Chunks are concatenated once, and the result is kept for as long as they are. */
export function ready(data: ArrayData | ChunkedData | undefined): ArrayData {
  if (!data || !("chunks" in data)) return checked(data);
  if (data.chunks.length === 1) return checked(data.chunks[0]);
  const whole = concatenated.get(data) ?? scoped(() => concatenate(data.type, data.chunks));
  rememberConcatenated(data, whole);
  return checked(whole);
}

/** Any datum as a row expression. Chunks are concatenated only when a kernel is about to read them. */
export function sourceOf(datum: ArrayData | ChunkedData | ScalarData): RowExpr {
  if ("scalar" in datum) return scalar(datum.scalar);
  if (!("chunks" in datum)) return column(datum);
  const data = datum.chunks.length === 1 ? datum.chunks[0] : undefined;
  return { kind: "column", type: datum.type, data, chunked: { data: datum, concatenate: () => ready(datum) } };
}

/** Keeps a concatenated copy, unless the chunks have one. */
export function rememberConcatenated(data: ChunkedData, whole: ArrayData): void {
  if (concatenated.has(data)) return;
  for (const buffer of buffersIn(whole)) buffer.retain();
  concatenated.set(data, whole);
}

/** The data as kernels will read it, if that is known without work. */
export function readyIfKnown(data: ChunkedData): ArrayData | undefined {
  return data.chunks.length === 1 ? data.chunks[0] : concatenated.get(data);
}

/** Lets go of the concatenated copy, if there is one. */
export function forgetConcatenated(data: ChunkedData): void {
  for (const buffer of buffersIn(concatenated.get(data))) buffer.release();
  concatenated.delete(data);
}
