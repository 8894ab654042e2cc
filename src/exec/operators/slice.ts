// The operators that pick rows by their position.

import { types } from "../../arrow/type.js";
import type { PlanNode, SliceNode, TakeNode } from "../../plan/node.js";
import { ready } from "../../primitives/columns/ready.js";
import { evaluate } from "../../primitives/evaluate.js";
import { checkedIndex, converted } from "../../primitives/rows/basic-ops.js";
import { column, decoded } from "../../primitives/rows/row-expr.js";
import { Arena } from "../arena.js";
import { Batch } from "../batch.js";
import type { Context } from "../context.js";
import { ALL, type Demand, drained, type Flow, type Pause } from "../flow.js";
import { Gathered, Stored } from "../vector.js";
import { wholeInput } from "./whole.js";

/** Up to `length` of the input's rows from `start` on. It stops reading once it has them. */
export function* fromStart(
  context: Context,
  node: PlanNode,
  input: Iterable<Batch | Pause>,
  start: number,
  length?: number,
): Flow {
  let [skip, left] = [start, length ?? Number.POSITIVE_INFINITY];
  for (const item of input) {
    if (!(item instanceof Batch)) {
      yield item;
      continue;
    }
    const batch = context.kept(node, item);
    const skipped = Math.min(skip, batch.length);
    const rows = Math.min(left, batch.length - skipped);
    [skip, left] = [skip - skipped, left - rows];
    yield batch.sliced(skipped, rows);
    if (left === 0) return;
  }
}

/** Only the last batches are held, as many as the slice can reach. */
function* fromEnd(node: SliceNode, context: Context): Flow {
  const held: Batch[] = [];
  let rows = 0;
  try {
    yield* drained(context.flowOf(node.inputs[0], ALL), (batch) => {
      held.push(context.kept(node, batch).within(new Arena()));
      rows += held[held.length - 1].length;
      while (rows - held[0].length >= -node.start) {
        rows -= held[0].length;
        held.shift()?.arena[Symbol.dispose]();
      }
    });
    yield* fromStart(context, node, held, Math.max(0, rows + node.start), node.length);
  } finally {
    for (const { arena } of held) arena[Symbol.dispose]();
  }
}

export function slice(node: SliceNode, context: Context, { reads }: Demand): Flow {
  if (node.start < 0) return fromEnd(node, context);
  const [input] = node.inputs;
  // Slicing a table copies nothing, so there is no reason to take it in small batches.
  const mayStop = node.length !== undefined && input.kind !== "table" && reads !== "each";
  return fromStart(context, node, context.flowOf(input, { reads: mayStop ? "first" : reads }), node.start, node.length);
}

export function* take(node: TakeNode, context: Context): Flow {
  using arena = new Arena();
  const batch = yield* wholeInput(node, context, arena);
  const { length } = node.indices;
  const rows = context.step(node, Batch.of([], length, arena), [new Stored(node.indices, arena)], () => {
    const index = checkedIndex(decoded(column(ready(node.indices))), batch.length, "take");
    return Stored.of(evaluate(converted(index, types.uint32), length), arena);
  });
  yield Batch.of(
    node.columns.map((each) => [each, new Gathered(batch.vector(each), rows, arena)]),
    length,
    arena,
  );
}
