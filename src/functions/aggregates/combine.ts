// Aggregations made of others.

import { arrayData } from "../../arrow/data.js";
import { type StructType, structOf } from "../../arrow/type.js";
import { evaluate } from "../../primitives/evaluate.js";
import { column, type RowExpr } from "../../primitives/rows/row-expr.js";
import type { Aggregation } from "../aggregation.js";

/** `count` structs, none of them null, from expressions of their fields. */
export function structsOf(type: StructType, count: number, fields: readonly RowExpr[]): RowExpr {
  const children = fields.map((field) => evaluate(field, count));
  return column(arrayData(type, count, [], undefined, children));
}

/** A struct of several aggregations, which share their pass. */
export function structOfAll(members: Readonly<Record<string, Aggregation>>): Aggregation {
  const parts = Object.values(members);
  const type = structOf(Object.fromEntries(Object.entries(members).map(([name, part]) => [name, part.type])));
  return {
    type,
    folds: parts.flatMap(({ folds }) => folds),
    finish(totals, groups) {
      const left = [...totals];
      return structsOf(
        type,
        groups.count,
        parts.map(({ folds, finish }) => finish(left.splice(0, folds.length), groups)),
      );
    },
  };
}

/** The value in the row whose number an aggregation gives. */
export function valueInRow(value: RowExpr, row: Aggregation): Aggregation {
  return { ...row, type: value.type, finish: (totals, groups) => groups.valuesAt(value, row.finish(totals, groups)) };
}
