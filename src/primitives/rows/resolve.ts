// Finds the arrays that the leaves of a row expression read. This needs the data, so it waits until a kernel is about to run.

import type { ArrayData } from "../../arrow/data.js";
import { widthOf } from "../../arrow/layout.js";
import { storageOf, types } from "../../arrow/type.js";
import { at } from "../../device/arguments.js";
import { checked } from "../columns/checked.js";
import { ctypeOf } from "./ctype.js";
import { apply, column, lookup, parameter, position, type RowExpr, scalar, table } from "./row-expr.js";

/** A node that generated code can read. Its data is in one array, and has been checked. */
export type Lowered =
  | Exclude<RowExpr, { kind: "materialised" | "deferred" | "decode" | "column" }>
  | (Extract<RowExpr, { kind: "column" }> & { readonly data: ArrayData });

/** Whether a scalar of this expression's type is passed in the kernel's argument. */
export function fitsArgument({ type }: RowExpr): boolean {
  const ctype = ctypeOf(type);
  return (
    ctype === "bool" ||
    (widthOf(type) > 0 && ctype !== "Bytes" && ctype !== "Range" && storageOf(type).id !== "dictionary")
  );
}

function decode(encoded: Lowered): RowExpr {
  if (encoded.kind !== "column" && encoded.kind !== "lookup") throw new Error("Only stored data can be decoded.");
  const data = encoded.data;
  if (data.dictionary) return lookup(data.dictionary, encoded);
  const [ends, values] = data.children;
  const row = encoded.kind === "lookup" ? encoded.args[0] : position;
  const endTable = table(ctypeOf(ends.type), () => at(ends.buffers[0], ends.offset * widthOf(ends.type)));
  const args = [endTable, parameter(ends.length), parameter(data.offset), row];
  return lookup(values, apply({ name: "op_find_run", shader: "core/basic", heavy: true }, args, types.uint64));
}

/** The node as one that generated code can read. Chunks are concatenated here, and materialised nodes are computed. */
export function resolve(expr: RowExpr, rows: number): Lowered {
  switch (expr.kind) {
    case "materialised": {
      const result = expr.run(rows);
      return resolve("scalar" in result ? scalar(result.scalar) : column(result), rows);
    }
    case "deferred":
      return resolve(expr.make(rows), rows);
    case "decode":
      return resolve(decode(resolve(expr.args[0], rows)), rows);
    case "column": {
      const data = checked(expr.data ?? expr.chunked?.concatenate());
      // Concatenating the chunks of a dictionary may have widened its indices.
      const isWidened = storageOf(expr.type).id === "dictionary" && widthOf(data.type) !== widthOf(expr.type);
      return data === expr.data && !isWidened
        ? (expr as Lowered)
        : { kind: "column", type: isWidened ? data.type : expr.type, data };
    }
    case "scalar":
      return fitsArgument(expr) ? expr : resolve(lookup(expr.data, parameter(0)), rows);
    case "lookup":
      checked(expr.data);
      return expr;
    default:
      return expr;
  }
}
