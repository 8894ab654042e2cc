import { types } from "../../arrow/type.js";
import { apply, parameter } from "../../primitives/rows/row-expr.js";
import { aggregateFunctions, type Declaration } from "../declaration.js";
import { aggregateOptions, countOf, ifEnough, sumOf } from "./nulls.js";
import { splitByTotals } from "./split.js";

const shader = "aggregates/aggregates";

/** One value equal to `decisive` settles the result, and then nulls do not matter. */
function quantifier(name: string, decisive: boolean, doc: string): Declaration[] {
  return aggregateFunctions({
    name,
    doc: `${doc} With skipNulls false, it is null if a null could change it.`,
    args: ["array"],
    signatures: [["bool"]],
    options: aggregateOptions,
    anyOrder: true,
    plan([value], { skipNulls, minCount }) {
      const wanted = parameter(decisive, types.bool);
      const deciding = sumOf(apply({ name: "op_count_equal", shader }, [value, wanted], types.uint64));
      return splitByTotals({
        type: types.bool,
        folds: [
          deciding,
          countOf(minCount > 1 ? "valid" : "any", value),
          ...(skipNulls ? [] : [countOf("null", value)]),
        ],
        finish([found, count, nulls = parameter(0)]) {
          const result = apply({ name: "op_decided", shader, nulls: "make" }, [found, nulls, wanted], types.bool);
          return ifEnough(result, count, minCount);
        },
      });
    },
  });
}

export const truth: Declaration[] = [
  ...quantifier("any", true, "Whether some value is true."),
  ...quantifier("all", false, "Whether every value is true."),
];
