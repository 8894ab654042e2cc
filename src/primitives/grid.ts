import { ROWS_PER_TASK } from "../device/block-pass.js";
import { currentDevice } from "../device/current.js";
import { GROUP_SIZE } from "../device/device.js";

export const LANES = 32;
export const SIMDS: number = GROUP_SIZE / LANES;

/** So few rows are sooner sorted or grouped by one launch than measured or counted. */
export const FEW_ROWS = 1024;

/** Threadgroups for a GPU form in which a SIMD group takes `rowsPerSimd` rows, or tasks for the CPU form. */
export function gridFor(rows: number, rowsPerSimd: number, rowsPerTask = ROWS_PER_TASK): number {
  return Math.ceil(rows / (currentDevice().form === "gpu" ? rowsPerSimd * SIMDS : rowsPerTask));
}

/** Reading the rows more often than this costs more than missing the cache does. */
const MOST_PASSES = 6;

/**
 * For a GPU kernel that reaches at random into a table of `count` entries of `bytes` each: the first entry and the number
 * of entries of each pass over the rows. Atomics are several times faster on a part that stays in the cache.
 */
export function cachedParts(count: number, bytes: number, rows: number): [first: number, count: number][] {
  const needed = Math.ceil((count * bytes) / (currentDevice().cachedBytes ?? Number.POSITIVE_INFINITY));
  if (needed <= 1 || needed > MOST_PASSES || rows < count) return [[0, count]];
  const size = Math.ceil(count / needed);
  return Array.from({ length: Math.ceil(count / size) }, (_, n) => [n * size, Math.min(size, count - n * size)]);
}
