// Sorting numbers into labelled bins, between given breaks or between quantiles.

import { fromValues } from "../../arrow/build.js";
import type { ArrayData } from "../../arrow/data.js";
import { type DictionaryType, types } from "../../arrow/type.js";
import { toValues } from "../../arrow/values.js";
import { DataBuffer } from "../../device/buffer.js";
import { BroadheadError } from "../../errors.js";
import { evaluate } from "../../primitives/evaluate.js";
import { mapValues } from "../../primitives/map.js";
import { apply, column, materialised, parameter, type RowExpr, table, word } from "../../primitives/rows/row-expr.js";
import { asFloat } from "../aggregates/moments.js";
import { Groups } from "../aggregation.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { type OptionsOf, option, optionsClass } from "../options.js";
import { quantilesOf } from "../sorts/quantiles.js";
import { alike } from "../type-class.js";
import { windowFunction } from "../windows/declare.js";

const BINS: DictionaryType = { id: "dictionary", index: types.int32, value: types.string, ordered: true };

const binOptions = optionsClass("BinOptions", {
  breaks: option.other("The edges between the bins, ascending.", "number[]", (breaks) => breaks as readonly number[]),
  labels: option.optional(option.other("A name for each bin.", "string[]", (labels) => labels as readonly string[])),
  leftClosed: option.bool("Whether a value on an edge goes to the bin above it."),
});

function intervalLabels(breaks: readonly number[], leftClosed: boolean): string[] {
  const digits = new Intl.NumberFormat("en-US", { useGrouping: false, maximumSignificantDigits: 21 });
  const edges = [-Infinity, ...breaks, Infinity].map((edge) => digits.format(edge).replace("∞", "inf"));
  return edges.slice(1).map((high, i) => (leftClosed ? `[${edges[i]}, ${high})` : `(${edges[i]}, ${high}]`));
}

/** With a `group` for each row, `breaks` holds those of all groups, end to end, and there must be labels. */
function binned(
  value: RowExpr,
  length: number,
  { breaks, labels, leftClosed }: OptionsOf<typeof binOptions>,
  group: RowExpr = word(0),
): ArrayData {
  const names = labels ?? intervalLabels(breaks, leftClosed);
  const edges = table("f64", () => DataBuffer.of(Float64Array.from(breaks)));
  const args = [asFloat(value), edges, group, word(names.length - 1), parameter(leftClosed, types.bool)];
  const op = { name: "op_bin_among_breaks", shader: "core/recode", nulls: "make", guarded: true } as const;
  return {
    ...mapValues(apply(op, args, types.int32), { length }),
    type: BINS,
    dictionary: fromValues(names, BINS.value),
  };
}

export const cut: Declaration = rowFunction({
  name: "cut",
  doc: "The label of each value's bin, as an ordered dictionary. NaN is in no bin.",
  args: ["values"],
  signatures: alike(1, "numeric", "decimal"),
  options: binOptions,
  build: ([value], options) => materialised(BINS, (rows) => binned(value, rows, options)),
});

export const qcut: Declaration = windowFunction({
  name: "qcut",
  doc: "The same for bins whose edges are the values' quantiles at the levels that `breaks` gives.",
  args: ["values"],
  signatures: alike(1, "numeric", "decimal"),
  options: optionsClass("QuantileBinOptions", {
    ...binOptions.fields,
    allowDuplicates: option.bool("Whether two quantiles may be equal, which leaves the bin between them empty."),
  }),
  rowType: () => BINS,
  perGroup([given], { breaks: q, labels, leftClosed, allowDuplicates }, { length, grouping }) {
    if (grouping && !labels)
      throw new BroadheadError("invalid", "qcut needs labels inside over, since each group has edges of its own.");
    const value = column(evaluate(asFloat(given), length));
    const wanted = { q, method: "linear", skipNulls: true, minCount: 0 } as const;
    const found = q.length > 0 ? toValues(quantilesOf(value, new Groups({ length }, grouping), wanted)) : [];
    const repeated = found.find((edge, i) => edge !== null && i % q.length > 0 && edge === found[i - 1]);
    if (repeated !== undefined && !allowDuplicates) {
      const remedy = "Ask for fewer bins, or pass allowDuplicates: true.";
      throw new BroadheadError("invalid", `qcut: two of the quantiles are both ${repeated}. ${remedy}`);
    }
    const breaks = labels ? found.map(Number) : [...new Set(found.filter((edge) => edge !== null).map(Number))];
    return column(binned(value, length, { breaks, labels, leftClosed }, grouping?.ids));
  },
});
