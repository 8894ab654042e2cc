// Makes a long table wide. Each input row writes its number into a grid that has a row for each combination of the index
// and a column for each label. The result's columns then look their values up by those numbers.

import { type ArrayData, checkRows, retyped, sliceArray } from "../../arrow/data.js";
import { formatValues } from "../../arrow/format.js";
import { types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { countOf } from "../../functions/aggregates/nulls.js";
import type { PivotNode } from "../../plan/node.js";
import { readBy } from "../../plan/walk.js";
import { concatenate } from "../../primitives/columns/concatenate.js";
import { ready } from "../../primitives/columns/ready.js";
import { evaluate } from "../../primitives/evaluate.js";
import { firstValues, group } from "../../primitives/hash/group.js";
import { mapValues } from "../../primitives/map.js";
import { reduceToHost } from "../../primitives/reduce.js";
import { converted, nullUnless, valueOr } from "../../primitives/rows/basic-ops.js";
import { atRows } from "../../primitives/rows/lower.js";
import { apply, column, decoded, lookup, position, type RowExpr, word } from "../../primitives/rows/row-expr.js";
import { sourceRows } from "../../primitives/scatter.js";
import { Arena } from "../arena.js";
import { Batch } from "../batch.js";
import type { Context } from "../context.js";
import type { Flow } from "../flow.js";
import { Picker } from "../picker.js";
import { Gathered, Reader, Stored, type Vector } from "../vector.js";
import { groupsOf, keyExprOf } from "./grouping.js";
import { wholeInput } from "./whole.js";

const endToEnd = (first: ArrayData, second: ArrayData): ArrayData =>
  concatenate(first.type, [first, retyped(second, first.type)]);

/** The place of each row's label among the node's as uint32, or a greater number if it is not among them. */
function labelPlaces({ on }: PivotNode, batch: Batch, reader: Reader): RowExpr {
  const { length } = batch;
  const keys = on.map((each) => keyExprOf(batch.vector(each.column), reader));
  const found = group(keys, { length });
  const labels = on[0].labels.length;
  // Groups are numbered in order of first appearance, so those of the labels are their places.
  const both = on.map((each, n) => column(endToEnd(ready(each.labels), firstValues(decoded(keys[n]), length, found))));
  const rows = { length: labels + found.count };
  return lookup(sliceArray(mapValues(group(both, rows).ids, rows), labels, found.count), found.ids);
}

/** Raises for the first row whose cell a later row has taken. */
function refuseRepeats(node: PivotNode, batch: Batch, cells: ArrayData, grid: ArrayData): void {
  const { length } = batch;
  const countValid = (data: ArrayData): bigint => reduceToHost([countOf("valid", column(data))], data)[0];
  if (countValid(grid) === countValid(cells)) return;
  const owners = [lookup(grid, column(cells)), position];
  const isLost = apply({ name: "op_not_equal", shader: "core/compare" }, owners, types.bool);
  const [row] = reduceToHost([{ op: "min", value: nullUnless(converted(position, types.uint64), isLost) }], { length });
  const shown = [...node.index, ...node.on.map((each) => each.column)].map((key) => {
    const value = evaluate(atRows(column(batch.vector(key).data()), length, word(Number(row))), 1);
    return `${key.field.name} = ${formatValues(value)[0] ?? "null"}`;
  });
  throw new BroadheadError(
    "invalid",
    `pivot: several rows have ${shown.join(" and ")}. Say how to combine them, as in { aggregateFunction: "sum" }.`,
  );
}

function pivoted(node: PivotNode, batch: Batch): Batch {
  const { length, arena } = batch;
  const reader = new Reader();
  const index = batch.vectorsOf(node.index);
  const grouping = index.length > 0 ? groupsOf(index, { length }, reader) : undefined;
  const [height, width] = [grouping?.count ?? 1, node.on[0].labels.length];
  checkRows(height * width, "The grid of pivot's cells");
  const args = [grouping?.ids ?? word(0), labelPlaces(node, batch, reader), word(height), word(width)];
  const cell = apply({ name: "op_grid_cell", shader: "keys/reshape", nulls: "make" }, args, types.uint32);
  const cells = mapValues(cell, { length });
  const owners = converted(sourceRows(column(cells), length, height * width), types.uint32);
  const grid = mapValues(owners, { length: height * width });
  if (node.mayRepeat) refuseRepeats(node, batch, cells, grid);

  const picker = grouping && new Picker(Stored.of(grouping.firstRows, arena), arena);
  const vectors = node.index.map((key, i) => [key, picker?.pick(index[i]) as Vector] as const);
  for (const { source, fill, columns } of node.values) {
    // An empty cell takes the row after the last, which holds the fill.
    const values = fill ? Stored.of(endToEnd(batch.vector(source).data(), fill.scalar), arena) : batch.vector(source);
    const rows = fill ? mapValues(valueOr(column(grid), length), grid) : grid;
    const all = Stored.of(rows, arena);
    for (const { column: own, label } of columns)
      vectors.push([own, new Gathered(values, all.slice(label * height, height), arena)]);
  }
  return Batch.of(vectors, height, arena);
}

export function* pivot(node: PivotNode, context: Context): Flow {
  using arena = new Arena();
  const batch = yield* wholeInput(node, context, arena);
  yield context.step(node, batch, batch.vectorsOf(readBy(node)), () => pivoted(node, batch));
}
