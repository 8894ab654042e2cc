// Sums and means of decimals, which are exact.

import { widthOf } from "../../arrow/layout.js";
import { type DecimalType, typeName, types } from "../../arrow/type.js";
import type { Fold } from "../../primitives/reduce.js";
import { ctypeOf } from "../../primitives/rows/ctype.js";
import { apply, type RowExpr } from "../../primitives/rows/row-expr.js";
import type { Aggregation } from "../aggregation.js";
import { wordsFor } from "../numbers/cast/decimals.js";
import { type AggregateOptions, sumOf, withNullRules, withNullRulesOnly } from "./nulls.js";

const shader = "aggregates/decimal_totals";

/** Only the pieces that the precision can fill. The rest repeat the sign. */
function piecesOf(value: RowExpr, type: DecimalType): Fold[] {
  const count = Math.min(widthOf(type) / 4, Math.ceil((type.precision * Math.log2(10) + 1) / 32));
  return Array.from({ length: count }, (_, piece) => {
    const templates = [wordsFor(type), piece, piece === count - 1];
    return sumOf(apply({ name: "op_decimal_piece", shader, templates }, [value], types.int64));
  });
}

function totalOf(sums: readonly RowExpr[], type: DecimalType): RowExpr {
  const words = wordsFor(type) + 1;
  const step = (name: string, args: RowExpr[]): RowExpr =>
    apply({ name, shader, templates: [words], heavy: true }, args, types.null, `Wide<${words}>`);
  const top = step("op_top_pieces", sums.slice(-1));
  return sums.slice(0, -1).reduceRight((above, sum) => step("op_next_pieces", [above, sum]), top);
}

export function decimalSum(value: RowExpr, type: DecimalType, options: AggregateOptions): Aggregation {
  const wide = type.id === "decimal256";
  const result: DecimalType = { id: wide ? type.id : "decimal128", precision: wide ? 76 : 38, scale: type.scale };
  const faults = [(): string => `sum: the sum does not fit ${typeName(result)}`];
  const pieces = piecesOf(value, type);
  const total = withNullRulesOnly(value, options, result, pieces, (sums) =>
    totalOf(sums.slice(0, pieces.length), type),
  );
  return {
    ...total,
    finish: (...given) => apply({ name: "op_decimal_sum", shader, faults }, [total.finish(...given)], result),
  };
}

export function decimalMean(value: RowExpr, type: DecimalType, options: AggregateOptions): Aggregation {
  const op = { name: "op_decimal_mean", shader, templates: [ctypeOf(type)], nulls: "make" } as const;
  const pieces = piecesOf(value, type);
  return withNullRules(value, options, type, pieces, (sums, count) =>
    apply(op, [totalOf(sums.slice(0, pieces.length), type), count], type),
  );
}
