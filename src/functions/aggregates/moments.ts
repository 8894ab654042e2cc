// Variance and its relatives. One pass finds each group's mean, and a second sums powers of the deviations from it,
// which keeps them accurate on data far from zero. Narrow integers need only one pass, since their sums are exact.

import { widthOf } from "../../arrow/layout.js";
import { isDecimal, isInteger, types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { evaluate } from "../../primitives/evaluate.js";
import { divideTotal, remainderOf } from "../../primitives/hash/accumulate.js";
import { converted, isValid, nullUnless } from "../../primitives/rows/basic-ops.js";
import { apply, parameter, type RowExpr, table, word } from "../../primitives/rows/row-expr.js";
import { permuted } from "../../primitives/scatter.js";
import type { Aggregation, Groups, Split } from "../aggregation.js";
import { aggregateFunctions, type Declaration } from "../declaration.js";
import { promoted } from "../numbers/promote.js";
import { option, optionsClass } from "../options.js";
import { alike } from "../type-class.js";
import { type AggregateOptions, aggregateOptions, sumOf, withNullRules } from "./nulls.js";
import { splitVariance } from "./split.js";
import { halvesOf } from "./sums.js";

const float = (name: string, ...args: RowExpr[]): RowExpr =>
  apply({ name, shader: "aggregates/moments" }, args, types.float64);
export const asFloat = (value: RowExpr): RowExpr =>
  isDecimal(value.type) ? promoted(value, types.float64, "variance") : converted(value, types.float64);

function deviationsOf(value: RowExpr, sum: RowExpr, count: RowExpr, groups: Groups): RowExpr {
  const mean = divideTotal(sum, count);
  if (!groups.grouping) return float("op_deviation", value, groups.perRow(mean));
  // A plain table has no nulls or bounds to check, so the loops that read it vectorise.
  const slots = groups.grouping.perfectHash?.();
  const means = slots
    ? permuted(mean, evaluate(slots.ofGroup, groups.count), DataBuffer.filled(slots.count * 8, 0))
    : evaluate(mean, groups.count);
  const { ids, count: entries } = slots ?? groups;
  const args = [table("f64", () => means.buffers[0]), ids, word(entries - 1)];
  return float("op_deviation", value, float("op_group_centre", ...args));
}

const fitsInt32 = ({ type }: RowExpr): boolean => isInteger(type) && widthOf(type) <= 4 && type.id !== "uint32";
const ZERO = parameter(0, types.float64);

/** `finish` gets the count, and for each pair of positions among the values, the sum of their deviations' products. */
function ofIntegers(
  given: readonly RowExpr[],
  pairs: readonly (readonly [number, number])[],
  rules: AggregateOptions,
  finish: (count: RowExpr, products: RowExpr[]) => RowExpr,
): Aggregation {
  const values = given.map((value) => converted(value, types.int64));
  const halves = pairs.flatMap(([x, y]) =>
    halvesOf(apply({ name: "op_multiply", shader: "numbers/arithmetic" }, [values[x], values[y]], types.int64)),
  );
  return withNullRules(given[0], rules, types.float64, [...values, ...halves].map(sumOf), (totals, count) => {
    const op = { name: "op_integer_central_product", shader: "aggregates/moments", heavy: true };
    const products = pairs.map(([x, y], n) => {
      const [upper, lower] = totals.slice(values.length + 2 * n);
      return apply(op, [count, totals[x], totals[y], upper, lower], types.float64);
    });
    return finish(count, products);
  });
}

/** `op_<name>` of the count, the sums of the first `powers` powers of the deviations, and `setting`. */
function moment(name: string, given: RowExpr, powers: number, rules: AggregateOptions, setting: RowExpr): Aggregation {
  if (powers === 2 && fitsInt32(given)) {
    return ofIntegers([given], [[0, 0]], rules, (count, [squares]) =>
      float(`op_${name}`, count, ZERO, squares, setting),
    );
  }
  const value = asFloat(given);
  return withNullRules(given, rules, types.float64, [sumOf(value)], ([sum], count, groups) => {
    const terms = [deviationsOf(value, sum, count, groups)];
    while (terms.length < powers) terms.push(float("op_times", terms[terms.length - 1], terms[0]));
    // A remainder's last bits can depend on the device. They vanish beside the squares, but not beside odd powers.
    const known = powers === 2 ? remainderOf(sum, count) : undefined;
    const sums = known ? [known, ...groups.fold([sumOf(terms[1])])] : groups.fold(terms.map(sumOf));
    return float(`op_${name}`, count, ...sums, setting);
  });
}

const { skipNulls } = aggregateOptions.fields;
const minCount = { ...aggregateOptions.fields.minCount, default: 0 };
const common = { args: ["array"], signatures: alike(1, "numeric", "decimal"), anyOrder: true };

const varianceOptions = optionsClass("VarianceOptions", {
  ddof: option.integer("What to take from the count in the divisor: 0 for a population, 1 for a sample.", 0),
  skipNulls,
  minCount,
});

function spread(name: string, doc: string): Declaration[] {
  return aggregateFunctions({
    ...common,
    name,
    doc,
    options: varianceOptions,
    plan([value], { ddof, skipNulls, minCount }) {
      const rules = { skipNulls, minCount: Math.max(minCount, ddof + 1) };
      const split = (): Split => {
        const population = moment("variance", value, 2, { skipNulls: true, minCount: 1 }, parameter(0, types.int64));
        return splitVariance(asFloat(value), population, { ...rules, ddof }, name === "stddev");
      };
      return { ...moment(name, value, 2, rules, parameter(ddof, types.int64)), split };
    },
  });
}

const skewOptions = optionsClass("SkewOptions", {
  skipNulls,
  biased: option.bool("Whether to give the population's value, not the estimate from a sample.", true),
  minCount,
});

function shape(name: string, doc: string, powers: number): Declaration[] {
  return aggregateFunctions({
    ...common,
    name,
    doc,
    options: skewOptions,
    plan([value], { biased, skipNulls, minCount }) {
      const rules = { skipNulls, minCount: Math.max(minCount, biased ? 1 : powers) };
      return moment(name, value, powers, rules, parameter(biased, types.bool));
    },
  });
}

const correlation = aggregateFunctions({
  name: "correlation",
  doc: "Pearson's correlation of the rows where both values are valid. It is NaN if either is constant.",
  args: ["x", "y"],
  signatures: alike(2, "numeric").concat([
    ["decimal", "decimal"],
    ["decimal", "numeric"],
    ["numeric", "decimal"],
  ]),
  anyOrder: true,
  options: aggregateOptions,
  plan(args, options) {
    const exact = args.every(fitsInt32);
    const pair = args.map((arg, n) => nullUnless(exact ? arg : asFloat(arg), isValid(args[1 - n])));
    if (exact) {
      const pairs = [
        [0, 0],
        [1, 1],
        [0, 1],
      ] as const;
      return ofIntegers(pair, pairs, options, (count, products) =>
        float("op_correlation", count, ZERO, ZERO, ...products),
      );
    }
    return withNullRules(pair[0], options, types.float64, pair.map(sumOf), (sums, count, groups) => {
      const [x, y] = pair.map((value, n) => deviationsOf(value, sums[n], count, groups));
      const terms = [x, y, float("op_times", x, x), float("op_times", y, y), float("op_times", x, y)];
      return float("op_correlation", count, ...groups.fold(terms.map(sumOf)));
    });
  },
});

export const moments: Declaration[] = [
  ...spread("variance", "The variance of the values."),
  ...spread("stddev", "The standard deviation of the values."),
  ...shape("skew", "The skewness of the values.", 3),
  ...shape("kurtosis", "The excess kurtosis of the values.", 4),
  ...correlation,
];
