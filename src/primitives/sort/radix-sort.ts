// Radix sort: a stable sort of unsigned words, lowest digit first. sort.ts makes such words from keys of any type.

import { type ArrayData, arrayData } from "../../arrow/data.js";
import { widthOf } from "../../arrow/layout.js";
import { types } from "../../arrow/type.js";
import { DataBuffer, scoped } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { GROUP_SIZE } from "../../device/device.js";
import { formOf, Shader } from "../../device/shader.js";
import { mapValues } from "../map.js";
import { ctypeOf } from "../rows/ctype.js";
import { position, type RowExpr } from "../rows/row-expr.js";
import { scan } from "../scan.js";

/** As in cpu/radix.metal. */
const LINE_ROWS = 16;
/** Up to here a CPU pass stays in the cache. */
const CACHED_ROWS = 65536;
const MOST_SPAN_ROWS = 2 ** 22;

export interface SortedWords {
  /** In ascending order. */
  readonly words: ArrayData;
  /** The row of each, as uint32. */
  readonly rows: ArrayData;
}

/** Bits that the numbers below `count` need. */
export function bitsFor(count: number): number {
  return count <= 1 ? 0 : 32 - Math.clz32(count - 1);
}

/** 0, 1, 2, ... as uint32. */
export function rowNumbers(length: number): ArrayData {
  return mapValues(position, { length });
}

/**
 * `word` is uint32 or uint64, never null, and below 2^bits. Each word carries its row number, or its value of `carried`,
 * which is unsliced uint32 data.
 */
export function radixSort(word: RowExpr, length: number, bits: number, carried?: ArrayData): SortedWords {
  let keys = mapValues(word, { length }).buffers[0];
  let rows = carried?.buffers[0];
  const { form, workers } = currentDevice();
  const width = widthOf(word.type);
  const items = width === 4 ? 16 : 12;
  const unit = form === "gpu" ? items * GROUP_SIZE : CACHED_ROWS;
  const spanRows = Math.min(Math.ceil(length / (workers * 4 * unit)), Math.floor(MOST_SPAN_ROWS / unit)) * unit;
  const spans = Math.ceil(length / spanRows);
  const passes = length > 1 ? Math.ceil(bits / (form === "gpu" ? 8 : 11)) : 0;

  for (let pass = 0, shift = 0; pass < passes; pass++) {
    const digitBits = Math.ceil((bits - shift) / (passes - pass));
    const digits = 2 ** digitBits;
    const args = { keys, rows, shift, digits, span_rows: spanRows, length };
    [keys, rows] = scoped(() => {
      const shader = new Shader(formOf("radix"), { types: { Key: ctypeOf(word.type) }, constants: { ITEMS: items } });
      const sorted = { sorted_keys: DataBuffer.allocate(length * width), sorted_rows: DataBuffer.allocate(length * 4) };
      let starts: DataBuffer | undefined;
      if (spans > 1 || form === "gpu") {
        const counts = DataBuffer.allocate(digits * spans * 4);
        shader.run("count_digits", spans, { ...args, counts });
        starts = scan(arrayData(types.uint32, digits * spans, [counts]), types.uint32).offsets.buffers[0];
      }
      const buffered = form === "cpu" && spans > 1 && digits > 16;
      const lines = buffered && { lines: DataBuffer.allocate(workers * digits * LINE_ROWS * (width + 4)) };
      shader.run("move_keys", spans, { ...args, ...sorted, ...lines, starts });
      return [sorted.sorted_keys, sorted.sorted_rows];
    });
    args.keys.discard();
    if (pass > 0) args.rows?.discard();
    shift += digitBits;
  }
  return {
    words: arrayData(word.type, length, [keys]),
    rows: rows ? arrayData(types.uint32, length, [rows]) : rowNumbers(length),
  };
}
