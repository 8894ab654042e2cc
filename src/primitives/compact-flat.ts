// Compact, for bits and values of one width. Gather needs this much, and compact.ts needs gather for the other layouts.

import { type ArrayData, arrayData, checkRows } from "../arrow/data.js";
import { bitmapBytes, widthOf } from "../arrow/layout.js";
import { types } from "../arrow/type.js";
import { at } from "../device/arguments.js";
import { DataBuffer } from "../device/buffer.js";
import { formOf, Shader } from "../device/shader.js";
import { gridFor } from "./grid.js";
import { moveSlots, slotWidth } from "./move-slots.js";
import { bitmapStart, nullsOf } from "./rows/accessors.js";
import { bothTrue } from "./rows/basic-ops.js";
import { ctypeOf } from "./rows/ctype.js";
import { raiseFaults } from "./rows/faults.js";
import { launchMask } from "./rows/launch.js";
import { lower } from "./rows/lower.js";
import { RowProgram, type Rows } from "./rows/row-program.js";
import { scan } from "./scan.js";

/** As in rows/core/selection.metal. */
export const UNIT_ROWS = 1024;

/** One thread counts the rows of so many units sooner than a further launch starts. */
const MOST_UNITS_IN_TURN = { cpu: 512, gpu: 8 };

/** Which rows of some length are kept. One selection serves any number of columns. */
export class FlatSelection {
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
    if (this.#units <= MOST_UNITS_IN_TURN[this.#shader.device.form]) {
      [this.starts, this.total] = [DataBuffer.allocate((this.#units + 1) * 4), DataBuffer.allocate(8)];
      this.#shader.run("count_in_turn", 1, { mask, counts: this.starts, total: this.total, words: this.#words });
      return;
    }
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

  /** The numbers of the kept rows, as uint32. */
  indices(): ArrayData {
    this.#indices ??= arrayData(types.uint32, this.count, [this.#keepValues(this.count)]);
    return this.#indices;
  }

  /** For bits and slots: an array of `room` rows that starts with the kept ones. By default it needs no wait. */
  applyWithRoom(data: ArrayData, room: number = this.length): ArrayData {
    const nulls = nullsOf(data);
    const validity = nulls && this.keepBits(room, nulls, data);
    if (slotWidth(data) === 0)
      return arrayData(data.type, room, [this.keepBits(room, data.buffers[0], data)], validity);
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

  protected keepBits(room: number, bitmap: DataBuffer, data: ArrayData): DataBuffer {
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

/** A mask of the rows that are valid in `data` and, if `bits` is given, set in it. */
export function maskOfBitmaps(data: ArrayData, bits?: DataBuffer): DataBuffer {
  checkRows(data.length, "A column");
  const mask = DataBuffer.allocate(bitmapBytes(data.length));
  new Shader("common/selection").run("make_mask", Math.ceil(data.length / 32), {
    bits: bitmapStart(bits, data),
    validity: bitmapStart(nullsOf(data), data),
    shift: data.offset % 8,
    new_mask: mask,
    rows: data.length,
  });
  return mask;
}

/** A mask of the rows that pass all the predicates, of which there must be at least one. */
export function maskOf({ length, predicates = [] }: Rows): DataBuffer {
  const only = predicates.length === 1 ? lower(predicates[0], length) : undefined;
  if (only?.kind === "column") return maskOfBitmaps(only.data, only.data.buffers[0]);
  checkRows(length, "A column");
  const program = new RowProgram({ length, predicates }, [predicates.reduce(bothTrue, predicates[0])]);
  const mask = launchMask(program);
  raiseFaults(program);
  return mask;
}
