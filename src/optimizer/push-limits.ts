// Tells the nodes below a slice that only their first rows are wanted. A sort then becomes a top-k, and a source is read
// no further than needed.

import type { Plan, PlanNode } from "../plan/node.js";
import { sliced } from "../plan/verbs/rows.js";
import { mapInputs, mapRoots, withInputs } from "../plan/walk.js";

/** A node whose first `rows` rows are those of this one. It may have more. */
function limited(node: PlanNode, rows: number): PlanNode {
  const head = (input: PlanNode): PlanNode => rewritten(sliced(input, 0, rows));
  switch (node.kind) {
    case "sort":
      return { ...mapInputs(node, rewritten), limit: Math.min(rows, node.limit ?? rows) } as PlanNode;
    case "project":
    case "concat":
    case "number":
      return mapInputs(node, head);
    case "slice":
      return rewritten(node.start < 0 ? node : { ...node, length: Math.min(rows, node.length ?? rows) });
    case "asof":
      return withInputs(node, [head(node.inputs[0]), rewritten(node.inputs[1])]);
    case "join":
      // Each left row gives at least one row.
      return node.how === "left"
        ? withInputs(node, [head(node.inputs[0]), rewritten(node.inputs[1])])
        : rewritten(node);
    default:
      return rewritten(node);
  }
}

function rewritten(node: PlanNode): PlanNode {
  if (node.kind !== "slice" || node.start < 0 || node.length === undefined) return mapInputs(node, rewritten);
  const input = limited(node.inputs[0], node.start + node.length);
  // These give no more rows than were asked for.
  const isExact = input.kind === "sort" || input.kind === "project" || (input.kind === "slice" && input.start >= 0);
  return isExact && node.start === 0 ? input : withInputs(node, [input]);
}

export function pushLimits(plan: Plan): Plan {
  return mapRoots(plan, rewritten);
}
