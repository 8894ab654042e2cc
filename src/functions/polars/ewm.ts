// The exponentially weighted mean, as linear recurrences.

import { fromValues } from "../../arrow/build.js";
import { arrayData } from "../../arrow/data.js";
import { types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { Shader } from "../../device/shader.js";
import { evaluate } from "../../primitives/evaluate.js";
import type { Partition } from "../../primitives/hash/partition.js";
import { mapValues } from "../../primitives/map.js";
import { converted, isValid, nullUnless, valueOr } from "../../primitives/rows/basic-ops.js";
import { column, lookup, type RowExpr, scalar } from "../../primitives/rows/row-expr.js";
import { running } from "../../primitives/running.js";
import { asFloat } from "../aggregates/moments.js";
import type { Declaration } from "../declaration.js";
import { type OptionsOf, option, optionsClass } from "../options.js";
import { alike } from "../type-class.js";
import { rowCall, windowFunction } from "../windows/declare.js";
import { isEnough } from "../windows/rolling.js";

/** As in shaders/common/recurrence.metal. */
const BLOCK_ROWS = 64;

function solved(factors: DataBuffer, terms: DataBuffer, rows: number): DataBuffer {
  const shader = new Shader("common/recurrence");
  const blocks = Math.ceil(rows / BLOCK_ROWS);
  let carries: DataBuffer | undefined;
  if (blocks > 1) {
    const composed = { block_factors: DataBuffer.allocate(blocks * 8), block_terms: DataBuffer.allocate(blocks * 8) };
    shader.run("compose_blocks", blocks, { factors, terms, ...composed, rows }, BLOCK_ROWS);
    carries = solved(composed.block_factors, composed.block_terms, blocks);
  }
  const results = DataBuffer.allocate(rows * 8);
  shader.run("solve_blocks", blocks, { factors, terms, carries, results, rows }, BLOCK_ROWS);
  return results;
}

const float = (value: number): RowExpr => scalar(fromValues([value], types.float64));
const choice = (condition: RowExpr, x: RowExpr, y: RowExpr): RowExpr => rowCall("if_else", [condition, x, y]);
/** The factor with which a recurrence forgets the rows before. */
const AFRESH = -1;

/** Each row's term, plus its factor times the result of the row before in its group. A null term counts as zero. */
function recurrence(factor: RowExpr, term: RowExpr, { length, isFirst }: Partition): RowExpr {
  const [factors, terms] = [choice(isFirst, float(AFRESH), factor), valueOr(term, 0)].map(
    (expr) => mapValues(expr, { length }).buffers[0],
  );
  return column(arrayData(types.float64, length, [solved(factors, terms, length)]));
}

const options = optionsClass("EwmOptions", {
  alpha: option.number("The weight of the newest value."),
  adjust: option.bool("Whether to divide by the sum of the weights, and not to update the last mean."),
  minSamples: option.count("Until this many values have come, the result is null."),
  ignoreNulls: option.bool("Whether the earlier values keep their weights across a null."),
});

function means(
  given: RowExpr,
  { alpha, adjust, ignoreNulls }: OptionsOf<typeof options>,
  partition: Partition,
): RowExpr {
  const values = evaluate(asFloat(given), partition.length);
  const [x, valid] = [column(values), isValid(column(values))];
  const [decay, acrossNull] = [float(1 - alpha), float(ignoreNulls ? 1 : 1 - alpha)];
  if (adjust) {
    const factor = choice(valid, decay, acrossNull);
    const [sum, weight] = [x, converted(valid, types.float64)].map((term) => recurrence(factor, term, partition));
    return nullUnless(rowCall("divide", [sum, weight]), valid);
  }
  // The weight of the last mean. It is zero until a value has come.
  const followsValue = isValid(lookup(values, partition.earlier(1)));
  const old = recurrence(choice(followsValue, float(AFRESH), acrossNull), nullUnless(decay, followsValue), partition);
  const share = (weight: RowExpr): RowExpr => rowCall("divide", [weight, rowCall("add", [old, float(alpha)])]);
  const term = rowCall("multiply", [share(float(alpha)), x]);
  return nullUnless(recurrence(choice(valid, share(old), float(1)), term, partition), valid);
}

export const ewmMean: Declaration = windowFunction({
  name: "ewm_mean",
  doc: "The mean of the values up to each row, with weights that fall exponentially with their age.",
  args: ["values"],
  signatures: alike(1, "numeric", "decimal", "bool"),
  options,
  rowType: ([type]) => (type.id === "float32" ? type : types.float64),
  perGroup([given], settings, partition) {
    const value = column(evaluate(given, partition.length));
    const mean = converted(means(value, settings, partition), given.type.id === "float32" ? given.type : types.float64);
    if (settings.minSamples <= 1) return mean;
    const seen = column(running("add", isValid(value), types.uint32, partition));
    return nullUnless(mean, isEnough(seen, settings.minSamples));
  },
});
