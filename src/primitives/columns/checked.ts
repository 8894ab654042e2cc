// The checks that one array must pass before a kernel reads it.

import type { ArrayData } from "../../arrow/data.js";
import { readIntegers } from "../../arrow/decode.js";
import { layoutOf, widthOf } from "../../arrow/layout.js";
import { BroadheadError } from "../../errors.js";
import { firstIsValid } from "../rows/accessors.js";
import { validate } from "./validate.js";

/** Kernels hold the size of one string in 32 bits. */
export const MOST_VALUE_BYTES: number = 2 ** 32 - 1;

const sizesChecked = new WeakSet<ArrayData>();

/** A range of rows with few enough bytes in all has no value that is too long, so bisection reads only a few offsets. */
function checkValueSizes(data: ArrayData, first: number, end: number): void {
  const [start, stop] = [first, end].map((row) => readIntegers(data.buffers[0], 8, data.offset + row, 1)[0]);
  if (stop - start <= MOST_VALUE_BYTES) return;
  if (end - first > 1) {
    const middle = Math.floor((first + end) / 2);
    checkValueSizes(data, first, middle);
    checkValueSizes(data, middle, end);
  } else if (firstIsValid({ ...data, offset: data.offset + first })) {
    const message = `One string or binary value has ${stop - start} bytes, but the limit is ${MOST_VALUE_BYTES}.`;
    throw new BroadheadError("capacity", message);
  }
}

/** The array, once it is known to stay within its buffers and to hold no value that is too long for a kernel. */
export function checked(data: ArrayData | undefined): ArrayData {
  if (!data) throw new Error("A placeholder has no data.");
  if (data.foreign) validate(data);
  const isHuge = data.buffers.length === 2 && data.buffers[1].size > MOST_VALUE_BYTES;
  if (isHuge && layoutOf(data.type).kind === "bytes" && widthOf(data.type) === 8 && !sizesChecked.has(data)) {
    checkValueSizes(data, 0, data.length);
    sizesChecked.add(data);
  }
  return data;
}
