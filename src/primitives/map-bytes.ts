// Map to variable-length bytes: each row is measured, the sizes are scanned, and each row is written in its place.

import { type ArrayData, arrayData, checkRows, retyped } from "../arrow/data.js";
import { layoutOf, widthOf } from "../arrow/layout.js";
import { type DataType, isString, typeName, types } from "../arrow/type.js";
import { DataBuffer } from "../device/buffer.js";
import { currentDevice } from "../device/current.js";
import { BroadheadError } from "../errors.js";
import { gridFor } from "./grid.js";
import { mapValues, visit } from "./map.js";
import { carrierOf, ctypeOf } from "./rows/ctype.js";
import { raiseFaults } from "./rows/faults.js";
import { validityOf } from "./rows/launch.js";
import { apply, column, materialised, parameter, position, type RowExpr, type RowOp, table } from "./rows/row-expr.js";
import { RowProgram } from "./rows/row-program.js";
import { scan } from "./scan.js";
import { shaderFor } from "./tiers/choose.js";

const shader = "core/sink";
const COPY: RowOp = { name: "op_copy", shader };
const MOST_SMALL_BYTES = 2 ** 31 - 1;
/** Of gpu/copy_bytes.metal. */
const PIECE_BYTES = 2048;
/** Of cpu/copy_bytes.metal. */
const SPAN_ROWS = 16384;

const offsetTypeOf = (type: DataType): DataType =>
  layoutOf(type).kind === "bytes" && widthOf(type) === 8 ? types.int64 : types.int32;

function allocateData(type: DataType, bytes: number): DataBuffer {
  if (offsetTypeOf(type) === types.int64 || bytes <= MOST_SMALL_BYTES) return DataBuffer.allocate(bytes);
  throw new BroadheadError(
    "capacity",
    `The result has ${bytes} bytes, but ${typeName(type)} holds at most ${MOST_SMALL_BYTES}. ` +
      `Cast the input to ${isString(type) ? "large_string" : "large_binary"} first.`,
  );
}

function copyToOffsets(bytes: RowExpr, offsets: ArrayData, data: DataBuffer): void {
  const rows = offsets.length - 1;
  const options = { types: { Offset: ctypeOf(offsets.type) }, constants: { PIECE_BYTES } };
  const kernels = shaderFor("gpu/copy_bytes", options, new RowProgram({ length: rows }, [bytes]));
  const anyLong = data.size >= PIECE_BYTES ? DataBuffer.filled(4, 0) : undefined;
  const args = { offsets: offsets.buffers[0], data, any_long: anyLong, rows };
  kernels.run("copy_bytes", rows, args);
  if (anyLong) kernels.run("copy_pieces", Math.min(gridFor(data.size, PIECE_BYTES), currentDevice().workers), args);
}

/** The CPU's copy, which stores no row's size. */
function copyInSpans(bytes: RowExpr, rows: number): ArrayData {
  checkRows(rows, "A column");
  const offsetType = offsetTypeOf(bytes.type);
  const program = new RowProgram({ length: rows }, [bytes]);
  const options = { types: { Offset: ctypeOf(offsetType) }, constants: { SPAN_ROWS } };
  const kernels = shaderFor("cpu/copy_bytes", options, program);
  const spans = Math.max(1, Math.ceil(rows / SPAN_ROWS));
  const sizes = DataBuffer.allocate(spans * 8);
  const [bitmap, validity] = validityOf(program);
  kernels.run("measure_spans", spans, { span_sizes: sizes, validity, rows });
  raiseFaults(program);

  const starts = scan(arrayData(types.uint64, spans, [sizes]), offsetType);
  const data = allocateData(bytes.type, starts.total());
  const offsets = DataBuffer.allocate((rows + 1) * widthOf(offsetType));
  kernels.run("copy_spans", spans, { span_starts: starts.offsets.buffers[0], offsets, data, rows });
  return inLayout(arrayData(bytes.type, rows, [offsets, data], bitmap));
}

/** Data with offsets, given views in their place if its type has those. */
function inLayout(plain: ArrayData): ArrayData {
  if (layoutOf(plain.type).kind === "bytes") return plain;
  const { length, buffers } = plain;
  const args = [column(retyped(plain, types.binary)), column(arrayData(types.int32, length + 1, [buffers[0]]))];
  const views = mapValues(apply({ name: "op_view_of", shader }, args, carrierOf(16)), { length });
  return { ...plain, buffers: [views.buffers[0], buffers[1]] };
}

function write(op: RowOp, args: readonly RowExpr[], type: DataType, rows: number): ArrayData {
  const layout = layoutOf(type);
  const into = (sink: RowExpr): RowExpr => apply({ ...op, writes: true, guarded: true }, [...args, sink], types.uint64);
  const writeAll = (name: string, data: DataBuffer, ...place: RowExpr[]): void => {
    const writer = apply({ name, shader }, [table("uchar", () => data, true), ...place], types.null, "Writer");
    visit(into(writer), { length: rows });
  };

  const sizes = mapValues(into(apply({ name: "op_measurer", shader }, [], types.null, "Measurer")), { length: rows });
  if (layout.kind === "fixed") {
    const data = DataBuffer.filled(rows * layout.width, 0);
    writeAll("op_fixed_writer", data, position, parameter(layout.width, types.uint32));
    return arrayData(type, rows, [data], sizes.validity);
  }

  const { offsets, total } = scan(sizes, offsetTypeOf(type));
  sizes.buffers[0].discard();
  const data = allocateData(type, total());
  if (op === COPY) copyToOffsets(args[0], offsets, data);
  else writeAll("op_writer", data, column(offsets));
  return inLayout(arrayData(type, rows, [offsets.buffers[0], data], sizes.validity));
}

/**
 * A string or binary result of any layout, from a row function `template <typename Sink> void (args..., thread Sink& out)`
 * that `put`s its bytes; see rows/core/sink.metal. It is called only where all arguments are valid, unless it absorbs nulls.
 * For a fixed-size binary it must put exactly the width.
 */
export function writtenBytes(op: RowOp, args: readonly RowExpr[], type: DataType): RowExpr {
  return materialised(type, (rows) => write(op, args, type, rows));
}

/** A column of an expression whose values are `Bytes`. */
export function copyBytes(expr: RowExpr, rows: number): ArrayData {
  const inSpans = currentDevice().form === "cpu" && layoutOf(expr.type).kind !== "fixed";
  return inSpans ? copyInSpans(expr, rows) : write(COPY, [expr], expr.type, rows);
}
