// Sums and means of decimals, which are exact.

import { widthOf } from "../../arrow/layout.js";
import { type DecimalType, typeName, types } from "../../arrow/type.js";
import { ctypeOf } from "../../primitives/rows/ctype.js";
import { apply, type RowExpr } from "../../primitives/rows/row-expr.js";
import type { Aggregation } from "../aggregation.js";
import { wordsFor } from "../numbers/cast/decimals.js";
import { type AggregateOptions, sumOf, withNullRules, withNullRulesOnly } from "./nulls.js";

const shader = "aggregates/decimal_totals";

/** Only the pieces that the precision can fill. The rest repeat the sign. */
export function piecesOf(value: RowExpr, type: DecimalType): RowExpr[] {
  const count = Math.min(widthOf(type) / 4, Math.ceil((type.precision * Math.log2(10) + 1) / 32));
  return Array.from({ length: count }, (_, piece) => {
    const templates = [wordsFor(type), piece, piece === count - 1];
    return apply({ name: "op_decimal_piece", shader, templates }, [value], types.int64);
  });
}

/** Puts the sums of the pieces together. */
export function totalOf(sums: readonly RowExpr[], type: DecimalType): RowExpr {
  const words = wordsFor(type) + 1;
  const step = (name: string, args: RowExpr[]): RowExpr =>
    apply({ name, shader, templates: [words], heavy: true }, args, types.null, `Wide<${words}>`);
  const top = step("op_top_pieces", sums.slice(-1));
  return sums.slice(0, -1).reduceRight((above, sum) => step("op_next_pieces", [above, sum]), top);
}

export function sumTypeOf({ id, scale }: DecimalType): DecimalType {
  return id === "decimal256" ? { id, precision: 76, scale } : { id: "decimal128", precision: 38, scale };
}

/** A `totalOf` values of this type as a decimal. One with too many digits is an error. */
export function checkedTotal(caller: string, total: RowExpr, type: DecimalType): RowExpr {
  const faults = [(): string => `${caller}: the sum does not fit ${typeName(sumTypeOf(type))}`];
  return apply({ name: "op_decimal_sum", shader, faults }, [total], sumTypeOf(type));
}

export function decimalSum(value: RowExpr, type: DecimalType, options: AggregateOptions): Aggregation {
  const pieces = piecesOf(value, type).map(sumOf);
  const total = withNullRulesOnly(value, options, sumTypeOf(type), pieces, (sums) =>
    totalOf(sums.slice(0, pieces.length), type),
  );
  return { ...total, finish: (...given) => checkedTotal("sum", total.finish(...given), type) };
}

export function decimalMean(value: RowExpr, type: DecimalType, options: AggregateOptions): Aggregation {
  const op = { name: "op_decimal_mean", shader, templates: [ctypeOf(type)], nulls: "make" } as const;
  const pieces = piecesOf(value, type).map(sumOf);
  return withNullRules(value, options, type, pieces, (sums, count) =>
    apply(op, [totalOf(sums.slice(0, pieces.length), type), count], type),
  );
}
