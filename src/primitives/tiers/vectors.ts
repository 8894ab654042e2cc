// The operands and results of generic kernels. A vector holds one step's value for each row of a block, or of all rows.

import { widthOf } from "../../arrow/layout.js";
import { type DataType, types } from "../../arrow/type.js";
import type { Argument } from "../../device/arguments.js";
import { type Accessor, arrayAccessor, bitsAccessor, NO_VALUES, type Reader } from "../rows/accessors.js";
import { isValid } from "../rows/basic-ops.js";
import { carrierOf } from "../rows/ctype.js";
import type { RowExpr } from "../rows/row-expr.js";

/** A bool's values are bits, and those of any other shader type lie side by side. */
export interface Vector {
  readonly values: Argument;
  /** Undefined if no row is null. */
  readonly validity?: Argument;
  /** The bit of the first row, in the first byte of each bitmap. */
  readonly shift?: number;
}

const WIDTHS: Readonly<Record<string, number>> = {
  bool: 1 / 8,
  uchar: 1,
  int8_t: 1,
  short: 2,
  ushort: 2,
  int: 4,
  uint: 4,
  float: 4,
  long: 8,
  ulong: 8,
  f64: 8,
  Bytes: 16,
  Range: 16,
};

/** The bytes of a value, or undefined for a struct that two row functions pass between them, which is never stored. */
export function storedWidth(ctype: string): number | undefined {
  return ctype.startsWith("Wide<") ? Number.parseInt(ctype.slice(5), 10) * 8 : WIDTHS[ctype];
}

const UNSIGNED: Readonly<Record<string, string>> = { int8_t: "uchar", short: "ushort", int: "uint", long: "ulong" };

/** The unsigned shader type of a signed one, and any other type as it is. */
export const unsignedOf = (ctype: string): string => UNSIGNED[ctype] ?? ctype;

/** The shader type that moves values of this one. One kernel then serves all the types of a width. */
export const carrierCtype = (ctype: string): string =>
  ctype === "float" ? "uint" : ctype === "f64" ? "ulong" : unsignedOf(ctype);

/** The same for the Arrow type of a bool or of a value with a fixed width. */
export const carrierType = (type: DataType): DataType => (widthOf(type) > 0 ? carrierOf(widthOf(type)) : type);

/** A column that a program reads through `reader`. Only `null` among the types changes the source. */
export function readerColumn(ctype: string, reader: Reader, type: DataType = types.uint8): RowExpr {
  return { kind: "column", type, ctype, reader };
}

export function vectorColumn(ctype: string, { values, validity, shift = 0 }: Vector): RowExpr {
  const accessor = ctype === "bool" ? bitsAccessor(values) : arrayAccessor(ctype, values, storedWidth(ctype) ?? 0);
  return readerColumn(ctype, { accessor, validity, shift });
}

/** A column without values, which is valid where the bitmap is set, or everywhere if there is none. */
export function bitmapColumn(bitmap: Argument, shift = 0): RowExpr {
  return readerColumn("uchar", { accessor: NO_VALUES, validity: bitmap, shift });
}

/** Whether each row's bit is set, and true in every row without a bitmap. Either way the kernel is the same. */
export function bitsOrTrue(bitmap: Argument, shift = 0): RowExpr {
  return isValid(bitmapColumn(bitmap, shift));
}

/** Each row's number, where the first is `firstRow`. */
export function positionColumn(firstRow: Argument): RowExpr {
  const accessor: Accessor = {
    key: "position",
    members: (name) => [`ulong ${name}`],
    values: [firstRow],
    strides: [],
    value: (p, row) => `uint(${p} + ${row})`,
  };
  return readerColumn("uint", { accessor, shift: 0 });
}
