// A run of inner joins as a graph: the tables that it joins, the columns that must be equal, and the other predicates.

import { type DataType, sameType } from "../arrow/type.js";
import type { JoinKey, JoinNode, PlanNode } from "../plan/node.js";
import type { PlanColumn, Term } from "../plan/term.js";
import { traitsOf } from "../plan/traits.js";
import { decoded, placeholder } from "../primitives/rows/row-expr.js";

/** Columns that are all equal in a row of the result, as keys of one type. */
export interface EqualColumns {
  readonly columns: PlanColumn[];
  readonly type: DataType;
}

export interface JoinGraph {
  /** From left to right as written. The result is promised in the order of the first one's rows, then of the second's, and so on. */
  readonly leaves: PlanNode[];
  readonly classes: EqualColumns[];
  readonly predicates: Term[];
}

/** A cast of a key could fail on rows that an earlier join would have dropped. */
const needsNoCast = ({ left, right, type }: JoinKey): boolean =>
  [left, right].every(({ field }) => sameType(decoded(placeholder(field.type)).type, type));

export function isMovable(node: PlanNode): node is JoinNode & { readonly how: "inner" } {
  return node.kind === "join" && node.how === "inner" && node.where.length === 0 && node.keys.every(needsNoCast);
}

/** Whether a node below a movable join belongs to its graph, and is no leaf of it. */
export function isWithin(node: PlanNode): boolean {
  if (node.kind !== "filter") return isMovable(node);
  return node.predicates.every((term) => traitsOf(term).isSafe) && isWithin(node.inputs[0]);
}

export function graphOf(top: JoinNode): JoinGraph {
  const graph: JoinGraph = { leaves: [], classes: [], predicates: [] };
  const classOf = (column: PlanColumn): EqualColumns | undefined =>
    graph.classes.find(({ columns }) => columns.includes(column));
  const add = (node: PlanNode): void => {
    if (!isWithin(node)) return void graph.leaves.push(node);
    node.inputs.forEach(add);
    if (node.kind === "filter") graph.predicates.push(...node.predicates);
    if (node.kind !== "join") return;
    for (const { left, right, type } of node.keys) {
      const merged = [left, right].map((column) => classOf(column) ?? { columns: [column], type });
      const others = graph.classes.filter((known) => !merged.includes(known));
      graph.classes.splice(0, graph.classes.length, ...others, {
        columns: [...new Set(merged.flatMap(({ columns }) => columns))],
        type,
      });
    }
  };
  add(top);
  return graph;
}
