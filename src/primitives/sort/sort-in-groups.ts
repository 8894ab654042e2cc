import { type ArrayData, sliceArray } from "../../arrow/data.js";
import { types } from "../../arrow/type.js";
import { evaluate } from "../evaluate.js";
import { accumulate } from "../hash/accumulate.js";
import { group } from "../hash/group.js";
import type { GroupLayout } from "../hash/partition.js";
import { column, parameter, type RowExpr } from "../rows/row-expr.js";
import { running } from "../running.js";
import { scan } from "../scan.js";
import { markedRows } from "../scatter.js";
import { sortByGroup, sortRows } from "./sort.js";
import type { SortKey } from "./sort-keys.js";

/** The rows as uint32: by group, in order of first appearance, and within each group by `order`. */
export function sortInGroups(
  keys: readonly RowExpr[],
  order: readonly SortKey[],
  length: number,
): [ArrayData, GroupLayout] {
  const grouping = group(keys, { length });
  const { count } = grouping;
  if (order.length === 0) {
    const sorted = sortByGroup(grouping.ids, count, { length });
    return [sorted.rows, sorted];
  }
  const { rows } = sortRows([{ value: grouping.ids }, ...order], length);
  // The groups' sizes give each sorted row's group sooner than a gather would.
  const [sizes] = accumulate([{ op: "add", value: parameter(1) }], grouping, { length });
  const { offsets } = scan(evaluate(sizes, count), types.uint32);
  const ends = markedRows(
    column(sliceArray(offsets, 1, count)),
    parameter(true, types.bool),
    { length: count },
    length + 1,
  );
  return [rows, { ids: running("add", column(ends), types.uint32, { length }), offsets }];
}
