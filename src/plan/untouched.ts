// A result's columns that are a table's own, because the verbs between only add and rename columns.

import type { ChunkedData } from "../arrow/data.js";
import type { PlanNode } from "./node.js";
import type { PlanColumn } from "./term.js";

export interface Untouched {
  readonly data: ReadonlyMap<PlanColumn, ChunkedData>;
  /** Known if the result has the rows of a table. */
  readonly length?: number;
}

export function untouchedIn(node: PlanNode): Untouched {
  if (node.kind === "table")
    return { data: new Map(node.columns.map((column, i) => [column, node.data[i]])), length: node.length };
  if (node.kind !== "project" && node.kind !== "window") return { data: new Map() };
  const below = untouchedIn(node.inputs[0]);
  const data = new Map(below.data);
  for (const { column, term } of node.computed) {
    const same = term.kind === "column" && data.get(term);
    if (same) data.set(column, same);
  }
  return { data, length: below.length };
}
