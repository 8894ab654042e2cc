// The rows of a subplan, kept so that they can be read more than once.

import type { PlanNode } from "../../plan/node.js";
import { Arena } from "../arena.js";
import type { Batch } from "../batch.js";
import type { Context } from "../context.js";
import { ALL, type Flow, soleBatch, TURN, type Work } from "../flow.js";
import { Pieces } from "../pieces.js";
import { type Block, SpillFile } from "../spill/file.js";

export class StoredRows implements Disposable {
  readonly #arena = new Arena();
  readonly #blocks: Block[] = [];
  #file?: SpillFile;
  /** The rows after those in the file. */
  #last!: Batch;

  /** Computes the rows of `root` for `node`, which reads them. */
  *fill(context: Context, node: PlanNode, root: PlanNode): Work<void> {
    using pieces = new Pieces(context, node, root.columns);
    const sole = yield* soleBatch(context.flowOf(root, ALL), this.#arena, (batch) => {
      pieces.add(batch);
      if (pieces.bytes <= context.budget) return;
      this.#file ??= new SpillFile(root.columns);
      using arena = new Arena();
      this.#blocks.push(this.#file.write(pieces.take(arena)));
    });
    this.#last = sole ? context.kept(node, sole) : pieces.take(this.#arena);
  }

  /** Whether they are all in memory, where they make one batch. */
  get areInMemory(): boolean {
    return !this.#file;
  }

  *flow(): Flow {
    for (const block of this.#blocks) {
      yield TURN;
      using arena = new Arena();
      yield (this.#file as SpillFile).read(block, arena);
    }
    using arena = new Arena();
    yield this.#last.within(arena);
  }

  [Symbol.dispose](): void {
    this.#arena[Symbol.dispose]();
    this.#file?.[Symbol.dispose]();
  }
}
