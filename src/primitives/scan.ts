// Scan: exclusive prefix sums of integers.

import { type ArrayData, arrayData } from "../arrow/data.js";
import { widthOf } from "../arrow/layout.js";
import { type DataType, types } from "../arrow/type.js";
import { at } from "../device/arguments.js";
import { DataBuffer } from "../device/buffer.js";
import { currentDevice } from "../device/current.js";
import { formOf, Shader } from "../device/shader.js";
import { gridFor } from "./grid.js";
import { ctypeOf } from "./rows/ctype.js";

export interface Scanned {
  /** One more than there were counts: 0, c0, c0 + c1, ... They wrap if the total passes their type. */
  readonly offsets: ArrayData;
  /** Waits for the sum of all counts, which is taken in 64 bits. */
  total(): number;
  /** The same as a uint64 on the device. */
  readonly totalBuffer: DataBuffer;
}

/** The counts' validity is ignored, so whatever lies under a null is added too. */
export function scan(counts: ArrayData, offsetType: DataType): Scanned {
  const rows = counts.length;
  const spanRows = currentDevice().form === "gpu" ? 512 : 65536;
  const spans = Math.ceil(rows / spanRows);
  const grid = Math.max(1, gridFor(rows, spanRows, spanRows));
  const shader = new Shader(formOf("scan"), { types: { Count: ctypeOf(counts.type), Offset: ctypeOf(offsetType) } });
  const from = at(counts.buffers[0], counts.offset * widthOf(counts.type));

  let starts: DataBuffer | undefined;
  if (spans > 1) {
    const sums = DataBuffer.allocate(spans * 8);
    shader.run("sum_spans", grid, { counts: from, span_rows: spanRows, rows, span_sums: sums });
    starts = scan(arrayData(types.uint64, spans, [sums]), types.uint64).offsets.buffers[0];
  }
  const offsets = DataBuffer.allocate((rows + 1) * widthOf(offsetType));
  const total = DataBuffer.allocate(8);
  shader.run("scan_spans", grid, { counts: from, span_rows: spanRows, rows, span_starts: starts, offsets, total });
  return {
    offsets: arrayData(offsetType, rows + 1, [offsets]),
    totalBuffer: total,
    total: () => Number(total.view().getBigUint64(0, true)),
  };
}
