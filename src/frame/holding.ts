// Handles keep data by retaining its buffers.

import type { ChunkedData } from "../arrow/data.js";
import { buffersIn } from "../device/buffer.js";
import { BroadheadError } from "../errors.js";
import { forgetConcatenated } from "../primitives/columns/ready.js";

/** How many handles hold each column that may have a joined copy. */
const holders = new WeakMap<ChunkedData, number>();

export function hold(data: ChunkedData): void {
  if (data.chunks.length !== 1) {
    const before = holders.get(data) ?? 0;
    holders.set(data, before + 1);
    if (before > 0) return;
  }
  for (const buffer of buffersIn(data)) buffer.retain();
}

export function letGo(data: ChunkedData): void {
  if (data.chunks.length !== 1) {
    const left = (holders.get(data) ?? 0) - 1;
    holders.set(data, left);
    if (left > 0) return;
    forgetConcatenated(data);
  }
  for (const buffer of buffersIn(data)) buffer.release();
}

export function disposedError(what: string): BroadheadError {
  return new BroadheadError("invalid", `This ${what} has been disposed, and can no longer be used.`);
}

/** The start and length of `slice(start, length)` within `rows`. A negative start counts from the end. */
export function sliceBounds(rows: number, start: number, length: number = rows): [start: number, length: number] {
  if (!Number.isInteger(start) || !Number.isInteger(length) || length < 0) {
    throw new BroadheadError(
      "invalid",
      `slice takes a whole start and a length of 0 or more, not ${start} and ${length}.`,
    );
  }
  const from = start < 0 ? Math.max(0, rows + start) : Math.min(start, rows);
  return [from, Math.min(length, rows - from)];
}
