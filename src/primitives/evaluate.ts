// Evaluate: picks the primitive that turns a row expression of any type into a column.

import { type ArrayData, arrayData } from "../arrow/data.js";
import { gather } from "./gather.js";
import { mapValues } from "./map.js";
import { copyBytes } from "./map-bytes.js";
import { ctypeOf } from "./rows/ctype.js";
import { lower } from "./rows/lower.js";
import type { RowExpr } from "./rows/row-expr.js";

/** The expression's first `rows` rows, of any type. A bare column is returned as it is. */
export function evaluate(expr: RowExpr, rows: number): ArrayData {
  const node = lower(expr, rows);
  if (node.kind === "column") return node.data;
  if (node.kind === "scalar" && rows === 1) return node.data;
  if (node.kind === "lookup") return gather(node.data, node.args[0], rows);
  if (node.type.id === "null") return arrayData(node.type, rows, []);
  return ctypeOf(node.type) === "Bytes" ? copyBytes(node, rows) : mapValues(node, { length: rows });
}
