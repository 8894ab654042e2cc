import type { ArrayData } from "../../arrow/data.js";
import {
  type DataType,
  type DecimalType,
  isDecimal,
  isFloating,
  isInteger,
  typeName,
  types,
} from "../../arrow/type.js";
import { toValues } from "../../arrow/values.js";
import { evaluate } from "../../primitives/evaluate.js";
import { Partition } from "../../primitives/hash/partition.js";
import { mapValues, visit } from "../../primitives/map.js";
import { reduceToHost } from "../../primitives/reduce.js";
import { nullsOf } from "../../primitives/rows/accessors.js";
import { converted, isValid, nullUnless, valueOr } from "../../primitives/rows/basic-ops.js";
import { raiseFaults } from "../../primitives/rows/faults.js";
import { apply, column, lookup, parameter, position, type RowExpr } from "../../primitives/rows/row-expr.js";
import { type RunningOp, running, runningFold } from "../../primitives/running.js";
import { checkedTotal, piecesOf, sumTypeOf, totalOf } from "../aggregates/decimals.js";
import { asFloat } from "../aggregates/moments.js";
import type { Declaration } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { alike } from "../type-class.js";
import { rowCall, valueAs, valueOption, windowFunction } from "./declare.js";
import { throughRanks } from "./through-ranks.js";

const options = optionsClass("CumulativeOptions", {
  start: valueOption("The value to start from."),
  skipNulls: option.bool("Whether to carry on past a null. If not, all rows from the first null on are null.", false),
});

/** Whether each row has a result. */
function hasResult(values: ArrayData, skipNulls: boolean, partition: Partition): RowExpr {
  const valid = isValid(column(values));
  if (skipNulls || !nullsOf(values)) return valid;
  if (partition.restarts) return converted(column(running("min", valid, types.uint32, partition)), types.bool);
  const { length } = partition;
  const nullRow = nullUnless(converted(position, types.uint64), rowCall("invert", [valid]));
  const [first] = reduceToHost([{ op: "min", value: nullRow }], { length });
  return isValid(new Partition(Math.min(Number(first), length)).within(position));
}

/** The results, null where the values or the option say so. */
function withNulls(results: ArrayData, values: ArrayData, skipNulls: boolean, partition: Partition): ArrayData {
  const validity = nullsOf(values);
  if (!validity) return results;
  if (skipNulls && values.offset === 0) return { ...results, validity };
  const valid = mapValues(hasResult(values, skipNulls, partition), { length: partition.length });
  return { ...results, validity: valid.buffers[0] };
}

function startOf(op: RunningOp, given: unknown, type: DataType): number | bigint | undefined {
  const start = given === null ? null : toValues(evaluate(valueAs(given, type), 1))[0];
  if (start !== null) return start as number | bigint;
  if (!isFloating(type) || op === "add" || op === "multiply") return undefined;
  return op === "min" ? Number.POSITIVE_INFINITY : Number.NEGATIVE_INFINITY;
}

function scanned(op: RunningOp, value: RowExpr, start: number | bigint | undefined, partition: Partition): ArrayData {
  if (start === undefined) return running(op, value, value.type, partition);
  const [fold, taken] = runningFold(op, value.type);
  const args = [converted(value, taken), partition.isFirst, parameter(start, taken)];
  const started = apply(
    { name: "op_after_start", shader: "aggregates/running", templates: [fold], nulls: "handle" },
    args,
    taken,
  );
  return running(op, started, value.type, partition);
}

/** The exact sum or an extreme of the decimals up to each row. It is null wherever `valid` is false. */
function ofDecimals(
  name: string,
  op: RunningOp,
  values: ArrayData,
  start: RowExpr | undefined,
  valid: RowExpr,
  partition: Partition,
): RowExpr {
  const type = values.type as DecimalType;
  if (op !== "add") {
    const extremes = throughRanks(values, (rank) => nullUnless(column(running(op, rank, rank.type, partition)), valid));
    const started = start && rowCall(`${op}_element_wise`, [extremes, start]);
    return started ? nullUnless(started, valid) : extremes;
  }
  const starts = start && piecesOf(start, type);
  const sums = piecesOf(column(values), type).map((piece, i) => {
    const sum = column(running(op, piece, types.int64, partition));
    return starts ? rowCall("add", [sum, valueOr(starts[i], 0)]) : sum;
  });
  return checkedTotal(
    name,
    totalOf(
      sums.map((sum) => nullUnless(sum, valid)),
      type,
    ),
    type,
  );
}

function cumulative(suffix: string, op: RunningOp, what: string, checked = false): Declaration {
  const name = `cumulative_${suffix}${checked ? "_checked" : ""}`;
  const extreme = op === "min" || op === "max";
  const note = extreme
    ? "NaNs are passed over."
    : checked
      ? "Integer overflow is an error."
      : "Integers wrap on overflow.";
  return windowFunction({
    name,
    doc: `The ${what} of the values up to each row. ${note}`,
    args: ["values"],
    signatures: op === "multiply" ? alike(1, "numeric") : alike(1, "numeric", "decimal"),
    options,
    rowType: ([type]) => (op === "add" && isDecimal(type) ? sumTypeOf(type) : type),
    perGroup([given], { start: givenStart, skipNulls }, partition) {
      const { type } = given;
      const { length } = partition;
      const values = evaluate(given, length);
      if (isDecimal(type)) {
        const first = givenStart === null ? undefined : valueAs(givenStart, type);
        return ofDecimals(name, op, values, first, hasResult(values, skipNulls, partition), partition);
      }
      const start = startOf(op, givenStart, type);
      const totals = scanned(op, column(values), start, partition);
      const result = column(withNulls(totals, values, skipNulls, partition));
      if (!checked || !isInteger(type)) return result;
      // Every total before the first overflow is right, so repeating each row's own step finds it.
      const before = valueOr(lookup(totals, partition.earlier(1)), start ?? Number(op === "multiply"));
      const describe = ([x, y]: readonly unknown[]): string =>
        `${name}: overflow: ${x} ${op === "add" ? "+" : "*"} ${y} does not fit ${typeName(type)}`;
      const step = { name: `op_${op}_checked`, shader: "numbers/checked", faults: [describe] };
      raiseFaults(visit(apply(step, [before, nullUnless(column(values), isValid(result))], type), { length }));
      return result;
    },
  });
}

const mean = windowFunction({
  name: "cumulative_mean",
  doc: "The mean of the values up to each row. The start is ignored.",
  args: ["values"],
  signatures: alike(1, "numeric", "decimal"),
  options,
  rowType: () => types.float64,
  perGroup([given], { skipNulls }, partition) {
    const values = evaluate(given, partition.length);
    const sums = running("add", asFloat(column(values)), types.float64, partition);
    const counts = running("add", isValid(column(values)), types.uint32, partition);
    const args = [column(withNulls(sums, values, skipNulls, partition)), column(counts)];
    return apply({ name: "op_divide_total", shader: "aggregates/exact" }, args, types.float64);
  },
});

export const cumulatives: Declaration[] = [
  ...[false, true].flatMap((checked) => [
    cumulative("sum", "add", "sum", checked),
    cumulative("prod", "multiply", "product", checked),
  ]),
  cumulative("min", "min", "least"),
  cumulative("max", "max", "greatest"),
  mean,
];
