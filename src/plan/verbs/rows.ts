// The nodes of the verbs that order or pick rows, and keep the columns as they are.

import type { ChunkedData } from "../../arrow/data.js";
import { checkOrdered } from "../../primitives/sort/sort-keys.js";
import type { OrderKey, PlanNode } from "../node.js";
import type { Direction, PlanColumn, Term } from "../term.js";
import { sortKeyOf } from "./declared-order.js";
import { resolver } from "./resolve.js";
import { withColumnsFor } from "./select.js";

export interface Ordering {
  readonly terms: readonly Term[];
  readonly directions: readonly Direction[];
}

export const UNORDERED: Ordering = { terms: [], directions: [] };

function orderKeys(verb: string, columns: readonly PlanColumn[], { directions }: Ordering): OrderKey[] {
  return columns.map((column, i) => {
    checkOrdered(verb, column.field.type);
    return { column, ...directions[i] };
  });
}

export function sorted(input: PlanNode, ordering: Ordering): PlanNode {
  const [rows, columns] = withColumnsFor(input, ordering.terms.map(resolver(input.columns)).map(sortKeyOf));
  return {
    kind: "sort",
    inputs: [rows],
    columns: input.columns,
    keys: orderKeys("sort", columns, ordering),
    ordered: true,
  };
}

export function sliced(input: PlanNode, start: number, length?: number): PlanNode {
  return { kind: "slice", inputs: [input], columns: input.columns, start, length };
}

export function taken(input: PlanNode, indices: ChunkedData): PlanNode {
  return { kind: "take", inputs: [input], columns: input.columns, indices };
}

export function distinctRows(
  input: PlanNode,
  keys: readonly PlanColumn[],
  keep: "first" | "last" | "none",
  ordered: boolean,
): PlanNode {
  if (keys.length === 0) return sliced(input, 0, 1);
  return {
    kind: "distinct",
    inputs: [input],
    columns: input.columns,
    keys,
    ordered,
    ...(keep !== "first" && { keep }),
  };
}

/** The input's columns, and one that counts its rows from `first`. */
export function numbered(input: PlanNode, column: PlanColumn, first: number): PlanNode {
  return { kind: "number", inputs: [input], columns: [...input.columns, column], column, first };
}

export function firstOfGroups(
  verb: string,
  input: PlanNode,
  keys: readonly Term[],
  ordering: Ordering,
  count: number,
  ordered: boolean,
): PlanNode {
  const resolve = resolver(input.columns);
  const [rows, columns] = withColumnsFor(input, [...keys.map(resolve), ...ordering.terms.map(resolve).map(sortKeyOf)]);
  const order = orderKeys(verb, columns.slice(keys.length), ordering);
  return {
    kind: "groupHead",
    inputs: [rows],
    columns: input.columns,
    keys: columns.slice(0, keys.length),
    order,
    count,
    ordered,
  };
}
