// Compact: keeps the selected rows of columns, in order.

import { type ArrayData, arrayData } from "../arrow/data.js";
import { layoutOf, widthOf } from "../arrow/layout.js";
import { types } from "../arrow/type.js";
import { at } from "../device/arguments.js";
import { DataBuffer } from "../device/buffer.js";
import { currentDevice } from "../device/current.js";
import { Shader } from "../device/shader.js";
import { checked } from "./columns/checked.js";
import { FlatSelection, maskOf, maskOfBitmaps, UNIT_ROWS } from "./compact-flat.js";
import { gather } from "./gather.js";
import { slotWidth } from "./move-slots.js";
import { bitmapStart, nullsOf } from "./rows/accessors.js";
import { ctypeOf } from "./rows/ctype.js";
import { column } from "./rows/row-expr.js";
import type { Rows } from "./rows/row-program.js";
import { scan } from "./scan.js";

/** Of cpu/compact_bytes.metal. */
const SPAN_ROWS = 16 * UNIT_ROWS;

/** A selection that applies to data of any type. */
export class Selection extends FlatSelection {
  /** The rows that are valid in `data` and, if `bits` is given, set in it. */
  static ofBitmaps(data: ArrayData, bits?: DataBuffer): Selection {
    return new Selection(maskOfBitmaps(data, bits), data.length);
  }

  /** The rows that pass all the predicates, of which there must be at least one. */
  static of(rows: Rows): Selection {
    return new Selection(maskOf(rows), rows.length);
  }

  /** Whether `apply` reads the data in one sweep, and needs no `indices`. */
  static compacts(data: ArrayData): boolean {
    const { kind } = layoutOf(data.type);
    return kind === "bits" || slotWidth(data) > 0 || (kind === "bytes" && currentDevice().form === "cpu");
  }

  /** The kept rows of data of any type. */
  apply(source: ArrayData): ArrayData {
    const data = checked(source);
    if (this.count === this.length) return data;
    if (!Selection.compacts(data)) return gather(data, column(this.indices()), this.count);
    return layoutOf(data.type).kind === "bytes" ? this.#keepBytes(data) : this.applyWithRoom(data, this.count);
  }

  #keepBytes(data: ArrayData): ArrayData {
    const { count, length, mask, starts } = this;
    const [nulls, width] = [nullsOf(data), widthOf(data.type)];
    const offsetType = width === 8 ? types.int64 : types.int32;
    const shader = new Shader("cpu/compact_bytes", {
      types: { Offset: ctypeOf(offsetType) },
      constants: { SPAN_ROWS },
    });
    const spans = Math.ceil(length / SPAN_ROWS);
    const sizes = DataBuffer.allocate(spans * 8);
    const offsets = at(data.buffers[0], data.offset * width);
    const args = { mask, starts, offsets, validity: bitmapStart(nulls, data), shift: data.offset % 8, rows: length };
    shader.run("measure_spans", spans, { span_sizes: sizes, ...args });
    const scanned = scan(arrayData(types.uint64, spans, [sizes]), offsetType);
    const kept = [DataBuffer.allocate((count + 1) * width), DataBuffer.allocate(scanned.total())];
    const more = { data: data.buffers[1], span_starts: scanned.offsets.buffers[0] };
    shader.run("copy_spans", spans, { kept_offsets: kept[0], kept_data: kept[1], ...more, ...args });
    return arrayData(data.type, count, kept, nulls && this.keepBits(count, nulls, data));
  }
}
