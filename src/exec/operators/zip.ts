// The columns of several inputs side by side. Their batches are cut wherever any one of them ends.

import { fromValues } from "../../arrow/build.js";
import { types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { nullOf } from "../../functions/numbers/operands.js";
import type { ZipNode } from "../../plan/node.js";
import type { PlanColumn } from "../../plan/term.js";
import { Arena } from "../arena.js";
import { Batch } from "../batch.js";
import type { Context } from "../context.js";
import type { Demand, Flow, Work } from "../flow.js";
import { Derived, Gathered, Stored, type Vector } from "../vector.js";

function unequalHeights(shorter: number, rows: number, longer: number): BroadheadError {
  return new BroadheadError(
    "invalid",
    `concat: part ${shorter} has ${rows} rows, but part ${longer} has more. ` +
      'To fill the shorter parts with nulls, use how: "horizontal_extend".',
  );
}

/** The next batch that has rows, without pending predicates. */
function* nextRows(node: ZipNode, context: Context, flow: Flow): Work<Batch | undefined> {
  for (let item = flow.next(); !item.done; item = flow.next()) {
    if (item.value instanceof Batch) {
      const batch = context.kept(node, item.value);
      if (batch.length > 0) return batch;
    } else yield item.value;
  }
  return undefined;
}

function nullsLike({ field }: PlanColumn, length: number, arena: Arena): Vector {
  const none = new Derived({ type: types.uint32, size: 2, build: () => nullOf(types.uint32) }, [], length, arena);
  return new Gathered(Stored.of(fromValues([], field.type), arena), none, arena);
}

export function* zip(node: ZipNode, context: Context, { reads }: Demand): Flow {
  const flows = node.inputs.map((input) => context.flowOf(input, { reads }));
  const unused: (Batch | undefined)[] = flows.map(() => undefined);
  try {
    for (let done = 0; ; ) {
      for (const [i, flow] of flows.entries()) unused[i] ??= yield* nextRows(node, context, flow);
      const lengths = unused.flatMap((batch) => batch?.length ?? []);
      if (lengths.length > 0 && lengths.length < flows.length && !node.pads)
        throw unequalHeights(unused.indexOf(undefined), done, unused.findIndex(Boolean));
      const length = lengths.length > 0 ? Math.min(...lengths) : 0;
      if (length === 0 && done > 0) return;

      using arena = new Arena();
      const vectors = node.inputs.flatMap(({ columns }, i) => {
        const part = unused[i]?.within(arena).sliced(0, length);
        return columns.map((column) => [column, part?.vector(column) ?? nullsLike(column, length, arena)] as const);
      });
      yield Batch.of(vectors, length, arena, done);
      if (length === 0) return;
      done += length;
      for (const [i, batch] of unused.entries())
        unused[i] = batch && batch.length > length ? batch.sliced(length, batch.length - length) : undefined;
    }
  } finally {
    for (const flow of flows) flow.return();
  }
}
