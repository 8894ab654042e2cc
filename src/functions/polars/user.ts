// A user's own function, which runs in JavaScript on the thread that reads the result.

import { type ArrayData, sliceArray } from "../../arrow/data.js";
import type { DataType } from "../../arrow/type.js";
import { toValues } from "../../arrow/values.js";
import { concatenate } from "../../primitives/columns/concatenate.js";
import { evaluate } from "../../primitives/evaluate.js";
import { column, materialised } from "../../primitives/rows/row-expr.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { windowFunction } from "../windows/declare.js";

/** The one part of a plan that is not plain data. A plan that holds one can be neither saved nor sent to a thread. */
export class UserFunction {
  readonly [Symbol.toStringTag] = "UserFunction";

  /** `run` gives a column of the declared type, with a row for each that it is given. */
  constructor(readonly run: (values: ArrayData) => ArrayData) {}

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return "<function>";
  }
}

const options = optionsClass("UserFunctionOptions", {
  function: option.other("What to run.", "Function", (own) => own as UserFunction),
  returnDtype: option.type("The result's type."),
});

const common = { args: ["values"], signatures: [["any"] as const], options };

function inParts(parts: readonly ArrayData[], own: UserFunction, type: DataType): ArrayData {
  const results = parts.filter(({ length }) => length > 0).map(own.run);
  return results.length === 1 ? results[0] : concatenate(type, results);
}

export const userFunctions: readonly Declaration[] = [
  rowFunction({
    ...common,
    name: "map_rows",
    doc: "The user's function of any batch of rows.",
    build: ([value], { function: own, returnDtype }) =>
      materialised(returnDtype, (rows) => inParts([evaluate(value, rows)], own, returnDtype)),
  }),
  windowFunction({
    ...common,
    name: "map_column",
    doc: "The user's function of the whole column, or of each group.",
    rowType: (_, { returnDtype }) => returnDtype,
    perGroup([value], { function: own, returnDtype }, { length, groups }) {
      const values = evaluate(value, length);
      const offsets = groups ? (toValues(groups.offsets) as number[]) : [0, length];
      const parts = offsets.slice(1).map((end, i) => sliceArray(values, offsets[i], end - offsets[i]));
      return column(inParts(parts, own, returnDtype));
    },
  }),
];
