// The buffer-level steps of concatenating chunks.

import type { ArrayData } from "../../arrow/data.js";
import { bitmapBytes, widthOf } from "../../arrow/layout.js";
import type { DataType } from "../../arrow/type.js";
import { at } from "../../device/arguments.js";
import { DataBuffer } from "../../device/buffer.js";
import { counters } from "../../device/counters.js";
import { currentDevice } from "../../device/current.js";
import { type Arguments, Shader } from "../../device/shader.js";
import { bitmapStart } from "../rows/accessors.js";
import { ctypeOf } from "../rows/ctype.js";

const BYTES_PER_TASK = 256 * 1024;

export type Piece = readonly [buffer: DataBuffer, start: number, size: number];

/** Where each part starts, and the last one ends. */
export function startsOf(sizes: readonly number[]): number[] {
  const starts = [0];
  for (const size of sizes) starts.push(starts[starts.length - 1] + size);
  return starts;
}

export const longs = (values: readonly number[]): DataBuffer => DataBuffer.of(BigInt64Array.from(values, BigInt));

/** Rows in one item of a kernel that must find each row's part. A CPU walks on from the first; a GPU's lanes each search. */
export const rowsPerBlock = (): number => (currentDevice().form === "gpu" ? 1 : 1024);

/** Each piece goes straight to its place, so on a GPU the chunks never become resident themselves. */
export function concatenateBytes(pieces: readonly Piece[]): DataBuffer {
  const starts = startsOf(pieces.map(([, , size]) => size));
  const concatenated = DataBuffer.allocate(starts[pieces.length]);
  if (currentDevice().form === "gpu") {
    for (const [i, [buffer, start, size]] of pieces.entries()) concatenated.copyFrom(starts[i], buffer, start, size);
    return concatenated;
  }
  counters.bytesCopied += concatenated.size;
  new Shader("cpu/concatenate").run("concatenate", Math.ceil(concatenated.size / BYTES_PER_TASK), {
    pieces: pieces.map(([buffer, start]) => at(buffer, start)),
    starts: longs(starts),
    concatenated,
    parts: pieces.length,
  });
  return concatenated;
}

/** The chunks' rows of one buffer that has `width` bytes for each. */
export function concatenateSlots(chunks: readonly ArrayData[], buffer: number, width: number): DataBuffer {
  return concatenateBytes(
    chunks.map(({ buffers, offset, length }) => [buffers[buffer], offset * width, length * width]),
  );
}

/** Undefined if no chunk has the bitmap. One that lacks it counts as all ones. */
export function concatenateBits(
  chunks: readonly ArrayData[],
  bitmapOf: (chunk: ArrayData) => DataBuffer | undefined,
): DataBuffer | undefined {
  if (!chunks.some(bitmapOf)) return undefined;
  const starts = startsOf(chunks.map(({ length }) => length));
  const concatenated = DataBuffer.allocate(bitmapBytes(starts[chunks.length]));
  const none = DataBuffer.of(new Uint8Array());
  const block = rowsPerBlock();
  const args = {
    bitmaps: chunks.map((chunk) => bitmapStart(bitmapOf(chunk), chunk) ?? none),
    shifts: longs(chunks.map(({ offset }) => offset % 8)),
    starts: longs(starts),
    concatenated,
    parts: chunks.length,
    block,
  };
  new Shader("common/concatenate_bits").run("concatenate_bits", Math.ceil(concatenated.size / 4 / block), args, block);
  return concatenated;
}

/** Concatenated offsets, views or indices of type `from`, which the kernels of common/rebase work on. */
export class ConcatenatedSlots {
  readonly #starts: number[];

  /** `counts` has each chunk's number of slots. `shared` is passed to every kernel. */
  constructor(
    readonly buffer: DataBuffer,
    readonly from: DataType,
    counts: readonly number[],
    readonly shared: Arguments = {},
  ) {
    this.#starts = startsOf(counts);
  }

  /** Gives the slots as type `to`: in place, unless that is wider. */
  rebase(entry: "rebase_all" | "rebase_used" | "rebase_views", to: DataType, args: Arguments): DataBuffer {
    const growth = widthOf(to) / widthOf(this.from);
    const result = growth === 1 ? this.buffer : DataBuffer.allocate(this.buffer.size * growth);
    this.#run(entry, to, { ...args, to: result });
    return result;
  }

  /** For each of `count` targets, the first row that is pointed to, and the number from there to the last. */
  extents(count: number): [first: number, count: number][] {
    const extents = DataBuffer.filled(count * 8, 0);
    this.#run("find_extents", this.from, { extents });
    const view = extents.view();
    return Array.from({ length: count }, (_, target) => {
      const [first, end] = [~view.getUint32(target * 8, true) >>> 0, view.getUint32(target * 8 + 4, true)];
      return end === 0 ? [0, 0] : [first, end - first];
    });
  }

  #run(entry: string, to: DataType, args: Arguments): void {
    const parts = this.#starts.length - 1;
    const block = rowsPerBlock();
    const all = { ...this.shared, ...args, from: this.buffer, starts: longs(this.#starts), parts, block };
    const shader = new Shader("common/rebase", { types: { From: ctypeOf(this.from), To: ctypeOf(to) } });
    shader.run(entry, Math.ceil(this.#starts[parts] / block), all, block);
  }
}
