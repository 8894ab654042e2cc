// The sort of more rows than memory holds. Sorted runs are written in blocks, and the blocks are read back in the order
// of their first rows. Once a block is next, every row that sorts before its first has been read, and can be given out.

import { fromValues } from "../../arrow/build.js";
import { readIntegers } from "../../arrow/decode.js";
import { field, types } from "../../arrow/type.js";
import type { OrderKey, PlanNode } from "../../plan/node.js";
import { type PlanColumn, planColumn } from "../../plan/term.js";
import { reduceToHost } from "../../primitives/reduce.js";
import { converted, nullUnless } from "../../primitives/rows/basic-ops.js";
import { apply, column, position, word } from "../../primitives/rows/row-expr.js";
import { Arena } from "../arena.js";
import type { Batch } from "../batch.js";
import type { Context } from "../context.js";
import { type Flow, TURN } from "../flow.js";
import { orderOf } from "../order.js";
import { Pieces } from "../pieces.js";
import { Counting, Stored } from "../vector.js";
import { type Block, SpillFile } from "./file.js";

/** Up to a block of each run waits in memory during the merge. */
const BLOCKS_IN_RUN = 64;

export class SortedRuns implements Disposable {
  readonly #keys: readonly OrderKey[];
  readonly #number = planColumn(field("row", types.uint64));
  readonly #file: SpillFile;
  readonly #blocks: Block[] = [];
  /** The first row of each block. */
  readonly #firsts: Pieces;
  #rows = 0;

  constructor(
    private readonly context: Context,
    private readonly node: PlanNode,
    columns: readonly PlanColumn[],
    private readonly keys: readonly OrderKey[],
  ) {
    // With each row's number as the last key, no two rows are equal, and the sort stays stable across runs.
    this.#keys = [...keys, { column: this.#number, descending: false, nullsFirst: false }];
    this.#file = new SpillFile([...columns, this.#number]);
    this.#firsts = new Pieces(context, node, this.#file.columns, true);
  }

  add(given: Batch): void {
    const { context, node } = this;
    const batch = given.with([[this.#number, new Counting(this.#rows, given.length, given.arena)]]);
    this.#rows += batch.length;
    const order = orderOf(context, node, batch, this.keys);
    const size = Math.ceil(batch.length / BLOCKS_IN_RUN);
    const starts: number[] = [];
    for (let start = 0; start < batch.length; start += size) {
      using arena = new Arena();
      this.#blocks.push(
        this.#file.write(batch.within(arena).picked(order.slice(start, Math.min(size, batch.length - start)))),
      );
      starts.push(start);
    }
    this.#firsts.add(batch.picked(order).picked(Stored.of(fromValues(starts, types.uint32), batch.arena)));
  }

  *merged(): Flow {
    const { context, node } = this;
    using lasting = new Arena();
    const firsts = this.#firsts.take(lasting);
    const blockOrder = readIntegers(orderOf(context, node, firsts, this.#keys).data().buffers[0], 4, 0, firsts.length);
    using read = new Pieces(context, node, this.#file.columns, false);
    using waiting = new Pieces(context, node, this.#file.columns, true);
    for (let next = 0; next < blockOrder.length; ) {
      yield TURN;
      using arena = new Arena();
      if (waiting.length > 0) read.add(waiting.take(arena));
      const enough = read.bytes + context.budget / 2;
      do read.add(this.#file.read(this.#blocks[blockOrder[next++]], arena));
      while (next < blockOrder.length && read.bytes < enough);
      const isLast = next === blockOrder.length;
      // The next block's first row is sorted with the others, to mark how many of them are final.
      if (!isLast) read.add(firsts.within(arena).sliced(blockOrder[next], 1));
      const batch = read.take(arena);
      const order = orderOf(context, node, batch, this.#keys);
      const final = isLast ? batch.length : context.step(node, batch, [order], () => placeOf(order, batch.length - 1));
      if (!isLast) waiting.add(batch.picked(order.slice(final + 1, batch.length - final - 1)));
      yield batch.picked(order.slice(0, final));
    }
  }

  [Symbol.dispose](): void {
    this.#file[Symbol.dispose]();
    this.#firsts[Symbol.dispose]();
  }
}

function placeOf(order: Stored, row: number): number {
  const isRow = apply({ name: "op_same_row", shader: "core/positions" }, [column(order.data()), word(row)], types.bool);
  return Number(
    reduceToHost([{ op: "min", value: nullUnless(converted(position, types.uint64), isRow) }], {
      length: order.length,
    })[0],
  );
}
