// Stable sorts: by keys of any ordered type, and by group.

import { type ArrayData, checkRows } from "../../arrow/data.js";
import { types } from "../../arrow/type.js";
import { mapValues } from "../map.js";
import { bothTrue, nullUnless, valueOr } from "../rows/basic-ops.js";
import { apply, parameter, position, type RowExpr, table } from "../rows/row-expr.js";
import type { Rows } from "../rows/row-program.js";
import { bitsFor, radixSort } from "./radix-sort.js";
import { type SortKey, storeKeys } from "./sort-keys.js";
import { denseRanksOf, type Sorted, sortStored } from "./sort-stored.js";

/** The first `length` rows by these keys, whose types `isOrdered` accepts. Equal rows keep their order. */
export function sortRows(keys: readonly SortKey[], length: number): Sorted {
  checkRows(length, "A column");
  return sortStored(storeKeys(keys, length), length);
}

/** For each row as uint32: 1 for the first keys in order, 2 for the next, and so on. */
export function denseRanks(keys: readonly SortKey[], length: number): ArrayData {
  return denseRanksOf(sortRows(keys, length));
}

export interface SortedGroups {
  /** The kept rows, group after group and in their own order within each, as uint32. */
  readonly rows: ArrayData;
  /** The group of each of those, as uint32. */
  readonly ids: ArrayData;
  /** Where each group starts among them, and then their number, as uint32. */
  readonly offsets: ArrayData;
}

/** A counting sort by group. `ids` is a uint32 below `count` in each kept row. */
export function sortByGroup(ids: RowExpr, count: number, { length, predicates = [] }: Rows): SortedGroups {
  checkRows(length, "A column");
  const filtered = predicates.length > 0;
  const word = filtered ? valueOr(nullUnless(ids, predicates.reduce(bothTrue, predicates[0])), count) : ids;
  const { words, rows } = radixSort(word, length, bitsFor(count + Number(filtered)));
  const args = [table("uint", () => words.buffers[0]), parameter(length, types.uint32), position];
  const below = apply({ name: "op_words_below", shader: "core/positions", heavy: true }, args, types.uint32);
  const offsets = mapValues(below, { length: count + 1 });
  const kept = filtered ? offsets.buffers[0].view(count * 4, 4).getUint32(0, true) : length;
  return { rows: { ...rows, length: kept }, ids: { ...words, length: kept }, offsets };
}
