// Functions that give row numbers in order, or partly so.

import { type ArrayData, type Datum, oneChunk } from "../../arrow/data.js";
import { types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { evaluate } from "../../primitives/evaluate.js";
import { converted } from "../../primitives/rows/basic-ops.js";
import { column } from "../../primitives/rows/row-expr.js";
import { partitionRows } from "../../primitives/sort/radix-select.js";
import { rowNumbers } from "../../primitives/sort/radix-sort.js";
import { sortRows } from "../../primitives/sort/sort.js";
import { checkOrdered } from "../../primitives/sort/sort-keys.js";
import { firstRows } from "../../primitives/sort/top-k.js";
import { type Declaration, vectorFunction } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { alike } from "../type-class.js";
import { keysIn, ORDERED, ORDERS, overridingPlacement, placementOption, rowsArgument, sortKeysOption } from "./keys.js";

/** Row numbers as pyarrow gives them. */
export function asIndices(rows: ArrayData): Datum {
  return oneChunk(evaluate(converted(column(rows), types.uint64), rows.length));
}

const signatures = alike(1, ...ORDERED, "dictionary", "struct");

const sortIndices = vectorFunction({
  name: "sort_indices",
  doc: "The row numbers that sort a column or a table. Equal rows keep their order.",
  args: ["input"],
  signatures,
  takesTable: true,
  options: optionsClass("SortOptions", { sortKeys: sortKeysOption([]), nullPlacement: overridingPlacement }),
  run: ([input], { sortKeys, nullPlacement }) =>
    asIndices(sortRows(...keysIn("sort_indices", input, sortKeys, nullPlacement)).rows),
});

const arraySortIndices = vectorFunction({
  name: "array_sort_indices",
  doc: "The row numbers that sort a column. Equal rows keep their order.",
  args: ["array"],
  signatures,
  options: optionsClass("ArraySortOptions", {
    order: option.choice("The direction.", ORDERS, "ascending"),
    nullPlacement: placementOption,
  }),
  run([input], { order, nullPlacement }) {
    const [value, length] = rowsArgument("array_sort_indices", input);
    checkOrdered("array_sort_indices", value.type);
    const key = { value, descending: order === "descending", nullsFirst: nullPlacement === "at_start" };
    return asIndices(sortRows([key], length).rows);
  },
});

const selectK = vectorFunction({
  name: "select_k_unstable",
  doc: "The numbers of the first k rows in sorted order. They are those that a stable sort would give.",
  args: ["input"],
  signatures: alike(1, ...ORDERED, "struct"),
  takesTable: true,
  options: optionsClass("SelectKOptions", { k: option.count("How many rows."), sortKeys: sortKeysOption() }),
  run([input], { k, sortKeys }) {
    if (sortKeys.length === 0) throw new BroadheadError("invalid", "select_k_unstable requires a non-empty sort_keys.");
    return asIndices(firstRows(...keysIn("select_k_unstable", input, sortKeys), k));
  },
});

const partitionNth = vectorFunction({
  name: "partition_nth_indices",
  doc: "Row numbers with the pivot's row where a sort would put it, no larger value before it and no smaller one after.",
  args: ["array"],
  signatures: alike(1, ...ORDERED),
  options: optionsClass("PartitionNthOptions", {
    pivot: option.integer("A place in the sorted order."),
    nullPlacement: placementOption,
  }),
  run([input], { pivot, nullPlacement }) {
    const [value, length] = rowsArgument("partition_nth_indices", input);
    if (pivot < 0 || pivot > length) {
      throw new BroadheadError("index", `partition_nth_indices: pivot ${pivot} is out of bounds for ${length} rows.`);
    }
    if (pivot === length) return asIndices(rowNumbers(length));
    return asIndices(partitionRows({ value, nullsFirst: nullPlacement === "at_start" }, length, pivot));
  },
});

export const indices: Declaration[] = [sortIndices, arraySortIndices, selectK, partitionNth];
