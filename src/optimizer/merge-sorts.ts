// A stable sort of sorted rows is one sort by the keys of both. The usual case is a sort or a top-k of reordered joins,
// whose rows would first be sorted back into their promised order.

import type { Plan, PlanNode, SortNode } from "../plan/node.js";
import { traitsOf } from "../plan/traits.js";
import { mapInputs, mapRoots, termsOf, withInputs } from "../plan/walk.js";

/** The node without the sort below it, and that sort's keys. What lies between must not depend on the order of its rows. */
function unsorted(node: PlanNode): [PlanNode, SortNode["keys"]] | undefined {
  if (node.kind === "sort") return node.limit === undefined ? [node.inputs[0], node.keys] : undefined;
  const goesRowByRow = node.kind === "filter" || node.kind === "project";
  const below =
    goesRowByRow &&
    termsOf(node)
      .map(traitsOf)
      .every(({ isSafe, isRowWise }) => isSafe && isRowWise) &&
    unsorted(node.inputs[0]);
  return below ? [withInputs(node, [below[0]]), below[1]] : undefined;
}

function rewritten(given: PlanNode): PlanNode {
  const node = mapInputs(given, rewritten);
  const below = node.kind === "sort" && unsorted(node.inputs[0]);
  if (!below) return node;
  const [input, keys] = below;
  const later = keys.filter(({ column }) => !node.keys.some((key) => key.column === column));
  return withInputs({ ...node, keys: [...node.keys, ...later], tieKeys: later.length }, [input]);
}

export function mergeSorts(plan: Plan): Plan {
  return mapRoots(plan, rewritten);
}
