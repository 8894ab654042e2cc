// A row for each item of some lists. The other columns only note which of their rows are meant.

import { type ArrayData, checkRows } from "../../arrow/data.js";
import { layoutOf } from "../../arrow/layout.js";
import { types } from "../../arrow/type.js";
import { flattened } from "../../functions/nested/lists.js";
import type { ExplodeNode } from "../../plan/node.js";
import { parentRows, rangePlaces } from "../../primitives/expand.js";
import { mapValues } from "../../primitives/map.js";
import { nullsOf } from "../../primitives/rows/accessors.js";
import { apply, column, type RowExpr, word } from "../../primitives/rows/row-expr.js";
import { scan } from "../../primitives/scan.js";
import type { Arena } from "../arena.js";
import type { Batch } from "../batch.js";
import type { Context } from "../context.js";
import { type Demand, type Flow, mapped } from "../flow.js";
import { Gathered, Stored, Vector } from "../vector.js";

const shader = "keys/reshape";

/** Row numbers that are written only if some column is read by them. */
class Expanded extends Vector {
  constructor(
    length: number,
    arena: Arena,
    protected readonly compute: () => ArrayData,
  ) {
    super(types.uint32, length, arena);
  }
}

/** How many rows each row gives, which must be the same for all its lists. */
function countsOf({ lists, emptyAsNull, keepNulls }: ExplodeNode, data: readonly ArrayData[]): RowExpr {
  const rules = [emptyAsNull, keepNulls].map((rule) => word(Number(rule)));
  const names = lists.map((each) => JSON.stringify(each.column.field.name));
  return data
    .map((own) => apply({ name: "op_exploded_rows", shader, nulls: "absorb" }, [column(own), ...rules], types.uint32))
    .reduce((first, other, i) => {
      const describe = ([one, another]: readonly unknown[]): string =>
        `explode: a row's lists must have one length, but ${names[0]} gives ${one} rows and ${names[i]} gives ${another}`;
      return apply({ name: "op_same_count", shader, faults: [describe] }, [first, other], types.uint32);
    });
}

function exploded(node: ExplodeNode, batch: Batch, lists: readonly Vector[]): Batch {
  const { length, arena } = batch;
  const data = lists.map((list) => list.data());
  const { offsets, total } = scan(mapValues(countsOf(node, data), { length }), types.uint32);
  const count = total();
  checkRows(count, "The result of explode");
  arena.keep(offsets);
  const itemsOf = (own: ArrayData): Vector => {
    // Without nulls, the items lie end to end already. They are all the rows unless an empty list has given one.
    const items = !nullsOf(own) && layoutOf(own.type).kind !== "list_view" ? flattened(own) : undefined;
    if (items?.length === count) return Stored.of(items, arena);
    const start = apply({ name: "op_exploded_start", shader, nulls: "absorb" }, [column(own)], types.uint32);
    const places = (): ArrayData =>
      mapValues(rangePlaces(offsets, count, mapValues(start, { length })), { length: count });
    return new Gathered(Stored.of(own.children[0], arena), new Expanded(count, arena, places), arena);
  };
  return batch
    .picked(new Expanded(count, arena, () => parentRows(offsets, count)))
    .with(node.lists.map((each, i) => [each.column, itemsOf(data[i])]));
}

export function explode(node: ExplodeNode, context: Context, demand: Demand): Flow {
  return mapped(context.flowOf(node.inputs[0], demand), (given) => {
    const batch = context.kept(node, given);
    const lists = batch.vectorsOf(node.lists.map(({ list }) => list));
    return context.step(node, batch, lists, () => exploded(node, batch, lists));
  });
}
