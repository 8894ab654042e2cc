// The few string functions that work on the host bring back only the rows that need it.

import { fromValues } from "../../arrow/build.js";
import { type ArrayData, sliceArray } from "../../arrow/data.js";
import { tabulate } from "../../arrow/heap.js";
import { types } from "../../arrow/type.js";
import { toValues } from "../../arrow/values.js";
import { throwIfInterrupted } from "../../device/interrupt.js";
import { Selection } from "../../primitives/compact.js";
import { evaluate } from "../../primitives/evaluate.js";
import { copyBytes } from "../../primitives/map-bytes.js";
import { nullUnless } from "../../primitives/rows/basic-ops.js";
import { atRows } from "../../primitives/rows/lower.js";
import { apply, column, lookup, materialised, position, type RowExpr, table } from "../../primitives/rows/row-expr.js";

/** A row takes more of the heap than what is made of it, so few are fetched at a time. */
const BATCH_ROWS = 2 ** 14;

/** `convert` of each row of a string or binary expression, or null for a null. */
export function mapOnHost<T>(value: RowExpr, rows: number, convert: (bytes: Buffer) => T): (T | null)[] {
  const plain = copyBytes(apply({ name: "op_identity", shader: "core/basic" }, [value], types.large_binary), rows);
  let batch: unknown[] = [];
  return tabulate(rows, (row) => {
    throwIfInterrupted();
    if (row % BATCH_ROWS === 0) batch = toValues(sliceArray(plain, row, Math.min(BATCH_ROWS, rows - row)));
    const bytes = batch[row % BATCH_ROWS] as Uint8Array | null;
    return bytes && convert(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  });
}

/** `convert` of the rows where `wanted` is true, and each row's place among those, or null. */
export function chosenOnHost<T>(
  value: RowExpr,
  wanted: RowExpr,
  rows: number,
  convert: (bytes: Buffer) => T,
): [results: (T | null)[], place: RowExpr] {
  const chosen = column(evaluate(wanted, rows));
  const selection = Selection.of({ length: rows, predicates: [chosen] });
  const results = mapOnHost(atRows(value, rows, column(selection.indices())), selection.count, convert);
  const ranks = [selection.mask, selection.starts].map((buffer) => table("uint", () => buffer));
  const rank = apply({ name: "rank_of", shader: "core/selection", heavy: true }, [...ranks, position], types.uint32);
  return [results, nullUnless(rank, chosen)];
}

/** The strings, with `convert` applied to those where `wanted` is true. */
export function withHostRows(value: RowExpr, wanted: RowExpr, convert: (bytes: Buffer) => Uint8Array): RowExpr {
  return materialised(value.type, (rows): ArrayData => {
    const [results, place] = chosenOnHost(value, wanted, rows, convert);
    const changed = lookup(fromValues(results, types.large_binary), place);
    return copyBytes(
      apply({ name: "op_changed_or", shader: "core/basic", nulls: "handle" }, [changed, value], value.type),
      rows,
    );
  });
}
