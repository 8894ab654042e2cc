// Grouping by keys of any type, which are first reduced to plain ones.

import { type ArrayData, checkRows } from "../../arrow/data.js";
import { layoutOf } from "../../arrow/layout.js";
import { storageOf } from "../../arrow/type.js";
import { evaluate } from "../evaluate.js";
import { mapValues } from "../map.js";
import { atRows } from "../rows/lower.js";
import { column, type RowExpr } from "../rows/row-expr.js";
import type { Rows } from "../rows/row-program.js";
import { type Grouping, groupPlain } from "./group-plain.js";
import { shortKeysOf } from "./keys.js";
import { isIntegerKey } from "./slots.js";

export type { Grouping };

/** Only so many columns fit in a kernel's argument. */
const MOST_KEYS = 32;

/** Rows are in one group when all their keys are equal or null alike. There must be at least one key, of any type. */
export function group(keys: readonly RowExpr[], rows: Rows): Grouping {
  checkRows(rows.length, "A column");
  const plain = shortKeysOf(keys, rows.length);
  // The groups of the first keys stand in for those keys.
  while (plain.length > MOST_KEYS)
    plain.unshift(column(mapValues(groupPlain(plain.splice(0, MOST_KEYS), rows).ids, rows)));
  return groupPlain(plain, rows);
}

/** `group` for one key, where the groups may come in any order. */
export function groupInAnyOrder(key: RowExpr, rows: Rows): Grouping {
  if (!isIntegerKey(key) || layoutOf(key.type).kind !== "fixed" || storageOf(key.type).id === "float16")
    return group([key], rows);
  checkRows(rows.length, "A column");
  return groupPlain([key], rows, true);
}

/** A column with each group's first value of an expression over `rows` rows. */
export function firstValues(value: RowExpr, rows: number, grouping: Grouping): ArrayData {
  return evaluate(grouping.count === rows ? value : atRows(value, rows, column(grouping.firstRows)), grouping.count);
}
