// What the operators that work on groups share: finding a batch's groups, and combining those of many batches.

import { layoutOf } from "../../arrow/layout.js";
import { types } from "../../arrow/type.js";
import type { PlanNode } from "../../plan/node.js";
import type { PlanColumn } from "../../plan/term.js";
import { ctypeOf } from "../../primitives/rows/ctype.js";
import { column, decoded, placeholder, type RowExpr } from "../../primitives/rows/row-expr.js";
import { Arena } from "../arena.js";
import type { Batch } from "../batch.js";
import type { Context } from "../context.js";
import { drained, type Flow, soleBatch } from "../flow.js";
import { Pieces } from "../pieces.js";
import { PARTITIONS, type PartitionKey, Partitions } from "../spill/partitions.js";
import { Gathered, type Reader, Stored, type Vector } from "../vector.js";
import { byNumbers, sortedFlow } from "./sort.js";

/** Grouping reads its keys several times, so it gains from dropping rows that one pass would not. */
export const MOST_GROUPED_SHARE = 0.4;

/** A vector as a key to group by. It must be called within an operation. */
export function keyExprOf(vector: Vector, reader: Reader): RowExpr {
  if (vector instanceof Stored) return reader.read(vector);
  if (ctypeOf(vector.type) !== "Bytes" || vector.known) return column(vector.data());
  if (
    !(vector instanceof Gathered) ||
    vector.source.length * 4 > vector.length ||
    layoutOf(vector.type).kind === "fixed"
  )
    return reader.read(vector);
  // Strings that are gathered from few are a dictionary column in all but name, and are grouped by their codes.
  const dictionary = vector.source.data();
  return column({
    ...vector.rows.data(),
    type: { id: "dictionary", index: types.uint32, value: dictionary.type, ordered: false },
    dictionary,
  });
}

/** Rows that each stand for a group. */
export interface Reduced {
  readonly batch: Batch;
  /** For each of them, its group's first row in the batch that was reduced. Absent when there are no keys. */
  readonly firstRows?: Vector;
}

export interface Reduction {
  readonly keys: readonly PlanColumn[];
  /** The result, if the input is this one batch. */
  whole(batch: Batch): Batch;
  /** The columns that are kept of each batch when there are several. They include the keys. */
  readonly columns: readonly PlanColumn[];
  /** Makes a batch into rows of those columns. */
  partial(batch: Batch): Batch;
  /** Makes such rows into fewer, if that can be done. */
  merge?(batch: Batch): Batch;
  /** The result, from all such rows of some groups. */
  finish(batch: Batch): Reduced;
}

/** Merging waits for so many batches, and for as many new rows as it has merged before, which keeps its work linear. */
const FEWEST_MERGED_BATCHES = 16;

function* finished(context: Context, node: PlanNode, partitions: Partitions, reduction: Reduction): Flow {
  for (let n = 0; n < PARTITIONS; n++) {
    if (partitions.needsSplit(n, context.budget)) {
      using parts = partitions.split(n);
      yield* finished(context, node, parts, reduction);
      continue;
    }
    using arena = new Arena();
    using pieces = new Pieces(context, node, partitions.columns, false);
    yield* drained(partitions.flowOf(n), (batch) => pieces.add(batch));
    const rows = pieces.take(arena);
    const { batch, firstRows } = reduction.finish(rows);
    yield batch.with([[partitions.number, new Gathered(rows.vector(partitions.number), firstRows as Vector, arena)]]);
  }
}

/** Groups come in order of first appearance if the node is `ordered`, even when they have been spilled. */
export function* reduced(
  context: Context,
  node: PlanNode & { readonly ordered: boolean },
  input: Flow,
  reduction: Reduction,
): Flow {
  const { keys, columns, merge } = reduction;
  using arena = new Arena();
  using pieces = new Pieces(context, node, columns);
  let partitions: Partitions | undefined;
  let [mergedRows, mergingPays] = [0, merge !== undefined];
  const taken = (use: (rows: Batch) => void): void => {
    using own = new Arena();
    use(pieces.take(own));
  };
  const spill = (): void => {
    partitions ??= new Partitions(
      columns,
      keys.map((key): PartitionKey => [key, decoded(placeholder(key.field.type)).type]),
    );
    taken((rows) => partitions?.add(rows));
    mergedRows = 0;
  };
  try {
    const sole = yield* soleBatch(input, arena, (batch) => {
      pieces.add(reduction.partial(batch));
      const isFull = pieces.bytes > context.budget;
      if (
        merge &&
        mergingPays &&
        (isFull || (pieces.count > FEWEST_MERGED_BATCHES && pieces.length >= 2 * mergedRows))
      ) {
        const before = pieces.length;
        taken((rows) => pieces.add(merge(rows)));
        mergedRows = pieces.length;
        mergingPays = keys.length === 0 || mergedRows < 0.9 * before || pieces.bytes < context.budget / 64;
      }
      if (isFull && keys.length > 0 && pieces.bytes > context.budget / 2) spill();
    });
    if (sole) return yield reduction.whole(sole);
    if (!partitions) return yield reduction.finish(pieces.take(arena)).batch;
    spill();
    const results = finished(context, node, partitions, reduction);
    const { number } = partitions;
    yield* node.ordered ? sortedFlow(context, node, results, [...node.columns, number], byNumbers([number])) : results;
  } finally {
    partitions?.[Symbol.dispose]();
  }
}
