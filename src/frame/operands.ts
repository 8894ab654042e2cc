// What users may give where an expression is wanted.

import { fromValues } from "../arrow/build.js";
import { oneChunk, type ScalarData } from "../arrow/data.js";
import { showValue } from "../arrow/infer.js";
import { buffersIn } from "../device/buffer.js";
import { BroadheadError } from "../errors.js";
import type { Term } from "../plan/term.js";

/** The method by which expressions, Columns and typed values give their term. */
export const TERM: unique symbol = Symbol("term");
/** The method by which expressions and Columns give the name of the column that they make, if they have one. */
export const OUTPUT_NAME: unique symbol = Symbol("output name");

interface Output {
  [TERM](): Term;
  [OUTPUT_NAME](): string | undefined;
}

/** Whether it is an expression or a Column. */
export const isOutput = (value: unknown): value is Output =>
  typeof value === "object" && value !== null && OUTPUT_NAME in value;

/** Bytes are a binary value; every other array is a column. */
export function isColumnLike(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof Uint8Array));
}

/** An expression has no `dispose`, so what it refers to is left to the collector. */
export function kept<T>(value: T): T {
  for (const buffer of buffersIn(value)) buffer.retain();
  return value;
}

/** A value that brings its own Arrow type, as Python's scalars do. */
export class TypedValue {
  readonly [Symbol.toStringTag] = "TypedValue";

  constructor(readonly data: ScalarData) {}

  [TERM](): Term {
    return { kind: "data", data: kept(this.data) };
  }
}

export function operatorError(): BroadheadError {
  const remedy = 'Use methods, as in col("a").gt(1) or col("a").mul(2).';
  return new BroadheadError("type", `Operators do not work on expressions or columns. ${remedy}`);
}

export function toTerm(value: unknown): Term {
  if (isOutput(value) || value instanceof TypedValue) return value[TERM]();
  if (isColumnLike(value)) return { kind: "data", data: kept(oneChunk(fromValues(value))) };
  const tag = Object(value)[Symbol.toStringTag];
  if (tag === "Promise")
    throw new BroadheadError("type", `Expected an expression or a value, not ${showValue(value)}.`);
  if (tag !== "Table" && tag !== "Stream" && typeof value !== "function" && value !== undefined)
    return { kind: "literal", value };
  const what =
    value === undefined ? "undefined" : typeof value === "function" ? "a function" : `a ${tag.toLowerCase()}`;
  throw new BroadheadError(
    "type",
    `Expected an expression such as col("a").greater(1), a column or a value, not ${what}.`,
  );
}
