// Checks that foreign data stays within its buffers. It runs when a kernel first reads the data, not when it crosses.

import { type ArrayData, sliceArray } from "../../arrow/data.js";
import { MalformedRow, runsOf } from "../../arrow/decode.js";
import { layoutOf, widthOf } from "../../arrow/layout.js";
import { type DataType, integerType, storageOf, types, type UnionType } from "../../arrow/type.js";
import { toValues } from "../../arrow/values.js";
import { at, type Place } from "../../device/arguments.js";
import { DataBuffer, scoped } from "../../device/buffer.js";
import { cpuDevice } from "../../device/cpu.js";
import { currentDevice, onDevice } from "../../device/current.js";
import { type Arguments, Shader } from "../../device/shader.js";
import { bitmapStart, nullsOf } from "../rows/accessors.js";
import { ctypeOf } from "../rows/ctype.js";

const NO_ROW = 0xffffffff;

const checked = new WeakSet<ArrayData>();
/** Slices share their list of buffers, so the longest that has passed vouches for those within it. */
const longest = new WeakMap<readonly DataBuffer[], ArrayData>();

function covers(known: ArrayData | undefined, data: ArrayData): boolean {
  return (
    known?.children === data.children &&
    known.dictionary === data.dictionary &&
    known.offset <= data.offset &&
    known.offset + known.length >= data.offset + data.length
  );
}

function firstBadRow(data: ArrayData, entry: string, slot: DataType, args: Arguments): number {
  // Where the data lies: the host needs no upload, and no wait for each chunk.
  return onDevice(data.buffers[0].isOnHost ? cpuDevice() : currentDevice(), () =>
    scoped(() => {
      const found = DataBuffer.filled(4, 0xff);
      new Shader("common/validate", { types: { Slot: ctypeOf(slot) } }).run(entry, data.length, {
        ...args,
        validity: bitmapStart(nullsOf(data), data),
        shift: data.offset % 8,
        first_bad: found,
      });
      return found.view().getUint32(0, true);
    }),
  );
}

function check(data: ArrayData, entry: string, slot: DataType, args: Arguments): void {
  const row = firstBadRow(data, entry, slot, args);
  if (row === NO_ROW) return;
  // The host's reader makes the same checks, and says what is wrong.
  let fault = "is out of bounds";
  try {
    toValues(sliceArray(data, row, 1));
  } catch (error) {
    if (!(error instanceof MalformedRow)) throw error;
    fault = error.fault;
  }
  throw new MalformedRow(data.type, row, fault);
}

function checkRuns(data: ArrayData): void {
  const ends = data.children[0];
  const slots = at(ends.buffers[0], ends.offset * widthOf(ends.type));
  const run = firstBadRow({ ...ends, validity: undefined }, "check_run_ends", ends.type, { slots });
  if (run !== NO_ROW) throw new MalformedRow(data.type, run, "of its run ends does not increase");
  runsOf(data);
}

function checkRows(data: ArrayData): void {
  const { buffers, children } = data;
  const type = storageOf(data.type);
  const layout = layoutOf(type);
  const rowsOf = (buffer: number, width = widthOf(type)): Place => at(buffers[buffer], data.offset * width);
  const limits = (sizes: number[]): DataBuffer => DataBuffer.of(BigUint64Array.from(sizes, BigInt));
  switch (layout.kind) {
    case "bytes":
    case "list": {
      const limit = layout.kind === "bytes" ? buffers[1].size : children[0].length;
      check(data, "check_offsets", integerType(layout.width, true), { slots: rowsOf(0), limit });
      break;
    }
    case "list_view": {
      const args = { slots: rowsOf(0), sizes: rowsOf(1), limit: children[0].length };
      check(data, "check_ranges", integerType(layout.width, true), args);
      break;
    }
    case "views": {
      const sizes = buffers.slice(1).map(({ size }) => size);
      check(data, "check_views", types.int32, { slots: rowsOf(0, 16), limits: limits(sizes), limit: sizes.length });
      break;
    }
    case "dictionary":
      check(data, "check_indices", type, { slots: rowsOf(0), limit: data.dictionary?.length });
      break;
    case "sparse_union":
    case "dense_union": {
      const { codes } = type as UnionType;
      const lengths = Array.from({ length: 256 }, (_, code) => children[codes.indexOf(code)]?.length ?? 0);
      const slots = layout.kind === "dense_union" ? rowsOf(1, 4) : undefined;
      check(data, "check_members", types.int32, { codes: rowsOf(0, 1), slots, limits: limits(lengths) });
      break;
    }
    case "run_end":
      checkRuns(data);
  }
}

/** Throws if foreign data, or any array below it, points outside its buffers. Each array is checked once. */
export function validate(data: ArrayData): void {
  const { kind } = layoutOf(data.type);
  if (!data.foreign || kind === "fixed" || kind === "bits" || checked.has(data)) return;
  const known = longest.get(data.buffers);
  if (!covers(known, data)) {
    for (const child of data.children) validate(child);
    if (data.dictionary) validate(data.dictionary);
    if (data.length > 0) checkRows(data);
    if (!known || data.length > known.length) longest.set(data.buffers, data);
  }
  checked.add(data);
}
