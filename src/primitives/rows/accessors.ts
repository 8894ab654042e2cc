// How generated code reads each layout. Array offsets are applied here, so kernels see every column from row 0.

import type { ArrayData } from "../../arrow/data.js";
import { layoutOf } from "../../arrow/layout.js";
import { storageOf } from "../../arrow/type.js";
import { type Argument, at, type Place } from "../../device/arguments.js";
import type { DataBuffer } from "../../device/buffer.js";
import { ctypeOf } from "./ctype.js";

export interface Accessor {
  /** Equal keys mean equal source. */
  readonly key: string;
  /** The members it adds to `struct Args`, whose names start with `name`. */
  members(name: string): string[];
  /** Whether the first member is a plain array of the values. */
  readonly isArray?: boolean;
  /** Whether the first member is an array with an item for each row. */
  readonly isIndexed?: boolean;
  /** Their values. */
  readonly values: readonly Argument[];
  /** By how many bits each of the first values moves on from one row to the next. A plain number counts as bytes. */
  readonly strides: readonly number[];
  /** Code for the value of `row`, given the members' prefix and code that says whether the row is valid. */
  value(prefix: string, row: string, valid: string): string;
}

/** Where generated code finds a column's values and nulls. Generic kernels read their operands through these. */
export interface Reader {
  readonly accessor: Accessor;
  /** Undefined if no row is null. */
  readonly validity?: Argument;
  /** The bit of the first row, in the first byte of each bitmap. */
  readonly shift: number;
}

/** For values that lie side by side. */
export function arrayAccessor(ctype: string, start: Argument, width: number): Accessor {
  return {
    key: ctype,
    isArray: true,
    isIndexed: true,
    members: (name) => [`device const ${ctype}* ${name}`],
    values: [start],
    strides: [width * 8],
    value: (p, row) => `${p}[${row}]`,
  };
}

export function bitsAccessor(start: Argument): Accessor {
  return {
    key: "bits",
    members: (name) => [`device const uchar* ${name}`],
    values: [start],
    strides: [1],
    value: (p, row) => `load_bits(${p}, ulong(${row}) + ${p}_shift, 1) != 0`,
  };
}

/** For rows that hold no value of their own. */
export const NO_VALUES: Accessor = { key: "none", members: () => [], values: [], strides: [], value: () => "0" };

/** The byte of a bitmap in which the data's first row lies. The bit in it is `data.offset % 8`. */
export function bitmapStart(bitmap: DataBuffer | undefined, data: ArrayData): Place | undefined {
  return bitmap && at(bitmap, Math.floor(data.offset / 8));
}

/** The validity bitmap, unless it is known to hold no null. */
export function nullsOf(data: ArrayData): DataBuffer | undefined {
  return data.nullCount === 0 ? undefined : data.validity;
}

/** Whether the first row of the data is valid. */
export function firstIsValid(data: ArrayData): boolean {
  const bitmap = nullsOf(data);
  return data.type.id !== "null" && (!bitmap || firstBit(bitmap, data));
}

/** The first row's bit in one of the data's bitmaps. */
export function firstBit(bitmap: DataBuffer, { offset }: ArrayData): boolean {
  return ((bitmap.bytes(Math.floor(offset / 8), 1)[0] >> (offset % 8)) & 1) === 1;
}

export function accessorOf(data: ArrayData): Accessor {
  const layout = layoutOf(data.type);
  const width = "width" in layout ? layout.width : 0;
  const rowsOf = (buffer: number, bytes = width): Place => at(data.buffers[buffer], data.offset * bytes);
  const offsetType = width === 8 ? "long" : "int";

  if (storageOf(data.type).id === "fixed_size_binary") {
    return {
      key: "fixed_bytes",
      members: (name) => [`device const uchar* ${name}`, `uint ${name}_width`],
      values: [rowsOf(0), width],
      strides: [width * 8],
      value: (p, row) => `Bytes{${p} + ulong(${row}) * ${p}_width, ${p}_width}`,
    };
  }
  switch (layout.kind) {
    case "fixed":
    case "dictionary":
      return arrayAccessor(ctypeOf(data.type), rowsOf(0), width);
    case "bits":
      return bitsAccessor(bitmapStart(data.buffers[0], data));
    case "bytes":
      return {
        key: `bytes${width}`,
        isIndexed: true,
        members: (name) => [`device const ${offsetType}* ${name}`, `device const uchar* ${name}_data`],
        values: [rowsOf(0), data.buffers[1]],
        strides: [width * 8],
        value: (p, row) => `bytes_at(${p}, ${p}_data, ${row})`,
      };
    case "views":
      return {
        key: "views",
        members: (name) => [`device const uint* ${name}`, `device const Piece* ${name}_data`],
        values: [rowsOf(0, 16), data.buffers.slice(1)],
        strides: [128],
        value: (p, row, valid) => `view_at(${p}, ${p}_data, ${row}, ${valid})`,
      };
    case "list":
      return {
        key: `list${width}`,
        members: (name) => [`device const ${offsetType}* ${name}`],
        values: [rowsOf(0)],
        strides: [width * 8],
        value: (p, row) => `list_at(${p}, ${row})`,
      };
    case "list_view":
      return {
        key: `list_view${width}`,
        members: (name) => [`device const ${offsetType}* ${name}`, `device const ${offsetType}* ${name}_sizes`],
        values: [rowsOf(0), rowsOf(1)],
        strides: [width * 8, width * 8],
        value: (p, row, valid) => `list_view_at(${p}, ${p}_sizes, ${row}, ${valid})`,
      };
    case "fixed_list":
      return {
        key: "fixed_list",
        members: (name) => [`ulong ${name}`, `ulong ${name}_size`],
        values: [data.offset, layout.size],
        strides: [8],
        value: (p, row) => `Range{(${p} + ${row}) * ${p}_size, ${p}_size}`,
      };
    default:
      return NO_VALUES;
  }
}
