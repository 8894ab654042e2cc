// Rows on disk, spread over partitions by a hash of their keys. Rows with equal keys share a partition, so a join or a
// grouping can work on one partition at a time.

import { sliceArray } from "../../arrow/data.js";
import { readIntegers } from "../../arrow/decode.js";
import { type DataType, field, types } from "../../arrow/type.js";
import { scoped } from "../../device/buffer.js";
import { cpuDevice } from "../../device/cpu.js";
import { onDevice } from "../../device/current.js";
import { comparedKey } from "../../functions/sets/match.js";
import { type PlanColumn, planColumn } from "../../plan/term.js";
import { evaluate } from "../../primitives/evaluate.js";
import { isPlainKey } from "../../primitives/hash/keys.js";
import { converted } from "../../primitives/rows/basic-ops.js";
import { apply, column, parameter, word } from "../../primitives/rows/row-expr.js";
import { sortByGroup } from "../../primitives/sort/sort.js";
import { Arena } from "../arena.js";
import type { Batch } from "../batch.js";
import { type Flow, TURN } from "../flow.js";
import { Counting, Reader, Stored } from "../vector.js";
import { type Block, SpillFile } from "./file.js";

export const PARTITIONS = 16;
/** A partition that is still too large after so many splits holds few distinct keys, and no hash can part those. */
const MOST_SPLITS = 3;
/** The hash takes the first keys only, which is enough to spread the rows. */
const MOST_HASHED_KEYS = 16;

/** A key, and the type in which it is compared. */
export type PartitionKey = readonly [column: PlanColumn, type: DataType];

export class Partitions implements Disposable {
  /** Each row's number among all that were added, by which their order can be restored. */
  readonly number: PlanColumn;
  readonly #file: SpillFile;
  readonly #blocks: Block[][] = Array.from({ length: PARTITIONS }, () => []);
  #rows = 0;

  /** A `parent` is the set that these are split from. Its rows have their numbers already. */
  constructor(
    private readonly own: readonly PlanColumn[],
    private readonly keys: readonly PartitionKey[],
    private readonly parent?: Partitions,
  ) {
    this.number = parent?.number ?? planColumn(field("row", types.uint64));
    this.#file = new SpillFile([...own, this.number]);
  }

  /** Those that were added, and `number`. */
  get columns(): readonly PlanColumn[] {
    return this.#file.columns;
  }

  get depth(): number {
    return this.parent ? this.parent.depth + 1 : 0;
  }

  /** The batch must have no pending predicates. */
  add(given: Batch): void {
    using arena = new Arena();
    const numbered = this.parent ? given : given.with([[this.number, new Counting(this.#rows, given.length, arena)]]);
    const batch = numbered.within(arena);
    this.#rows += batch.length;
    // Devices hash strings differently, and every batch must be spread in the same way.
    const { rows, offsets } = onDevice(cpuDevice(), () => scoped(() => arena.keep(this.#spread(batch))));
    const starts = readIntegers(offsets.buffers[0], 4, 0, PARTITIONS + 1);
    for (const [n, blocks] of this.#blocks.entries()) {
      // Every partition has a block, if only an empty one, since a flow has at least one batch.
      if (starts[n + 1] === starts[n] && blocks.length > 0) continue;
      using own = new Arena();
      blocks.push(
        this.#file.write(
          batch.within(own).picked(Stored.of(sliceArray(rows, starts[n], starts[n + 1] - starts[n]), own)),
        ),
      );
    }
  }

  /** Whether a partition is too large to work on, and splitting it again may help. */
  needsSplit(partition: number, budget: number): boolean {
    const total = (amount: (block: Block) => number): number =>
      this.#blocks[partition].reduce((sum, block) => sum + amount(block), 0);
    const hasAllRows = total(({ length }) => length) === this.#rows;
    return total(({ bytes }) => bytes) > budget && this.depth < MOST_SPLITS && !hasAllRows;
  }

  split(partition: number): Partitions {
    const parts = new Partitions(this.own, this.keys, this);
    try {
      for (const block of this.#blocks[partition]) {
        using arena = new Arena();
        parts.add(this.#file.read(block, arena));
      }
      return parts;
    } catch (error) {
      parts[Symbol.dispose]();
      throw error;
    }
  }

  /** A partition's rows, in the order in which they were added. */
  *flowOf(partition: number): Flow {
    for (const block of this.#blocks[partition]) {
      yield TURN;
      using arena = new Arena();
      yield this.#file.read(block, arena);
    }
  }

  [Symbol.dispose](): void {
    this.#file[Symbol.dispose]();
  }

  #spread(batch: Batch): ReturnType<typeof sortByGroup> {
    const { length } = batch;
    const reader = new Reader();
    // Nested values have no hash that holds from batch to batch, so they do not count.
    const hashed = this.keys.filter(([, type]) => isPlainKey(type)).slice(0, MOST_HASHED_KEYS);
    const keys = hashed.map(([key, type]) => comparedKey("join", reader.read(batch.vector(key)), type, length));
    const shader = "keys/partitions";
    const seed = parameter(this.depth + 1);
    const hash = keys.reduce(
      (before, key) => apply({ name: "op_hash_next", shader, nulls: "absorb" }, [before, key], types.uint64),
      converted(word(this.depth + 1), types.uint64),
    );
    const args = [hash, seed, word(PARTITIONS)];
    const partition = evaluate(apply({ name: "op_partition_of", shader }, args, types.uint32), length);
    return sortByGroup(column(partition), PARTITIONS, { length });
  }
}
