// Data as kernels need it: in one array, and known to stay within its buffers.

import type { ArrayData, ChunkedData } from "../../arrow/data.js";
import { buffersIn, scoped } from "../../device/buffer.js";
import { concatenate } from "./concatenate.js";
import { validate } from "./validate.js";
import { checkValueSizes, MOST_VALUE_BYTES } from "./value-sizes.js";

const joined = new WeakMap<ChunkedData, ArrayData>();

/** Chunks are joined once, and the result is kept for as long as they are. */
export function ready(data: ArrayData | ChunkedData | undefined): ArrayData {
  if (!data) throw new Error("A placeholder has no data.");
  if (!("chunks" in data)) {
    if (data.foreign) validate(data);
    if (data.buffers.length === 2 && data.buffers[1].size > MOST_VALUE_BYTES) checkValueSizes(data);
    return data;
  }
  if (data.chunks.length === 1) return ready(data.chunks[0]);
  const whole = joined.get(data) ?? scoped(() => concatenate(data.type, data.chunks));
  rememberJoined(data, whole);
  return ready(whole);
}

/** Keeps a joined copy, unless the chunks have one. */
export function rememberJoined(data: ChunkedData, whole: ArrayData): void {
  if (joined.has(data)) return;
  for (const buffer of buffersIn(whole)) buffer.retain();
  joined.set(data, whole);
}

/** The data as kernels will read it, if that is known without work. */
export function readyIfKnown(data: ChunkedData): ArrayData | undefined {
  return data.chunks.length === 1 ? data.chunks[0] : joined.get(data);
}

/** Lets go of the joined copy, if there is one. */
export function forgetJoined(data: ChunkedData): void {
  for (const buffer of buffersIn(joined.get(data))) buffer.release();
  joined.delete(data);
}
