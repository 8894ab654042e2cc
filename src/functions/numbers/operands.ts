// Small pieces that the declarations of this family are put together from.

import { fromValues } from "../../arrow/build.js";
import { type ArrayData, scalarOf } from "../../arrow/data.js";
import { widthOf } from "../../arrow/layout.js";
import { type DataType, isSigned, types } from "../../arrow/type.js";
import { DataBuffer, lasting } from "../../device/buffer.js";
import { evaluate } from "../../primitives/evaluate.js";
import { carrierOf } from "../../primitives/rows/ctype.js";
import { apply, materialised, parameter, type RowExpr, scalar, table } from "../../primitives/rows/row-expr.js";
import { type Declaration, type RowFunction, rowFunction } from "../declaration.js";
import { alike } from "../type-class.js";

/** Words a fault from the row's argument values. */
export type Describe = (values: readonly unknown[]) => string;

export function nullOf(type: DataType): RowExpr {
  return scalar(fromValues([null], type));
}

/** Declares a function that, as in pyarrow, also takes arguments that are all of type null, and gives that type. */
export function numberFunction<O>(declared: Omit<RowFunction<O>, "kind">): Declaration {
  return rowFunction<O>({
    ...declared,
    signatures: [...declared.signatures, ...alike(declared.args.length, "null")],
    build: (args, ...more) => (args[0].type.id === "null" ? nullOf(types.null) : declared.build(args, ...more)),
  });
}

export function rangeOf(integer: DataType): [lowest: bigint, highest: bigint] {
  const count = 1n << BigInt(widthOf(integer) * 8);
  return isSigned(integer) ? [-count / 2n, count / 2n - 1n] : [0n, count - 1n];
}

/** The low `count` 64-bit words of an integer, lowest first. */
export function wordsOf(value: bigint, count: number): bigint[] {
  return Array.from({ length: count }, (_, word) => BigInt.asUintN(64, value >> BigInt(64 * word)));
}

/** An integer as a `Wide<words>`. */
export function wideParameter(value: bigint, words: number): RowExpr {
  const parts = wordsOf(value, words).map((word) => parameter(word));
  return apply({ name: "op_wide_of", shader: "numbers/decimal" }, parts, carrierOf(words * 8), `Wide<${words}>`);
}

/** A table that is computed when a kernel first needs it, and then kept. */
export function constantTable(element: string, compute: () => ArrayBufferView): RowExpr {
  let buffer: DataBuffer | undefined;
  return table(element, () => (buffer ??= lasting(() => DataBuffer.of(compute()))));
}

/** A result of `type` that `change` makes from the expression's whole column, or from its one value. */
export function materialisedFrom(value: RowExpr, type: DataType, change: (data: ArrayData) => ArrayData): RowExpr {
  return materialised(type, (rows) => {
    const source =
      value.kind === "materialised" ? value.run(rows) : value.kind === "scalar" ? scalarOf(value.data) : undefined;
    return source && "scalar" in source ? scalarOf(change(source.scalar)) : change(evaluate(value, rows));
  });
}
