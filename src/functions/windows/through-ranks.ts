import type { ArrayData } from "../../arrow/data.js";
import { gather } from "../../primitives/gather.js";
import { isValid, nullUnless } from "../../primitives/rows/basic-ops.js";
import { column, lookup, position, type RowExpr } from "../../primitives/rows/row-expr.js";
import { permuted } from "../../primitives/scatter.js";
import { sortRows } from "../../primitives/sort/sort.js";

/**
 * Finds extremes of values that are too wide for a scan. `choose` gets each row's place in the sorted order, as uint32 and
 * null for a null, and gives for each row the place of the value that it takes.
 */
export function throughRanks(values: ArrayData, choose: (rank: RowExpr) => RowExpr): RowExpr {
  const { rows } = sortRows([{ value: column(values) }], values.length);
  const rank = nullUnless(column(permuted(position, rows)), isValid(column(values)));
  return column(gather(values, lookup(rows, choose(rank)), values.length));
}
