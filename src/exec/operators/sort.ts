import type { OrderKey, PlanNode, SortNode } from "../../plan/node.js";
import type { PlanColumn } from "../../plan/term.js";
import { Arena } from "../arena.js";
import type { Batch } from "../batch.js";
import type { Context } from "../context.js";
import { ALL, type Demand, type Flow, mapped, soleBatch } from "../flow.js";
import { inOrder, inOrderUnlessTied, narrowed } from "../order.js";
import { Pieces } from "../pieces.js";
import { SortedRuns } from "../spill/runs.js";
import { fromStart } from "./slice.js";
import { StoredRows } from "./stored-rows.js";
import { wholeInput } from "./whole.js";

/** Keeping so many rows of a batch beyond a top-k's limit costs less than sorting them out does. */
const MOST_SPARE_ROWS = 4096;

/** The input's rows in order of the keys, which are among `columns`. With a limit, only the first so many. */
export function* sortedFlow(
  context: Context,
  node: PlanNode,
  input: Flow,
  columns: readonly PlanColumn[],
  keys: readonly OrderKey[],
  limit?: number,
): Flow {
  const sorted = (batch: Batch): Batch => inOrder(context, node, context.kept(node, batch), keys, limit);
  const cut = (batch: Batch, count: number): Batch => {
    const few = narrowed(context, node, context.kept(node, batch), keys, count);
    return few.length > count + MOST_SPARE_ROWS ? sorted(few) : few;
  };
  using arena = new Arena();
  using pieces = new Pieces(context, node, columns);
  let runs: SortedRuns | undefined;
  try {
    const sole = yield* soleBatch(input, arena, (batch) => {
      pieces.add(limit !== undefined && batch.length > limit ? cut(batch, limit) : batch);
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

function sortedInput(node: SortNode, context: Context, rows: Flow): Flow {
  return sortedFlow(context, node, rows, node.inputs[0].columns, node.keys, node.limit);
}

/** The next sort below, if it only serves to break the ties of this one. */
function tieBreakerOf({ inputs: [input, other] }: PlanNode): SortNode | undefined {
  if (!input || other) return undefined;
  return input.kind !== "sort" ? tieBreakerOf(input) : input.isForTies ? input : undefined;
}

/** Tries the sort without the earlier one. If rows tie, only what lies between the two runs again. */
function* sortedTentatively(node: SortNode, context: Context, earlier: SortNode): Flow {
  using rows = new StoredRows();
  yield* rows.fill(context, earlier, earlier.inputs[0]);
  const giving = (flow: () => Flow): void =>
    void context.standIns.set(earlier, () => mapped(flow(), (batch) => batch.only(earlier.columns)));
  if (rows.areInMemory) {
    using arena = new Arena();
    giving(() => rows.flow());
    const sorted = inOrderUnlessTied(context, node, yield* wholeInput(node, context, arena), node.keys, node.limit);
    if (sorted) return yield sorted;
  }
  giving(() => sortedInput(earlier, context, rows.flow()));
  yield* sortedInput(node, context, context.flowOf(node.inputs[0], ALL));
}

export function sort(node: SortNode, context: Context, { keeps }: Demand): Flow {
  const earlier = tieBreakerOf(node);
  if (earlier) return sortedTentatively(node, context, earlier);
  const isSparse = node.limit !== undefined;
  const rows = context.flowOf(node.inputs[0], { reads: "all", keeps: keeps && !isSparse, isSparse });
  return sortedInput(node, context, rows);
}
