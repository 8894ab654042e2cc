// Compact: keeps the selected rows of columns, in order.

import { type ArrayData, arrayData, checkRows } from "../arrow/data.js";
import { bitmapBytes, layoutOf, widthOf } from "../arrow/layout.js";
import { types } from "../arrow/type.js";
import { at } from "../device/arguments.js";
import { DataBuffer } from "../device/buffer.js";
import { currentDevice } from "../device/current.js";
import { formOf, Shader } from "../device/shader.js";
import { ready } from "./columns/ready.js";
import { gather, moveSlots, slotWidth } from "./gather.js";
import { gridFor } from "./grid.js";
import { mapValues } from "./map.js";
import { bitmapStart, nullsOf } from "./rows/accessors.js";
import { bothTrue } from "./rows/basic-ops.js";
import { ctypeOf } from "./rows/ctype.js";
import { lower } from "./rows/lower.js";
import { column } from "./rows/row-expr.js";
import type { Rows } from "./rows/row-program.js";
import { scan } from "./scan.js";

/** As in rows/core/selection.metal. */
const UNIT_ROWS = 1024;
/** Of cpu/compact_bytes.metal. */
const SPAN_ROWS = 16 * UNIT_ROWS;

/** Which rows of some length are kept. One selection serves any number of columns. */
export class Selection {
  /** How many are kept, as a uint64 on the device. */
  readonly total: DataBuffer;
  /** For each unit of 1,024 rows, how many are kept before it. */
  readonly starts: DataBuffer;
  readonly #shader = new Shader("common/selection");
  readonly #words: number;
  readonly #units: number;
  #count?: number;
  #indices?: ArrayData;

  /** `mask` has whole words, and no bit set past `length`. */
  constructor(
    readonly mask: DataBuffer,
    readonly length: number,
  ) {
    this.#words = Math.ceil(length / 32);
    this.#units = Math.ceil(length / UNIT_ROWS);
    const counts = DataBuffer.allocate(this.#units * 4);
    this.#shader.run("count_units", this.#units, { mask, counts, words: this.#words }, 32);
    const { offsets, totalBuffer } = scan(arrayData(types.uint32, this.#units, [counts]), types.uint32);
    this.starts = offsets.buffers[0];
    this.total = totalBuffer;
  }

  /** How many are kept. The first reading waits. */
  get count(): number {
    this.#count ??= Number(this.total.view().getBigUint64(0, true));
    return this.#count;
  }

  /** The rows that are valid in `data` and, if `bits` is given, set in it. */
  static ofBitmaps(data: ArrayData, bits?: DataBuffer): Selection {
    checkRows(data.length, "A column");
    const mask = DataBuffer.allocate(bitmapBytes(data.length));
    new Shader("common/selection").run("make_mask", Math.ceil(data.length / 32), {
      bits: bitmapStart(bits, data),
      validity: bitmapStart(nullsOf(data), data),
      shift: data.offset % 8,
      new_mask: mask,
      rows: data.length,
    });
    return new Selection(mask, data.length);
  }

  /** The rows that all of `rows.keep` hold for, which must be at least one condition. They are evaluated in one launch. */
  static of({ length, keep = [] }: Rows): Selection {
    const only = keep.length === 1 ? lower(keep[0], length) : undefined;
    if (only?.kind === "column") {
      const data = ready(only.data);
      return Selection.ofBitmaps(data, data.buffers[0]);
    }
    const all = keep.reduce(bothTrue, keep[0]);
    return new Selection(mapValues(all, { length, keep }).buffers[0], length);
  }

  /** The numbers of the kept rows, as uint32. */
  indices(): ArrayData {
    this.#indices ??= arrayData(types.uint32, this.count, [this.#keepValues(this.count)]);
    return this.#indices;
  }

  /** The kept rows of data of any type. */
  apply(source: ArrayData): ArrayData {
    const data = ready(source);
    if (this.count === this.length) return data;
    const { kind } = layoutOf(data.type);
    if (kind === "bytes" && currentDevice().form === "cpu") return this.#keepBytes(data);
    const compacts = kind === "bits" || slotWidth(data) > 0;
    return compacts ? this.applyWithRoom(data, this.count) : gather(data, column(this.indices()), this.count);
  }

  /** For bits and slots: an array of `room` rows that starts with the kept ones. By default it needs no wait. */
  applyWithRoom(data: ArrayData, room: number = this.length): ArrayData {
    const nulls = nullsOf(data);
    const validity = nulls && this.#keepBits(room, nulls, data);
    if (slotWidth(data) === 0)
      return arrayData(data.type, room, [this.#keepBits(room, data.buffers[0], data)], validity);
    return moveSlots(data, (slots) => arrayData(slots.type, room, [this.#keepValues(room, slots)], validity));
  }

  /** Without data, the rows' numbers. */
  #keepValues(room: number, data?: ArrayData): DataBuffer {
    const type = data?.type ?? types.uint32;
    const kept = DataBuffer.allocate(room * widthOf(type));
    new Shader(formOf("compact"), { types: { Value: ctypeOf(type) } }).run("compact", gridFor(this.length, UNIT_ROWS), {
      mask: this.mask,
      starts: this.starts,
      values: data && at(data.buffers[0], data.offset * widthOf(type)),
      kept,
      words: this.#words,
    });
    return kept;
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
    return arrayData(data.type, count, kept, nulls && this.#keepBits(count, nulls, data));
  }

  #keepBits(room: number, bitmap: DataBuffer, data: ArrayData): DataBuffer {
    const kept = DataBuffer.filled(bitmapBytes(room), 0);
    const args = {
      bits: bitmapStart(bitmap, data),
      shift: data.offset % 8,
      mask: this.mask,
      starts: this.starts,
      kept_bits: kept,
      words: this.#words,
      rows: this.length,
    };
    this.#shader.run("compact_bits", this.#units, args, 128);
    return kept;
  }
}
