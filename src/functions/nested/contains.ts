// Looking for a value among each list's items, or each map's keys.

import { type ArrayData, arrayData, type Datum, isScalar, sliceArray } from "../../arrow/data.js";
import { childFields, listOf, sameType, typeName, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { concatenate } from "../../primitives/columns/concatenate.js";
import { ready, sourceOf } from "../../primitives/columns/ready.js";
import { Selection } from "../../primitives/compact.js";
import { evaluate } from "../../primitives/evaluate.js";
import { gather } from "../../primitives/gather.js";
import { group } from "../../primitives/hash/group.js";
import { listItems } from "../../primitives/list-items.js";
import { mapValues } from "../../primitives/map.js";
import { firstIsValid } from "../../primitives/rows/accessors.js";
import { converted, isValid, nullUnless } from "../../primitives/rows/basic-ops.js";
import { atRows } from "../../primitives/rows/lower.js";
import {
  column,
  decoded,
  lookup,
  materialised,
  parameter,
  placeholder,
  type RowExpr,
} from "../../primitives/rows/row-expr.js";
import { scan } from "../../primitives/scan.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { accepts, literalScalar } from "../dispatch.js";
import { comparable, comparisons } from "../numbers/compare.js";
import { option, optionsClass } from "../options.js";
import { boundsOf, listOp, parentOf } from "./items.js";

/** Whether two expressions over `rows` rows are equal as keys are, or both null. */
function sameValues(caller: string, x: RowExpr, y: RowExpr, rows: number): RowExpr {
  const same = (operands: readonly RowExpr[]): RowExpr =>
    listOp("same_or_both_null", operands, types.bool, { nulls: "absorb" });
  if (x.type.id === "null" || y.type.id === "null") return same([isValid(x), isValid(y)]);
  if (accepts(comparisons[0], [x.type, y.type])) return same(comparable(caller, [x, y]));
  if (!sameType(x.type, y.type))
    throw new BroadheadError("unsupported", `${caller} cannot compare ${typeName(x.type)} with ${typeName(y.type)}.`);
  // What `equal` does not take, such as nested values, is equal when it falls into the same group.
  return materialised(types.bool, () => {
    const both = concatenate(x.type, [evaluate(x, rows), evaluate(y, rows)]);
    const ids = evaluate(group([column(both)], both).ids, both.length);
    return evaluate(same([0, rows].map((first) => column(sliceArray(ids, first, rows)))), rows);
  });
}

interface Found {
  /** The matching items' rows in the child array. */
  readonly items: () => ArrayData;
  /** For each list and one more, how many items before it match, as int32. */
  readonly before: ArrayData;
  readonly any: RowExpr;
}

function find(caller: string, lists: ArrayData, candidates: ArrayData, wanted: RowExpr): Found {
  const { offsets, items } = listItems(column(lists), lists.length, types.int64);
  const { length } = items;
  const sought = atRows(decoded(wanted), lists.length, parentOf(offsets));
  const matches = column(
    evaluate(sameValues(caller, decoded(lookup(ready(candidates), column(items))), sought, length), length),
  );
  const ranks = scan(mapValues(converted(matches, types.uint8), { length }), types.int32).offsets;
  const before = gather(ranks, column(offsets), lists.length + 1);
  const [start, end] = boundsOf(before).map(column);
  return {
    items: () => Selection.of({ length, predicates: [matches] }).apply(items),
    before,
    any: listOp("is_positive", [listOp("distance", [end, start])], types.bool),
  };
}

const listContains = rowFunction({
  name: "list_contains",
  doc: "Whether each list has the value among its items. A null matches a null, and a NaN a NaN.",
  args: ["lists", "value"],
  signatures: [["list", "any"]],
  build([lists, value]) {
    sameValues("list_contains", decoded(placeholder(childFields(lists.type)[0].type)), decoded(value), 0);
    return materialised(types.bool, (rows) => {
      const data = evaluate(lists, rows);
      return evaluate(
        nullUnless(find("list_contains", data, data.children[0], value).any, isValid(column(data))),
        rows,
      );
    });
  },
});

const mapLookup = rowFunction({
  name: "map_lookup",
  doc: "Each map's value for a key, or null if it has none.",
  args: ["container"],
  signatures: [["map"]],
  options: optionsClass("MapLookupOptions", {
    queryKey: option.other("The key.", "unknown", (value) => value),
    occurrence: option.choice("Which value to give where the key repeats, or a list of all.", ["first", "last", "all"]),
  }),
  build([maps], { queryKey, occurrence }) {
    const [key, value] = childFields(childFields(maps.type)[0].type);
    const given = typeof queryKey === "object" && isScalar(queryKey as Datum) ? (queryKey as Datum) : undefined;
    const wanted = sourceOf(given && isScalar(given) ? given : literalScalar(queryKey, [key.type]));
    if (!sameType(wanted.type, key.type)) {
      throw new BroadheadError(
        "type",
        `map_lookup: the key is ${typeName(wanted.type)}, but the map's keys are ${typeName(key.type)}.`,
      );
    }
    if (wanted.kind === "scalar" && !firstIsValid(wanted.data))
      throw new BroadheadError("invalid", "map_lookup: query_key can't be null.");
    const type = occurrence === "all" ? listOf(value.type) : value.type;
    return materialised(type, (rows) => {
      const data = evaluate(maps, rows);
      const [entries] = data.children;
      const [keys, values] = entries.children.map((child) => sliceArray(child, entries.offset, entries.length));
      const { items, before, any } = find("map_lookup", data, keys, wanted);
      const matching = items();
      if (occurrence === "all") {
        const children = [gather(values, column(matching), matching.length)];
        return arrayData(type, rows, before.buffers, mapValues(any, { length: rows }).buffers[0], children);
      }
      const [start, end] = boundsOf(before).map(column);
      const chosen = occurrence === "first" ? start : listOp("distance", [end, parameter(1)]);
      return gather(values, lookup(matching, nullUnless(chosen, any)), rows);
    });
  },
});

export const containment: Declaration[] = [listContains, mapLookup];
