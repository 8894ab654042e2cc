// Products. A float's or a decimal's depends on the order of its factors, so each group's are first put in row order.

import type { ArrayData } from "../../arrow/data.js";
import { type DecimalType, isDecimal, typeName, types } from "../../arrow/type.js";
import { evaluate } from "../../primitives/evaluate.js";
import { converted, isValid, nullUnless, valueOr } from "../../primitives/rows/basic-ops.js";
import { ctypeOf } from "../../primitives/rows/ctype.js";
import { atRows } from "../../primitives/rows/lower.js";
import {
  apply,
  column,
  lookup,
  parameter,
  position,
  type RowExpr,
  table,
  word,
} from "../../primitives/rows/row-expr.js";
import { running } from "../../primitives/running.js";
import { type SortedGroups, sortByGroup } from "../../primitives/sort/sort.js";
import type { Aggregation, Groups } from "../aggregation.js";
import { aggregateFunctions, type Declaration } from "../declaration.js";
import { wordsFor } from "../numbers/cast/decimals.js";
import { alike } from "../type-class.js";
import { type AggregateOptions, aggregateOptions, withNullRulesOnly } from "./nulls.js";
import { splitByRepeating } from "./split.js";
import { widest } from "./sums.js";

const shader = "aggregates/aggregates";

/** The valid values, group after group, and where each group's start and end. */
function runsOf(value: RowExpr, { rows, ids, count }: Groups): SortedGroups & { values: ArrayData; ends: RowExpr } {
  const sorted = sortByGroup(ids, count, { ...rows, predicates: [...(rows.predicates ?? []), isValid(value)] });
  const values = evaluate(atRows(value, rows.length, column(sorted.rows)), sorted.rows.length);
  return { ...sorted, values, ends: column({ ...sorted.offsets, offset: 1, length: count }) };
}

function productsOf(value: RowExpr, groups: Groups): RowExpr {
  if (!groups.grouping) return groups.fold([{ op: "multiply", value }])[0];
  const { values, ids, offsets, ends } = runsOf(value, groups);
  const restarts = apply(
    { name: "op_same_key", shader: "keys/keys" },
    [lookup(offsets, column(ids)), position],
    types.bool,
  );
  const sweep = { length: values.length, restarts: valueOr(restarts, true) };
  const last = apply({ name: "op_last_of_run", shader, nulls: "make" }, [column(offsets), ends], types.uint32);
  return valueOr(lookup(running("multiply", column(values), value.type, sweep), last), 1);
}

/** Each step rounds, so a group's factors are taken one by one. */
function decimalProduct(value: RowExpr, type: DecimalType, options: AggregateOptions): Aggregation {
  const faults = [(): string => `product: the product does not fit ${typeName(type)}. Cast to more digits first.`];
  const op = {
    name: "op_decimal_product",
    shader: "aggregates/decimal_totals",
    templates: [wordsFor(type)],
    faults,
    guarded: true,
  };
  const rules = withNullRulesOnly(value, options, types.bool, [], () => parameter(true, types.bool));
  return {
    ...rules,
    type,
    finish(totals, groups) {
      const { values, offsets, ends } = runsOf(value, groups);
      const starts = nullUnless(column(offsets), rules.finish(totals, groups));
      const digits = [parameter(type.scale, types.int32), word(type.precision)];
      return apply(op, [table(ctypeOf(type), () => values.buffers[0]), starts, ends, ...digits], type);
    },
  };
}

export const products: Declaration[] = aggregateFunctions({
  name: "product",
  doc: "The product of the values. Integers are multiplied in 64 bits, and wrap on overflow.",
  args: ["array"],
  signatures: alike(1, "numeric", "bool", "decimal", "null"),
  options: aggregateOptions,
  plan([value], options) {
    if (isDecimal(value.type)) return decimalProduct(value, value.type, options);
    const type = widest(value.type);
    const product = (values: RowExpr): Aggregation =>
      withNullRulesOnly(values, options, type, [], (_, groups) => productsOf(converted(values, type), groups));
    return splitByRepeating(value, options, product, type.id === "float64");
  },
});
