// Aggregates that pick a row by its place.

import type { ScalarData } from "../../arrow/data.js";
import { isBytes, isFloating, sameType, typeName, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { sourceOf } from "../../primitives/columns/ready.js";
import { converted, nullUnless } from "../../primitives/rows/basic-ops.js";
import { apply, position, type RowExpr } from "../../primitives/rows/row-expr.js";
import type { Aggregation } from "../aggregation.js";
import { aggregateFunctions, type Declaration } from "../declaration.js";
import { literalScalar } from "../dispatch.js";
import { hasValue } from "../numbers/classify.js";
import { option, optionsClass } from "../options.js";
import { alike } from "../type-class.js";
import { structOfAll, valueInRow } from "./combine.js";
import { type AggregateOptions, aggregateOptions, atLeastOne, withNullRulesOnly } from "./nulls.js";
import { splitByRepeating } from "./split.js";

const rowNumber = converted(position, types.uint64);

function end(op: "min" | "max", value: RowExpr, options: AggregateOptions): Aggregation {
  const candidates = options.skipNulls ? nullUnless(rowNumber, hasValue(value)) : rowNumber;
  const rules = { ...atLeastOne(options), skipNulls: true };
  return valueInRow(
    value,
    withNullRulesOnly(value, rules, types.uint64, [{ op, value: candidates }], ([row]) => row),
  );
}

const common = { args: ["array"], signatures: [["any"] as const], options: aggregateOptions };

const isScalarData = (value: unknown): value is ScalarData =>
  typeof value === "object" && value !== null && "scalar" in value;

const [index] = aggregateFunctions(
  {
    name: "index",
    doc: "The number of the first row that equals the value, or -1. Neither null nor NaN equals anything.",
    args: ["array"],
    signatures: alike(1, "numeric", "bool", "decimal", "temporal", "string", "binary", "fixed_size_binary", "null"),
    options: optionsClass("IndexOptions", { value: option.other("What to find.", "unknown", (value) => value) }),
    plan([values], { value }) {
      const wanted = isScalarData(value) ? value : literalScalar(value, [values.type]);
      if (!sameType(wanted.type, values.type) && !(isBytes(wanted.type) && isBytes(values.type))) {
        throw new BroadheadError(
          "type",
          `index: the value has type ${typeName(wanted.type)}, but the column has type ${typeName(values.type)}.`,
        );
      }
      const op = { name: isFloating(values.type) ? "op_same_float" : "op_same_key", shader: "keys/keys" };
      const matches = nullUnless(rowNumber, apply(op, [values, sourceOf(wanted)], types.bool));
      return {
        type: types.int64,
        folds: [{ op: "min", value: matches }],
        needsKeptRows: true,
        finish([first], groups) {
          if (groups.grouping) throw new BroadheadError("unsupported", "index works on a whole column, not on groups.");
          // The minimum of no rows is all ones.
          return converted(first, types.int64);
        },
      };
    },
  },
  false,
);

const SKIPS_NULLS: AggregateOptions = { skipNulls: true, minCount: 1 };

const [, one] = aggregateFunctions({
  name: "one",
  doc: "One of the values. It is the first that is not null.",
  args: ["array"],
  signatures: [["any"]],
  plan: ([value]) => splitByRepeating(value, SKIPS_NULLS, (values) => end("min", values, SKIPS_NULLS)),
});

export const positions: Declaration[] = [
  ...(["first", "last"] as const).flatMap((name) =>
    aggregateFunctions({
      ...common,
      name,
      doc: `The ${name} value. With skipNulls false, it is that of the ${name} row, even if null.`,
      plan: ([value], options) =>
        splitByRepeating(value, options, (values) => end(name === "first" ? "min" : "max", values, options)),
    }),
  ),
  ...aggregateFunctions({
    ...common,
    name: "first_last",
    doc: "The first and the last value, as a struct.",
    plan: ([value], options) => structOfAll({ first: end("min", value, options), last: end("max", value, options) }),
  }),
  one,
  index,
];
