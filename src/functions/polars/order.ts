// Polars' ranks, and the reversal that lets a running function start from the last row.

import { isFloating, types } from "../../arrow/type.js";
import { evaluate } from "../../primitives/evaluate.js";
import { gather } from "../../primitives/gather.js";
import { converted, isValid, nullUnless } from "../../primitives/rows/basic-ops.js";
import { apply, column, position } from "../../primitives/rows/row-expr.js";
import { permuted } from "../../primitives/scatter.js";
import { sortRows } from "../../primitives/sort/sort.js";
import type { SortKey } from "../../primitives/sort/sort-keys.js";
import type { Declaration } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { ORDERED } from "../sorts/keys.js";
import { Places } from "../sorts/ranks.js";
import { alike } from "../type-class.js";
import { rowCall, windowFunction } from "../windows/declare.js";

const shader = "aggregates/windows";

export const RANK_METHODS = ["average", "min", "max", "dense", "ordinal"] as const;

export const rankOfValues: Declaration = windowFunction({
  name: "rank_of_values",
  doc: "Each value's place in the sorted order, from 1. A null has no rank, and NaN is greater than every number.",
  args: ["values"],
  signatures: alike(1, ...ORDERED),
  options: optionsClass("RankOfValuesOptions", {
    method: option.choice("The rank that equal values get.", RANK_METHODS),
    descending: option.bool("Whether the greatest value comes first."),
  }),
  rowType: (_, { method }) => (method === "average" ? types.float64 : types.int64),
  perGroup([given], { method, descending }, partition) {
    const value = column(evaluate(given, partition.length));
    const keys: SortKey[] = partition.groups ? [{ value: column(partition.groups.ids) }] : [];
    if (descending && isFloating(value.type)) keys.push({ value: rowCall("is_nan", [value]), descending });
    const sorted = sortRows([...keys, { value, descending }], partition.length);
    const places = new Places(sorted, partition);
    const rank =
      method === "average"
        ? apply({ name: "op_average_rank", shader }, [places.min(), places.max()], types.float64)
        : converted(places[method === "ordinal" ? "first" : method](), types.int64);
    return nullUnless(column(permuted(rank, sorted.rows)), isValid(value));
  },
});

export const reversed: Declaration = windowFunction({
  name: "reversed",
  doc: "The values from the last to the first.",
  args: ["values"],
  signatures: [["any"]],
  rowType: ([type]) => type,
  perGroup([value], _, { length, start, end }) {
    const source = apply({ name: "op_mirrored_row", shader }, [position, start, end], types.uint32);
    return column(gather(evaluate(value, length), source, length));
  },
});
