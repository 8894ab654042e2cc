// Reads one row of an expression on the host, for the message of a fault.

import { arrayData, sliceArray } from "../../arrow/data.js";
import { isString, storageOf, types } from "../../arrow/type.js";
import { toValues } from "../../arrow/values.js";
import { DataBuffer } from "../../device/buffer.js";
import { converted } from "./basic-ops.js";
import { ctypeOf } from "./ctype.js";
import { launchMap, launchVisit } from "./launch.js";
import { atRows, lower } from "./lower.js";
import { apply, parameter, position, type RowExpr, table, word } from "./row-expr.js";
import { RowProgram } from "./row-program.js";

const shader = "core/sink";

const programOf = (expr: RowExpr): RowProgram => new RowProgram({ length: 1 }, [expr]);

const fixedValue = (expr: RowExpr): unknown => toValues(launchMap(programOf(expr), expr.type))[0];

function bytesValue(expr: RowExpr): unknown {
  const into = (sink: RowExpr): RowExpr =>
    apply({ name: "op_copy", shader, writes: true, guarded: true }, [expr, sink], types.uint64);
  const size = fixedValue(into(apply({ name: "op_measurer", shader }, [], types.null, "Measurer"))) as bigint | null;
  if (size === null) return null;
  const bytes = DataBuffer.allocate(Number(size));
  const args = [table("uchar", () => bytes, true), position, word(bytes.size)];
  launchVisit(programOf(into(apply({ name: "op_fixed_writer", shader }, args, types.null, "Writer"))));
  const type = isString(storageOf(expr.type)) ? types.large_string : types.large_binary;
  return toValues(arrayData(type, 1, [DataBuffer.of(BigInt64Array.of(0n, size)), bytes]))[0];
}

/** Row `row` of an expression over `rows` rows, or undefined if that is no Arrow value. It raises no faults. */
export function valueAt(expr: RowExpr, rows: number, row: number): unknown {
  if (expr.kind === "parameter") return expr.value;
  if (expr.ctype) return undefined;
  const node = lower(atRows(expr, rows, parameter(row)), 1);
  if (node.kind === "scalar") return toValues(node.data)[0];
  if (node.kind === "lookup") {
    const index = fixedValue(converted(node.args[0], types.uint64)) as bigint | null;
    return index === null || index >= node.data.length ? null : toValues(sliceArray(node.data, Number(index), 1))[0];
  }
  if (node.type.id === "null") return null;
  return ctypeOf(node.type) === "Bytes" ? bytesValue(node) : fixedValue(node);
}
