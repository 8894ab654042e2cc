// What the string functions share: their tables, and text as a kernel's argument.

import { widthOf } from "../../arrow/layout.js";
import { type DataType, isString, types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { apply, parameter, type RowExpr, table } from "../../primitives/rows/row-expr.js";
import { constantTable } from "../numbers/operands.js";
import { type OptionField, option } from "../options.js";
import { alike, type Signature } from "../type-class.js";
import { KINDS, RUNS } from "./unicode-data.js";

export const STRINGS: Signature[] = alike(1, "string");
export const BYTES: Signature[] = alike(1, "string", "binary");
export const BYTES_OR_FIXED: Signature[] = alike(1, "string", "binary", "fixed_size_binary");

export type Alphabet = "ascii" | "utf8";
export const ALPHABETS: readonly Alphabet[] = ["ascii", "utf8"];

export const word = (value: number): RowExpr => parameter(value, types.uint32);
export const flag = (value: boolean): RowExpr => parameter(value, types.bool);

/** A position or a size. No string is longer than this, so holding it to that changes nothing. */
export const bounded = (value: number): RowExpr =>
  parameter(Math.max(-(2 ** 40), Math.min(value, 2 ** 40)), types.int64);

/** A limit on how often something is done. Null or a negative number is none. */
export const atMost = (count: number | null): RowExpr =>
  parameter(count === null || count < 0 ? 2 ** 40 : Math.min(count, 2 ** 40));

/** The type of positions in strings of this type. */
export function offsetTypeOf(type: DataType): DataType {
  return type.id !== "fixed_size_binary" && widthOf(type) === 8 ? types.int64 : types.int32;
}

export function bytesParameter(bytes: Uint8Array): RowExpr {
  const data = table("uchar", () => DataBuffer.of(bytes));
  return apply({ name: "op_bytes_of", shader: "text/reshape_text" }, [data, word(bytes.length)], types.binary);
}

/** An option that is text, or for binaries any bytes. */
export function bytesOption(doc: string, byDefault?: string): OptionField<string | Uint8Array> {
  const read = (value: unknown): string | Uint8Array | undefined =>
    typeof value === "string" || value instanceof Uint8Array ? value : undefined;
  return { ...option.other(doc, "string | Uint8Array", read, byDefault), kind: "string" };
}

export function invalidUtf8(caller: string): () => string {
  return () => `${caller}: Invalid UTF8 sequence in input`;
}

export const isUtf8 = (value: RowExpr): boolean => isString(value.type);

const BLOCK = 128;

/**
 * Where each block of 128 characters starts, then the kinds, then the distinct blocks, which say where each character's
 * kind starts. One more block past the last character serves invalid bytes.
 */
export const unicodeTable: RowExpr = constantTable("int", () => {
  const [kinds, runs] = [KINDS, RUNS].map((numbers) => numbers.trim().split(/\s+/).map(Number));
  const blocks = 0x110000 / BLOCK + 1;
  const words = [...Array<number>(blocks), ...kinds];
  const starts = new Map<string | number, number>();
  // A block is known by its runs. Most lie within one run, so their characters need not be looked at.
  for (let block = 0, run = 0, left = runs[0]; block < blocks; block++) {
    const own: [count: number, kind: number][] = [];
    for (let filled = 0; filled < BLOCK; ) {
      const count = Math.min(BLOCK - filled, left);
      own.push([count, blocks + 3 * (runs[run + 1] ?? 0)]);
      filled += count;
      left -= count;
      if (left > 0) continue;
      run += 2;
      left = runs[run] ?? Number.POSITIVE_INFINITY;
    }
    const key = own.length === 1 ? own[0][1] : own.join();
    if (!starts.has(key)) {
      starts.set(key, words.length);
      for (const [count, kind] of own) for (let n = 0; n < count; n++) words.push(kind);
    }
    words[block] = starts.get(key) as number;
  }
  return Int32Array.from(words);
});
