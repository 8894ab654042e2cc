// Each node gives only the columns that something above it needs, and computes no others.

import type { Plan, PlanNode } from "../plan/node.js";
import type { PlanColumn } from "../plan/term.js";
import { readBy, withInputs } from "../plan/walk.js";

/** The node, without the work for columns that are not needed. */
function narrowed(node: PlanNode, isNeeded: (column: PlanColumn) => boolean): PlanNode {
  const kept = <T>(items: readonly T[]): T[] => items.filter((_, i) => isNeeded(node.columns[i]));
  switch (node.kind) {
    case "table":
      return { ...node, data: kept(node.data) };
    case "scan":
      return { ...node, positions: kept(node.positions) };
    case "reuse":
      return { ...node, sources: kept(node.sources) };
    case "concat":
      return { ...node, sources: node.sources.map(kept) };
    case "project":
    case "window":
      return { ...node, computed: node.computed.filter(({ column }) => isNeeded(column)) };
    case "aggregate":
      return { ...node, aggregates: node.aggregates.filter(({ column }) => isNeeded(column)) };
    case "pivot": {
      const values = node.values.map((each) => ({
        ...each,
        columns: each.columns.filter(({ column }) => isNeeded(column)),
      }));
      return { ...node, values: values.filter(({ columns }) => columns.length > 0) };
    }
    case "join":
      return {
        ...node,
        keys: node.keys.map((key) => (key.merged && !isNeeded(key.merged) ? { ...key, merged: undefined } : key)),
      };
    default:
      return node;
  }
}

export function pruneColumns({ root, outputs, shared }: Plan): Plan {
  const reused = shared.map(() => new Set<PlanColumn>());

  function pruned(given: PlanNode, needed: ReadonlySet<PlanColumn>): PlanNode {
    const isNeeded = (column: PlanColumn): boolean => needed.has(column);
    const node = narrowed(given, isNeeded);
    if (node.kind === "reuse") for (const column of node.sources) reused[node.shared].add(column);
    const addsNothing =
      "computed" in node ? node.computed.length === 0 : node.kind === "number" && !isNeeded(node.column);
    if (addsNothing) return pruned(node.inputs[0], needed);
    const below = new Set([...given.columns.filter(isNeeded), ...readBy(node)]);
    const inputs = node.inputs.map((input) => pruned(input, below));
    return { ...node, inputs, columns: withInputs(node, inputs).columns.filter(isNeeded) };
  }

  const result = pruned(root, new Set(outputs));
  const subplans = [...shared];
  for (let i = shared.length - 1; i >= 0; i--) subplans[i] = pruned(shared[i], reused[i]);
  return { root: result, outputs, shared: subplans };
}
