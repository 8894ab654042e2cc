// The operators that give the rows of other subplans under columns of their own.

import type { ConcatNode, ReuseNode } from "../../plan/node.js";
import type { PlanColumn } from "../../plan/term.js";
import { Arena } from "../arena.js";
import type { Batch } from "../batch.js";
import type { Context } from "../context.js";
import { ALL, type Demand, type Flow, mapped, soleBatch, TURN, type Work } from "../flow.js";
import { Pieces } from "../pieces.js";
import { type Block, SpillFile } from "../spill/file.js";

const renamed = (flow: Flow, from: readonly PlanColumn[], to: readonly PlanColumn[]): Flow =>
  mapped(flow, (batch) =>
    batch.with(
      to.map((column, i) => [column, batch.vector(from[i])]),
      true,
    ),
  );

export function* concat(node: ConcatNode, context: Context, { reads }: Demand): Flow {
  for (const [i, input] of node.inputs.entries()) {
    yield* renamed(context.flowOf(input, { reads: reads === "whole" ? "all" : reads }), node.sources[i], node.columns);
  }
}

/** Computes a shared subplan, and gives a function that gives its rows. They last until the run ends. */
function* stored(node: ReuseNode, context: Context): Work<() => Flow> {
  const root = context.plan.shared[node.shared];
  const lasting = new Arena();
  context.resources.push(lasting);
  using pieces = new Pieces(context, node, root.columns);
  let file: SpillFile | undefined;
  const blocks: Block[] = [];
  const sole = yield* soleBatch(context.flowOf(root, ALL), lasting, (batch) => {
    pieces.add(batch);
    if (pieces.bytes <= context.budget) return;
    if (!file) {
      file = new SpillFile(root.columns);
      context.resources.push(file);
    }
    using arena = new Arena();
    blocks.push(file.write(pieces.take(arena)));
  });
  const last: Batch = sole ? context.kept(node, sole) : pieces.take(lasting);
  return function* () {
    for (const block of blocks) {
      yield TURN;
      using arena = new Arena();
      yield (file as SpillFile).read(block, arena);
    }
    using arena = new Arena();
    yield last.within(arena);
  };
}

export function* reuse(node: ReuseNode, context: Context): Flow {
  const rows = context.shared.get(node.shared) ?? (yield* stored(node, context));
  context.shared.set(node.shared, rows);
  yield* renamed(rows(), node.sources, node.columns);
}
