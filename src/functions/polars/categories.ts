// An ordered dictionary, such as Polars' Enum, in the order of its dictionary and not of its values.

import { oneChunk } from "../../arrow/data.js";
import { showValue } from "../../arrow/infer.js";
import { types } from "../../arrow/type.js";
import { evaluate } from "../../primitives/evaluate.js";
import { converted, isValid, nullUnless } from "../../primitives/rows/basic-ops.js";
import { apply, column, decoded, materialised, position, type RowExpr } from "../../primitives/rows/row-expr.js";
import { valueInRow } from "../aggregates/combine.js";
import { aggregateOptions, atLeastOne, withNullRulesOnly } from "../aggregates/nulls.js";
import { aggregateFunctions, type Declaration, rowFunction } from "../declaration.js";
import { lookUp } from "../sets/lookup.js";
import { rowCall, windowFunction } from "../windows/declare.js";

const shader = "core/recode";

/** Each row's place in the dictionary. Chunks may differ in their dictionaries, so it takes the whole column. */
function placesOf(value: RowExpr): RowExpr {
  return materialised(types.int32, (rows) => {
    const stored = column(evaluate(value, rows));
    return evaluate(nullUnless(converted(stored, types.int32), isValid(decoded(stored))), rows);
  });
}

const place = windowFunction({
  name: "category_place",
  doc: "Each value's place among the categories.",
  args: ["values"],
  signatures: [["dictionary"]],
  rowType: () => types.int32,
  perGroup: ([value]) => placesOf(value),
});

const gap = rowFunction({
  name: "category_gap",
  doc: "How many places each value comes after the other, which must be one of its categories.",
  args: ["values", "other"],
  signatures: [["dictionary", "any"]],
  build([value, given]) {
    const other = decoded(given);
    return materialised(types.int32, (rows) => {
      const data = evaluate(value, rows);
      const own = column(evaluate(placesOf(column(data)), rows));
      const found = lookUp("index_in", other, oneChunk(data.dictionary as typeof data), true);
      const describe = ([stranger]: readonly unknown[]): string =>
        `${showValue(stranger)} is not one of the ordered categories, so it has no place among them. To compare by value, cast the column first`;
      const op = { name: "op_required_place", shader, nulls: "handle", faults: [describe] } as const;
      return evaluate(
        rowCall("subtract", [own, apply(op, [nullUnless(other, isValid(own)), found], types.int32)]),
        rows,
      );
    });
  },
});

function extreme(op: "min" | "max"): Declaration[] {
  const declared = { name: `category_${op}`, doc: "The first or the last category that occurs.", args: ["values"] };
  return aggregateFunctions(
    {
      ...declared,
      signatures: [["dictionary"]],
      options: aggregateOptions,
      anyOrder: true,
      plan([value], options) {
        const keyed = apply({ name: "op_category_and_row", shader }, [placesOf(value), position], types.uint64);
        const row = withNullRulesOnly(
          decoded(value),
          atLeastOne(options),
          types.uint32,
          [{ op, value: keyed }],
          ([best]) => converted(best, types.uint32),
        );
        return valueInRow(decoded(value), row);
      },
    },
    false,
  );
}

export const categories: readonly Declaration[] = [place, gap, ...extreme("min"), ...extreme("max")];
