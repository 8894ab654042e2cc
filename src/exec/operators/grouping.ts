// What the operators that work on groups share: finding a batch's groups, and combining those of many batches.

import { MAX_ROWS } from "../../arrow/data.js";
import { layoutOf } from "../../arrow/layout.js";
import { types } from "../../arrow/type.js";
import type { PlanNode } from "../../plan/node.js";
import type { PlanColumn } from "../../plan/term.js";
import { type Grouping, group, groupInAnyOrder } from "../../primitives/hash/group.js";
import { type Fold, reduceToHost } from "../../primitives/reduce.js";
import { converted, valueOr } from "../../primitives/rows/basic-ops.js";
import { ctypeOf } from "../../primitives/rows/ctype.js";
import { atRows } from "../../primitives/rows/lower.js";
import { apply, column, decoded, lookup, placeholder, type RowExpr } from "../../primitives/rows/row-expr.js";
import type { Rows } from "../../primitives/rows/row-program.js";
import { Arena } from "../arena.js";
import { type Batch, FEWEST_THINNED_ROWS } from "../batch.js";
import type { Context } from "../context.js";
import { drained, type Flow, soleBatch } from "../flow.js";
import { Pieces } from "../pieces.js";
import { PARTITIONS, type PartitionKey, Partitions } from "../spill/partitions.js";
import { Gathered, type Reader, Stored, type Vector } from "../vector.js";
import { byNumbers, sortedFlow } from "./sort.js";

/** Grouping reads its keys several times, so it gains from dropping rows that one pass would not. */
export const MOST_GROUPED_SHARE = 0.4;

/** Strings that are gathered from few are a dictionary column in all but name, and are grouped by their codes. */
const isCoded = (key: Gathered): boolean => key.source.length * 4 <= key.length && layoutOf(key.type).kind !== "fixed";

/** A vector as a key to group by. It must be called within an operation. */
export function keyExprOf(vector: Vector, reader: Reader): RowExpr {
  if (vector instanceof Stored) return reader.read(vector);
  if (ctypeOf(vector.type) !== "Bytes" || vector.known) return column(vector.data());
  if (!(vector instanceof Gathered) || !isCoded(vector)) return reader.read(vector);
  const dictionary = vector.source.data();
  return column({
    ...vector.rows.data(),
    type: { id: "dictionary", index: types.uint32, value: dictionary.type, ordered: false },
    dictionary,
  });
}

/**
 * The groups of a batch's rows. After a join, text keys often come from the same row of the build side as a number that
 * identifies that row. Grouping by the rows' numbers in place of the text shows whether that is so, and spares hashing it.
 */
export function groupsOf(keys: readonly Vector[], rows: Rows, reader: Reader, isOrdered = true): Grouping {
  if (!isOrdered && keys.length === 1 && ctypeOf(keys[0].type) !== "Bytes")
    return groupInAnyOrder(keyExprOf(keys[0], reader), rows);
  const isText = (key: Vector): boolean =>
    ctypeOf(key.type) === "Bytes" && key instanceof Gathered && !key.known && !isCoded(key);
  const texts = keys.filter(isText) as Gathered[];
  const others = keys.filter((key) => !isText(key)).map((key) => keyExprOf(key, reader));
  if (texts.length > 1 && others.length > 0 && rows.length >= FEWEST_THINNED_ROWS) {
    const coarse = group(others, rows);
    const sources = [...new Set(texts.map((text) => text.rows))].map((numbers) => column(numbers.data()));
    const differs = (source: RowExpr): Fold => {
      const first = atRows(source, rows.length, lookup(coarse.firstRows, coarse.ids));
      return {
        op: "or",
        value: converted(
          apply(
            { name: "op_not_equal", shader: "core/compare" },
            [valueOr(source, MAX_ROWS), valueOr(first, MAX_ROWS)],
            types.bool,
          ),
          types.uint64,
        ),
      };
    };
    if (reduceToHost(sources.map(differs), rows).every((any) => any === 0n)) return coarse;
  }
  return group([...others, ...texts.map((text) => reader.read(text))], rows);
}

/** Rows that each stand for a group. */
export interface Reduced {
  readonly batch: Batch;
  /** For each of them, its group's first row in the batch that was reduced. It may be absent if their order is waived. */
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
    const { number } = partitions;
    yield firstRows ? batch.with([[number, new Gathered(rows.vector(number), firstRows, arena)]]) : batch;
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
