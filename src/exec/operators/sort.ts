import type { OrderKey, PlanNode, SortNode } from "../../plan/node.js";
import type { PlanColumn } from "../../plan/term.js";
import { Arena } from "../arena.js";
import type { Batch } from "../batch.js";
import type { Context } from "../context.js";
import { type Demand, type Flow, soleBatch } from "../flow.js";
import { orderOf } from "../order.js";
import { Pieces } from "../pieces.js";
import { SortedRuns } from "../spill/runs.js";
import { fromStart } from "./slice.js";

/** The input's rows in order of the keys, which are among `columns`. With a limit, only the first so many. */
export function* sortedFlow(
  context: Context,
  node: PlanNode,
  input: Flow,
  columns: readonly PlanColumn[],
  keys: readonly OrderKey[],
  limit?: number,
): Flow {
  const sorted = (given: Batch): Batch => {
    const batch = context.kept(node, given);
    return batch.picked(orderOf(context, node, batch, keys, limit));
  };
  using arena = new Arena();
  using pieces = new Pieces(context, node, columns);
  let runs: SortedRuns | undefined;
  try {
    const sole = yield* soleBatch(input, arena, (batch) => {
      pieces.add(limit !== undefined && batch.length > limit ? sorted(batch) : batch);
      using own = new Arena();
      if (limit !== undefined && pieces.count > 16 && pieces.length > 2 * limit) pieces.add(sorted(pieces.take(own)));
      if (pieces.bytes <= context.budget) return;
      runs ??= new SortedRuns(context, node, columns, keys);
      runs.add(pieces.take(own));
    });
    if (!runs) return yield sorted(sole ?? pieces.take(arena));
    if (pieces.length > 0) {
      using own = new Arena();
      runs.add(pieces.take(own));
    }
    yield* fromStart(context, node, runs.merged(), 0, limit);
  } finally {
    runs?.[Symbol.dispose]();
  }
}

/** The keys that restore the order in which rows were numbered. */
export const byNumbers = (numbers: readonly PlanColumn[]): OrderKey[] =>
  numbers.map((column) => ({ column, descending: false, nullsFirst: false }));

export function sort(node: SortNode, context: Context, { keeps }: Demand): Flow {
  const [input] = node.inputs;
  const rows = context.flowOf(input, { reads: "all", keeps: keeps && node.limit === undefined });
  return sortedFlow(context, node, rows, input.columns, node.keys, node.limit);
}
