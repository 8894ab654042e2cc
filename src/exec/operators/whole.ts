import type { PlanNode } from "../../plan/node.js";
import type { Arena } from "../arena.js";
import type { Batch } from "../batch.js";
import type { Context } from "../context.js";
import { soleBatch, type Work } from "../flow.js";
import { Pieces } from "../pieces.js";

/** All the rows of a node's input as one batch without pending predicates, which `arena` keeps. They must fit in memory. */
export function* wholeInput(node: PlanNode, context: Context, arena: Arena, input = node.inputs[0]): Work<Batch> {
  using pieces = new Pieces(context, node, input.columns);
  const sole = yield* soleBatch(context.flowOf(input, { reads: "whole", keeps: true }), arena, (batch) =>
    pieces.add(batch),
  );
  return sole ? context.kept(node, sole) : pieces.take(arena);
}
