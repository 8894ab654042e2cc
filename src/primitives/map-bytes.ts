// Map to variable-length bytes: each row is measured, the sizes are scanned, and each row is written in its place.

import { type ArrayData, arrayData, retyped } from "../arrow/data.js";
import { layoutOf } from "../arrow/layout.js";
import { type DataType, isString, typeName, types } from "../arrow/type.js";
import { DataBuffer } from "../device/buffer.js";
import { currentDevice } from "../device/current.js";
import { formOf, Shader } from "../device/shader.js";
import { BroadheadError } from "../errors.js";
import { carrierOf, ctypeOf } from "./ctype.js";
import { gridFor } from "./grid.js";
import { mapValues, visit } from "./map.js";
import { apply, column, parameter, position, type RowExpr, type RowOp, staged, table } from "./row-expr.js";
import { RowProgram } from "./row-program.js";
import { scan } from "./scan.js";

const shader = "sink";
const COPY: RowOp = { name: "op_copy", shader };
const MOST_SMALL_BYTES = 2 ** 31 - 1;
/** Of gpu/copy_bytes.metal. */
const PIECE_BYTES = 2048;

function copyToOffsets(bytes: RowExpr, offsets: ArrayData, data: DataBuffer): void {
  const rows = offsets.length - 1;
  const { form, workers } = currentDevice();
  const options = { types: { Offset: ctypeOf(offsets.type) }, constants: { PIECE_BYTES } };
  const kernels = new Shader(formOf("copy_bytes"), options, new RowProgram({ length: rows }, [bytes]));
  const anyLong = form === "gpu" && data.size >= PIECE_BYTES ? DataBuffer.filled(4, 0) : undefined;
  const args = { offsets: offsets.buffers[0], data, any_long: anyLong, rows };
  kernels.run("copy_bytes", form === "gpu" ? rows : gridFor(rows, 0), args);
  if (anyLong) kernels.run("copy_pieces", Math.min(gridFor(data.size, PIECE_BYTES), workers), args);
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

  const large = layout.kind === "bytes" && layout.width === 8;
  const { offsets, total } = scan(sizes, large ? types.int64 : types.int32);
  sizes.buffers[0].discard();
  const bytes = total();
  if (!large && bytes > MOST_SMALL_BYTES) {
    throw new BroadheadError(
      "capacity",
      `The result has ${bytes} bytes, but ${typeName(type)} holds at most ${MOST_SMALL_BYTES}. ` +
        `Cast the input to ${isString(type) ? "large_string" : "large_binary"} first.`,
    );
  }
  const data = DataBuffer.allocate(bytes);
  if (op === COPY) copyToOffsets(args[0], offsets, data);
  else writeAll("op_writer", data, column(offsets));
  const plain = arrayData(type, rows, [offsets.buffers[0], data], sizes.validity);
  if (layout.kind === "bytes") return plain;

  const viewArgs = [column(retyped(plain, types.binary)), column(offsets)];
  const views = mapValues(apply({ name: "op_view_of", shader }, viewArgs, carrierOf(16)), { length: rows });
  return { ...plain, buffers: [views.buffers[0], data] };
}

/**
 * A string or binary result of any layout, from a row function `template <typename Sink> void (args..., thread Sink& out)`
 * that `put`s its bytes; see rows/sink.metal. It is called only where all arguments are valid, unless it absorbs nulls.
 * For a fixed-size binary it must put exactly the width.
 */
export function writtenBytes(op: RowOp, args: readonly RowExpr[], type: DataType): RowExpr {
  return staged(type, (rows) => write(op, args, type, rows));
}

/** A column of an expression whose values are `Bytes`. */
export function copyBytes(expr: RowExpr, rows: number): ArrayData {
  return write(COPY, [expr], expr.type, rows);
}
