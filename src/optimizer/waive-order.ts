// Finds where the order of rows cannot show in the result. Those nodes are marked as free to give any order, and a sort
// there is dropped.

import type { AggregateFunction } from "../functions/declaration.js";
import { declarationOf } from "../functions/index.js";
import type { Plan, PlanNode } from "../plan/node.js";
import type { PlanColumn } from "../plan/term.js";
import { hasExactKeys } from "../plan/traits.js";
import { mapRoots, testsExistence, withInputs } from "../plan/walk.js";

/** Columns whose values, taken together, are known to differ from row to row. */
function uniqueKeysOf(node: PlanNode): readonly PlanColumn[] | undefined {
  if (node.kind === "aggregate" || node.kind === "distinct") return node.keys;
  const keepsRowsApart =
    node.kind === "join" ? testsExistence(node) : ["filter", "project", "window", "sort", "slice"].includes(node.kind);
  return keepsRowsApart ? uniqueKeysOf(node.inputs[0]) : undefined;
}

const areExact = (keys: readonly PlanColumn[]): boolean => keys.every(({ field }) => hasExactKeys(field.type));

/** Whether the order of an input's rows can show, given whether that of the node's own can. */
export function needsOrder(node: PlanNode, input: number, shows: boolean): boolean {
  switch (node.kind) {
    case "filter":
    case "project":
    case "concat":
    case "explode":
      return shows;
    case "asof":
      return shows || input === 1;
    case "join":
      return shows && (input === 0 || !testsExistence(node));
    case "sort": {
      const leavesNoTies = uniqueKeysOf(node.inputs[0])?.every((key) => node.keys.some(({ column }) => column === key));
      return !leavesNoTies;
    }
    case "aggregate": {
      const anyOrder = node.aggregates.every(({ term }) => (declarationOf(term.name) as AggregateFunction).anyOrder);
      // A group shows the key of its first row, which for floats may be 0 or -0.
      return (shows && node.keys.length > 0) || !anyOrder || !areExact(node.keys);
    }
    case "distinct":
      return shows || !areExact(node.keys) || !node.inputs[0].columns.every((column) => node.keys.includes(column));
    default:
      return true;
  }
}

function waived(node: PlanNode, showsAbove: boolean): PlanNode {
  const shows = showsAbove && (!("ordered" in node) || node.ordered);
  if (node.kind === "sort" && !shows && node.limit === undefined) return waived(node.inputs[0], false);
  if (node.inputs.length === 0) return node;
  const inputs = node.inputs.map((input, i) => waived(input, needsOrder(node, i, shows)));
  return withInputs("ordered" in node && node.kind !== "sort" ? { ...node, ordered: shows } : node, inputs);
}

export function waiveOrder(plan: Plan): Plan {
  return mapRoots(plan, (root) => waived(root, true));
}
