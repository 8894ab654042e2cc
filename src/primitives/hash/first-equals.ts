// On the CPU, finds the first row that has each row's keys, where the keys are too many for a hash table to stay in a cache.
// Each block of rows is sorted by the leading bits of its hashes, each such partition gets a small table of its own, and the
// answers go back to their rows. Memory is then read in runs, where one large table would miss the cache twice for a row.

import { type ArrayData, arrayData } from "../../arrow/data.js";
import { types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { Shader } from "../../device/shader.js";
import { bitsFor } from "../sort/radix-sort.js";
import type { KeyProgram } from "./key-program.js";
import { isAllValid, isIntegerKey } from "./slots.js";

const BLOCK_ROWS = 2 ** 14;
const MOST_PARTITIONS = 1024;
/** A partition has about so many rows, until there are `MOST_PARTITIONS`. */
const PARTITION_ROWS = 2 ** 14;
/** The distinct hashes that a partition may have, which leaves a quarter of its table's slots empty. */
const MOST_HASHES = 3 * 2 ** 14;
/** Of `Table` in cpu/first_equals.metal. */
const TABLE_BYTES = 2 * 2 ** 16 + 12 * MOST_HASHES;
const FEWEST_KEYS = 2 ** 17;

/** Whether partitions suit so many rows, with about so many distinct keys. */
export const suitsPartitions = (rows: number, distinct: number): boolean =>
  currentDevice().form === "cpu" && distinct > Math.max(FEWEST_KEYS, rows / 16) && rows <= MOST_PARTITIONS * 2 ** 15;

/**
 * For each row as uint32, the first row with the same keys, or all ones if it is dropped. Undefined in the rare case that
 * the hashes do not tell the keys apart, or do not spread them over the partitions.
 */
export function firstEquals(program: KeyProgram): ArrayData | undefined {
  const [{ length }, [key, ...others], { workers }] = [program.rows, program.keys, currentDevice()];
  const blocks = Math.ceil(length / BLOCK_ROWS);
  const bits = Math.min(bitsFor(Math.max(length / PARTITION_ROWS, 8 * workers)), bitsFor(MOST_PARTITIONS));
  const [hashes, places, found] = [8, 2, 4].map((width) => DataBuffer.allocate(length * width));
  const starts = DataBuffer.allocate(blocks * (2 ** bits + 1) * 2);
  const [scratch, failed] = [DataBuffer.allocate(workers * TABLE_BYTES), DataBuffer.filled(4, 0)];
  const hasFailed = (): boolean => failed.view().getUint32(0, true) !== 0;
  const kernels = program.shader("cpu/partition_rows", { constants: { BLOCK_ROWS, MOST_PARTITIONS } });
  const args = { places, starts, partition_bits: bits, rows: length };
  kernels.run("partition_rows", blocks, { ...args, hashes, scratch });

  const tables = new Shader("cpu/first_equals", { constants: { BLOCK_ROWS, MOST_HASHES } });
  tables.run("find_first_equals", 2 ** bits, { hashes, places, starts, found, failed, tables: scratch, blocks });
  hashes.discard();

  const firsts = DataBuffer.allocate(length * 4);
  // The hash of one word is a permutation.
  const compares = others.length > 0 || !isIntegerKey(key) || !isAllValid(key);
  if (!hasFailed()) kernels.run("restore_rows", blocks, { ...args, found, firsts, failed, compares });
  for (const buffer of [places, found, hasFailed() ? firsts : scratch]) buffer.discard();
  if (hasFailed()) return undefined;
  program.finish();
  return arrayData(types.uint32, length, [firsts]);
}
