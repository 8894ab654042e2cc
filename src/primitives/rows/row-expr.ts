// Row expressions: what to compute for each row. Building one runs nothing. A primitive turns the whole tree into one
// function in its kernel, which is how operations fuse.

import { type ArrayData, type ChunkedData, retyped, type ScalarData, scalarOf } from "../../arrow/data.js";
import { type DataType, types } from "../../arrow/type.js";
import type { Argument } from "../../device/arguments.js";
import type { ErrorKind } from "../../errors.js";
import type { Reader } from "./accessors.js";

/** A row function of shaders/rows/. It must be safe for any values, since it may see what lies under a null. */
export interface RowOp {
  readonly name: string;
  /** The path of its file within shaders/rows/, without the extension. */
  readonly shader: string;
  /** Template arguments. Each combination is compiled apart, so no user's value belongs here. */
  readonly templates?: readonly (string | number | boolean)[];
  /**
   * By default it takes and returns plain values, and the result is null where an argument is.
   * - `make`: it returns a `Maybe`, to add nulls of its own.
   * - `handle`: it takes and returns `Maybe`s, and the result is null only where some argument is.
   * - `absorb`: it takes `Maybe`s, and the result is never null.
   * Parameters and tables are always plain.
   */
  readonly nulls?: "make" | "handle" | "absorb";
  /**
   * With these it takes a last argument `thread uint& fault`, and sets it to n to raise the nth message, which is made
   * from the row's argument values. Faults under a null or in a dropped row are ignored.
   */
  readonly faults?: readonly ((values: readonly unknown[]) => string)[];
  readonly faultKind?: ErrorKind;
  /** It is long or has loops: GPU forms do not unroll it. */
  readonly heavy?: boolean;
  /** Called only where its arguments are valid and the row is kept. The branch stops vectorising. Implies `heavy`. */
  readonly guarded?: boolean;
  /** It takes a `thread Detour&` before any `fault`, for a slow path that few rows need; see rows/core/values.metal. */
  readonly detours?: boolean;
  /** It gives back its first argument, as far as a prefetch by that index need know. */
  readonly passesIndex?: boolean;
  /** Its last argument is a sink, taken by reference; see `writtenBytes`. */
  readonly writes?: boolean;
}

interface Node {
  readonly type: DataType;
  /** The shader type of a value that is not an Arrow value, such as a struct that two row functions share. */
  readonly ctype?: string;
}

/** The chunked column that a node reads. The node has `data` as well if there is only one chunk. */
interface Chunked {
  readonly data: ChunkedData;
  concatenate(): ArrayData;
}

export type RowExpr = Node &
  (
    | { readonly kind: "column"; readonly data?: ArrayData; readonly chunked?: Chunked; readonly reader?: Reader }
    | { readonly kind: "scalar"; readonly data: ArrayData }
    | { readonly kind: "parameter"; readonly value: number | bigint }
    | { readonly kind: "table"; readonly load: () => Argument }
    | { readonly kind: "position" }
    | { readonly kind: "lookup"; readonly data: ArrayData; readonly args: readonly [index: RowExpr] }
    | { readonly kind: "decode"; readonly args: readonly [encoded: RowExpr] }
    | { readonly kind: "apply"; readonly op: RowOp; readonly args: readonly RowExpr[]; readonly faultBase?: number }
    | { readonly kind: "deferred"; readonly args: readonly RowExpr[]; readonly make: (rows: number) => RowExpr }
    | { readonly kind: "materialised"; readonly run: (rows: number) => ArrayData | ScalarData }
  );

export type Applied = Extract<RowExpr, { kind: "apply" }>;

/** Row i of the array. For a chunked column, see `sourceOf`. */
export function column(data: ArrayData): RowExpr {
  return { kind: "column", type: data.type, data };
}

/** A column known only by type, for checking an expression before there is data. */
export function placeholder(type: DataType): RowExpr {
  return { kind: "column", type };
}

/** The one row of `data`, which may be null, in every row. */
export function scalar(data: ArrayData): RowExpr {
  return { kind: "scalar", type: data.type, data };
}

/** A number that is never null, such as an option, of an integer, bool or float64 type. It is not in the source. */
export function parameter(value: number | bigint | boolean, type: DataType = types.uint64): RowExpr {
  return { kind: "parameter", type, value: typeof value === "boolean" ? Number(value) : value };
}

/** A uint32 parameter. */
export const word = (value: number): RowExpr => parameter(value, types.uint32);

/** A pointer to a buffer of `element`s. `load` is called only when a kernel runs. */
export function table(element: string, load: () => Argument, writable = false): RowExpr {
  return { kind: "table", type: types.null, ctype: `device ${writable ? "" : "const "}${element}*`, load };
}

/** The row's number, as uint32. */
export const position: RowExpr = { kind: "position", type: types.uint32 };

/** Row `index` of the data: null where the index is. The index must be in range, or be checked by a fault. */
export function lookup(data: ArrayData, index: RowExpr): RowExpr {
  return { kind: "lookup", type: data.type, data, args: [index] };
}

/** The values of a dictionary or run-end encoded expression, read through its codes. Others are returned as they are. */
export function decoded(expr: RowExpr): RowExpr {
  const { type } = expr;
  if (type.id !== "dictionary" && type.id !== "run_end_encoded") return expr;
  return decoded({ kind: "decode", type: type.id === "dictionary" ? type.value : type.values.type, args: [expr] });
}

export function apply(op: RowOp, args: readonly RowExpr[], type: DataType, ctype?: string): RowExpr {
  return { kind: "apply", type, ctype, op, args, faultBase: undefined };
}

/** The same call on other operands. Spreading the node would give V8 another shape to learn for each caller. */
export function withOperands({ type, ctype, op }: Applied, args: readonly RowExpr[], faultBase?: number): RowExpr {
  return { kind: "apply", type, ctype, op, args, faultBase };
}

/**
 * A result that cannot be fused, because it needs kernels of its own or other rows. `run` is called at most once, before
 * the kernel that reads it. Tables apply their filters first, so it sees only the rows that are kept.
 */
export function materialised(type: DataType, run: (rows: number) => ArrayData | ScalarData): RowExpr {
  let result: ArrayData | ScalarData | undefined;
  return { kind: "materialised", type, run: (rows) => (result ??= run(rows)) };
}

/**
 * An expression over `args` that fuses and cannot fail, but that can be written only after some preparation, such as
 * indexing a set. `make` is called at most once, before the kernel that reads it.
 */
export function deferred(type: DataType, args: readonly RowExpr[], make: (rows: number) => RowExpr): RowExpr {
  let result: RowExpr | undefined;
  return { kind: "deferred", type, args, make: (rows) => (result ??= make(rows)) };
}

/** The same bits as another type with the same shader type and layout. */
export function retype(expr: RowExpr, type: DataType): RowExpr {
  if (expr.type === type) return expr;
  switch (expr.kind) {
    case "column":
      if (expr.chunked && !expr.data) break;
      return expr.data ? column(retyped(expr.data, type)) : placeholder(type);
    case "scalar":
    case "lookup":
      return { ...expr, type, data: retyped(expr.data, type) };
    case "materialised":
      return materialised(type, (rows) => {
        const result = expr.run(rows);
        return "scalar" in result ? scalarOf(retyped(result.scalar, type)) : retyped(result, type);
      });
  }
  return apply({ name: "op_identity", shader: "core/basic" }, [expr], type);
}

/** Whether `test` holds for the expression or for any part of it. */
export function contains(expr: RowExpr, test: (node: RowExpr) => boolean, seen = new Set<RowExpr>()): boolean {
  if (seen.has(expr)) return false;
  seen.add(expr);
  return test(expr) || ("args" in expr && expr.args.some((arg) => contains(arg, test, seen)));
}

export const canFail = (node: RowExpr): boolean => node.kind === "apply" && node.op.faults !== undefined;

export function isMaterialised(expr: RowExpr): boolean {
  return contains(expr, (node) => node.kind === "materialised");
}

/** Makes a function that gives the same number to expressions which are seen to compute the same. */
export function exprNumbering(): (expr: RowExpr) => number {
  const numbers = new Map<RowExpr | string, number>();
  const numberOf = (expr: RowExpr): number => {
    const known = numbers.get(expr);
    if (known !== undefined) return known;
    let key: RowExpr | string = expr;
    if (expr.kind === "parameter") key = `${expr.type.id} ${Object.is(expr.value, -0) ? "-0" : expr.value}`;
    else if (expr.kind === "apply") key = `${expr.op.name}<${expr.op.templates}>(${expr.args.map(numberOf)})`;
    const number = numbers.get(key) ?? numbers.size;
    numbers.set(key, number).set(expr, number);
    return number;
  };
  return numberOf;
}
