// Rows that an operator keeps while it reads more: the columns of some batches, computed and retained.

import { fromValues } from "../arrow/build.js";
import { type ArrayData, type ChunkedData, checkRows, chunked, oneChunk, retyped } from "../arrow/data.js";
import { layoutOf, widthOf } from "../arrow/layout.js";
import { childFields, type DataType, sameType, storageOf } from "../arrow/type.js";
import { promoted } from "../functions/numbers/promote.js";
import type { PlanNode } from "../plan/node.js";
import type { PlanColumn } from "../plan/term.js";
import { isInMemory, nodesOf } from "../plan/walk.js";
import { narrowedColumn } from "../primitives/columns/narrow.js";
import { evaluate } from "../primitives/evaluate.js";
import { column } from "../primitives/rows/row-expr.js";
import { Arena } from "./arena.js";
import { Batch } from "./batch.js";
import type { Context } from "./context.js";
import { bytesOf, detached, withoutPages } from "./detach.js";
import type { Vector } from "./vector.js";

/** Greater for a type whose offsets, indices or run ends have been widened. */
function roomOf(logical: DataType): number {
  const type = storageOf(logical);
  const below = type.id === "dictionary" ? [type.value] : childFields(type).map((child) => child.type);
  return below.reduce((room, child) => room + roomOf(child), widthOf(type));
}

/** The chunks as one column. Some of them may have outgrown the declared type, and then all take the widest. */
function inOneType(declared: DataType, chunks: readonly ArrayData[]): ChunkedData {
  const type = chunks.reduce(
    (widest, { type: own }) => (own !== widest && roomOf(own) > roomOf(widest) ? own : widest),
    declared,
  );
  const converted = (chunk: ArrayData): ArrayData =>
    sameType(chunk.type, type) ? retyped(chunk, type) : evaluate(promoted(column(chunk), type, "concat"), chunk.length);
  return chunked(type, chunks.map(converted));
}

export class Pieces implements Disposable {
  length = 0;
  bytes = 0;
  /** How many batches have been added. */
  count = 0;
  #chunks: ArrayData[][];
  #arena = new Arena();

  /** With `detaches`, it copies what it is given. By default it does so if the query reads batches that others have made. */
  constructor(
    private readonly context: Context,
    private readonly node: PlanNode,
    readonly columns: readonly PlanColumn[],
    private readonly detaches = nodesOf(context.plan).some((each) => each.kind === "scan" && each.source.sharesBuffers),
  ) {
    this.#chunks = columns.map(() => []);
  }

  add(given: Batch): void {
    const { context, node, columns } = this;
    const batch = context.kept(node, given);
    // An empty batch is kept only while there is no other, because its dictionaries are the result's.
    if (batch.length === 0 && this.count > 0) return;
    const vectors = batch.vectorsOf(columns);
    const data = context.step(node, batch, vectors, () =>
      this.#arena.keep(vectors.map((vector, i) => narrowedColumn(this.#dataOf(vector), columns[i].field.type))),
    );
    for (const [i, each] of data.entries()) {
      if (this.length === 0) this.#chunks[i] = [];
      for (const chunk of each.chunks) this.#chunks[i].push(chunk);
    }
    this.bytes += bytesOf(data);
    this.length += batch.length;
    this.count++;
  }

  /** All the rows as one batch, which `arena` keeps from now on. This is then empty again. */
  take(arena: Arena): Batch {
    const { context, node, columns, length } = this;
    checkRows(length, "The result");
    const chunks = this.#chunks;
    arena.hold(this.#arena);
    this[Symbol.dispose]();
    const data = context.step(node, Batch.of([], length, arena), [], () =>
      arena.keep(
        columns.map(({ field: { type } }, i) =>
          chunks[i].length > 0 ? inOneType(type, chunks[i]) : oneChunk(fromValues([], type)),
        ),
      ),
    );
    return Batch.ofData(columns, data, length, arena);
  }

  #dataOf(vector: Vector): ChunkedData {
    if (this.detaches) return detached(vector);
    const data = vector.chunks();
    return layoutOf(data.type).kind === "views" && !isInMemory(this.context.plan) ? withoutPages(data) : data;
  }

  [Symbol.dispose](): void {
    this.#arena[Symbol.dispose]();
    this.#arena = new Arena();
    this.#chunks = this.columns.map(() => []);
    this.length = this.bytes = this.count = 0;
  }
}
