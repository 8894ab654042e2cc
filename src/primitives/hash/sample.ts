// How often keys repeat among some scattered rows.

import { DataBuffer } from "../../device/buffer.js";
import type { KeyProgram } from "./key-program.js";

export const SAMPLE_ROWS = 32768;

export interface Sample {
  /** One row was taken from each run of so many. */
  readonly spacing: number;
  /** The sampled rows that the conditions keep. */
  readonly kept: number;
  /** Their distinct keys, and how many of those came exactly once and twice. */
  readonly seen: number;
  readonly once: number;
  readonly twice: number;
  /** How often the most frequent key came. */
  readonly heaviest: number;
}

/** The program has at least 32 rows. */
export function sampleKeys(program: KeyProgram): Sample {
  const { length } = program.rows;
  const taken = Math.min(SAMPLE_ROWS, Math.floor(length / 32));
  const spacing = Math.floor(length / taken);
  const totals = DataBuffer.filled(20, 0);
  const hashes = DataBuffer.allocate(taken * 8);
  const args = { hashes, seen: DataBuffer.filled(taken * 16, 0), totals, slots: taken * 2, spacing };
  const kernels = program.shader("common/sample_keys");
  kernels.run("sample_keys", taken, args, 8);
  // As one task: the CPU's threads would only contend for the totals.
  kernels.run("count_sample", taken, args, 1 / 4);
  const view = totals.view();
  const [seen, repeated, frequent, kept, heaviest] = [0, 4, 8, 12, 16].map((byte) => view.getUint32(byte, true));
  return { spacing, kept, seen, once: seen - repeated, twice: repeated - frequent, heaviest };
}
