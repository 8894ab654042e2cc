// Groups come in the order of their first rows, so a sort below a grouping shows in the ties of a sort above it, and
// often nowhere else. The usual case is a report of joined tables, sorted by a total. Such a sort is marked, and the
// executor runs it only if there are ties.

import type { Plan, PlanNode } from "../plan/node.js";
import { mapInputs, mapRoots, withInputs } from "../plan/walk.js";
import { needsOrder } from "./waive-order.js";

/** The node with the first sort below it marked, if that sort decides no more than the order of the node's rows. */
function marked(node: PlanNode, isBelowGrouping: boolean): PlanNode {
  if (node.kind === "sort") return isBelowGrouping && node.limit === undefined ? { ...node, isForTies: true } : node;
  const groups = node.kind === "aggregate" || node.kind === "distinct";
  if (!(groups || node.kind === "filter" || node.kind === "project") || needsOrder(node, 0, false)) return node;
  return withInputs(node, [marked(node.inputs[0], isBelowGrouping || groups)]);
}

function rewritten(given: PlanNode): PlanNode {
  const node = mapInputs(given, rewritten);
  return node.kind === "sort" ? withInputs(node, [marked(node.inputs[0], false)]) : node;
}

export function deferSorts(plan: Plan): Plan {
  return mapRoots(plan, rewritten);
}
