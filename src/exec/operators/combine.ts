// The operators that give the rows of other subplans under columns of their own.

import type { ConcatNode, ReuseNode } from "../../plan/node.js";
import type { PlanColumn } from "../../plan/term.js";
import type { Context } from "../context.js";
import { ALL, type Demand, type Flow, mapped } from "../flow.js";
import { StoredRows } from "./stored-rows.js";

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

/** The first use computes the shared subplan, whose rows then last until the run ends. */
export function* reuse(node: ReuseNode, context: Context): Flow {
  const root = context.plan.shared[node.shared];
  if (!context.standIns.has(root)) {
    const rows = new StoredRows();
    context.resources.push(rows);
    yield* rows.fill(context, node, root);
    context.standIns.set(root, () => rows.flow());
  }
  yield* renamed(context.flowOf(root, ALL), node.sources, node.columns);
}
