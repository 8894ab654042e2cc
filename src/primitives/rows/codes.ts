// Strings that are known to be few. A column that was read from dictionary pages keeps their codes beside its plain values,
// so that filters, groupings, joins and sorts can work on the codes while the type that users see stays a string.

import type { ArrayData } from "../../arrow/data.js";
import type { DataBuffer } from "../../device/buffer.js";
import { ctypeOf } from "./ctype.js";
import { resolve } from "./resolve.js";
import { column, lookup, type RowExpr } from "./row-expr.js";

/** Row i of `plain` is row `codes[i]` of `values`. Both start at offset 0. */
export interface Kept {
  readonly plain: ArrayData;
  readonly codes: ArrayData;
  readonly values: ArrayData;
}

/** By the first buffer of the plain values. */
const kept = new WeakMap<DataBuffer, Kept>();

/** The codes and values last as long as the plain strings do. */
export function keepCodes(each: Kept): void {
  const [first] = each.plain.buffers;
  first.keepAlive([each.codes, each.values]);
  kept.set(first, each);
}

/** All that is kept beside these arrays, for another thread to keep too. */
export const keptBeside = (arrays: readonly ArrayData[]): Kept[] =>
  [...new Set(arrays.map(({ buffers }) => buffers[0]))].flatMap((first) => kept.get(first) ?? []);

/** The codes of the data or of a slice of it. An array that only shares some of its buffers has none. */
function keptFor(data: ArrayData): Pick<Kept, "codes" | "values"> | undefined {
  const found = data.buffers.length > 0 ? kept.get(data.buffers[0]) : undefined;
  if (!found) return undefined;
  const { plain, codes, values } = found;
  const isSame =
    data.type.id === plain.type.id &&
    data.validity === plain.validity &&
    data.buffers.every((buffer, n) => buffer === plain.buffers[n]);
  return isSame
    ? { codes: { ...codes, offset: data.offset, length: data.length, nullCount: data.nullCount }, values }
    : undefined;
}

/** Each row is row `index` of `values`, or null where that is or lies outside them. */
export interface Coded {
  readonly values: ArrayData;
  readonly index: RowExpr;
  /** Whether every index that is not null is known to lie within the values. */
  readonly isInRange?: boolean;
}

/** An expression of `rows` rows as codes, if it reads strings of which there are at most half as many. */
export function asCoded(expr: RowExpr, rows: number): Coded | undefined {
  const isStored = expr.kind === "decode" || expr.kind === "lookup" || (expr.kind === "column" && expr.data);
  if (!isStored || ctypeOf(expr.type) !== "Bytes") return undefined;
  const node = resolve(expr, rows);
  if (node.kind !== "column" && node.kind !== "lookup") return undefined;
  const own = keptFor(node.data);
  let coded: Coded | undefined;
  if (own)
    coded = {
      values: own.values,
      isInRange: true,
      index: node.kind === "column" ? column(own.codes) : lookup(own.codes, node.args[0]),
    };
  else if (node.kind === "lookup") coded = { values: node.data, index: node.args[0] };
  return coded && coded.values.length * 2 <= rows ? coded : undefined;
}
