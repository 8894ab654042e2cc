// The operators that keep the first or last rows of each group. Each batch is cut down to the rows that may be wanted
// before it is kept.

import type { ArrayData } from "../../arrow/data.js";
import { types } from "../../arrow/type.js";
import type { DistinctNode, GroupHeadNode } from "../../plan/node.js";
import { readBy } from "../../plan/walk.js";
import { Selection } from "../../primitives/compact.js";
import { evaluate } from "../../primitives/evaluate.js";
import { gather } from "../../primitives/gather.js";
import { accumulate } from "../../primitives/hash/accumulate.js";
import { type Grouping, group } from "../../primitives/hash/group.js";
import { converted } from "../../primitives/rows/basic-ops.js";
import { startsRun } from "../../primitives/rows/positions.js";
import { apply, column, lookup, parameter, position } from "../../primitives/rows/row-expr.js";
import { sortInGroups } from "../../primitives/sort/sort-in-groups.js";
import type { Batch } from "../batch.js";
import type { Context } from "../context.js";
import { ALL, type Flow } from "../flow.js";
import { sortKeysOf } from "../order.js";
import { Counting, Reader, Stored } from "../vector.js";
import { keyExprOf, type Reduced, reduced } from "./grouping.js";

function flowOf(
  node: DistinctNode | GroupHeadNode,
  context: Context,
  pick: (batch: Batch, findsFirsts: boolean) => Reduced,
): Flow {
  const [input] = node.inputs;
  const picked = (given: Batch, findsFirsts: boolean): Reduced => {
    const batch = context.kept(node, given);
    return context.step(node, batch, batch.vectorsOf(readBy(node)), () => pick(batch, findsFirsts));
  };
  const cut = (batch: Batch): Batch => picked(batch, false).batch;
  const reduction = {
    keys: node.keys,
    columns: input.columns,
    whole: (batch: Batch) => picked(batch, node.kind === "distinct").batch,
    partial: cut,
    merge: cut,
    finish: (batch: Batch) => picked(batch, true),
  };
  return reduced(context, node, context.flowOf(input, ALL), reduction);
}

/** Each group's last row, or with `none` its only row. Until all batches are in, `none` keeps both ends to show a repeat. */
function lastOrOnly({ keep }: DistinctNode, grouping: Grouping, length: number, isFinal: boolean): ArrayData {
  const value = converted(position, types.uint64);
  const ends = accumulate(
    [
      { op: "min", value },
      { op: "max", value },
    ],
    grouping,
    { length },
  );
  const own = ends.map((end) => lookup(evaluate(end, grouping.count), grouping.ids));
  const rules = [keep === "none", keep === "none" && isFinal].map((rule) => parameter(rule, types.bool));
  const isKept = apply({ name: "op_is_group_end", shader: "keys/reshape" }, [position, ...own, ...rules], types.bool);
  return Selection.of({ length, predicates: [isKept] }).indices();
}

export function distinct(node: DistinctNode, context: Context): Flow {
  return flowOf(node, context, (batch, isFinal) => {
    const { length, arena } = batch;
    const reader = new Reader();
    const grouping = group(
      batch.vectorsOf(node.keys).map((key) => keyExprOf(key, reader)),
      { length },
    );
    if (grouping.count === length) return { batch, firstRows: new Counting(0, length, arena) };
    const firstRows = Stored.of(node.keep ? lastOrOnly(node, grouping, length, isFinal) : grouping.firstRows, arena);
    return { batch: batch.picked(firstRows), firstRows };
  });
}

export function groupHead(node: GroupHeadNode, context: Context): Flow {
  return flowOf(node, context, (batch, findsFirsts) => {
    const { length, arena } = batch;
    const reader = new Reader();
    const keys = batch.vectorsOf(node.keys).map((key) => keyExprOf(key, reader));
    const [rows, { ids }] = sortInGroups(keys, sortKeysOf(batch, node.order, reader), length);
    const early = Selection.of({ length, predicates: [startsRun(ids, node.count)] });
    const kept = batch.picked(Stored.of(early.apply(rows), arena));
    if (!findsFirsts) return { batch: kept };
    const firsts = gather(group(keys, { length }).firstRows, column(early.apply(ids)), early.count);
    return { batch: kept, firstRows: Stored.of(firsts, arena) };
  });
}
