import { oneChunk } from "../../arrow/data.js";
import { widthOf } from "../../arrow/layout.js";
import { isInteger, isSigned, typeName } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { evaluate } from "../../primitives/evaluate.js";
import { gather } from "../../primitives/gather.js";
import { checkedIndex, converted } from "../../primitives/rows/basic-ops.js";
import type { RowExpr } from "../../primitives/rows/row-expr.js";
import { sourceRows } from "../../primitives/scatter.js";
import { commonLength } from "../call.js";
import { type Declaration, vectorFunction } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { rowsArgument } from "../sorts/keys.js";
import { pickRows } from "./filter-take.js";

const maxIndex = option.integer("The last row of the result. If negative, it has as many rows as the indices.", -1);

/** For each row of the result, the last index that names it. Also gives the number of those rows. */
function sourcesOf(name: string, [index, length]: [RowExpr, number], lastRow: number): [RowExpr, number] {
  const places = lastRow < 0 ? length : lastRow + 1;
  return [sourceRows(checkedIndex(index, places, name), length, places), places];
}

const inversePermutation = vectorFunction({
  name: "inverse_permutation",
  doc: "For each row number, the last position at which the indices hold it, or null if they do not.",
  args: ["indices"],
  signatures: [["integer"]],
  options: optionsClass("InversePermutationOptions", {
    maxIndex,
    outputType: option.optional(option.type("An integer type. Default: that of the indices.")),
  }),
  run([input], { maxIndex, outputType }) {
    const name = "inverse_permutation";
    const [index, length] = rowsArgument(name, input);
    const type = outputType ?? index.type;
    if (!isInteger(type)) throw new BroadheadError("type", `${name} gives integers, not ${typeName(type)}.`);
    if (length >= 2 ** (widthOf(type) * 8 - Number(isSigned(type)))) {
      throw new BroadheadError(
        "invalid",
        `${name}: ${typeName(type)} cannot number ${length} indices. Give a wider outputType.`,
      );
    }
    const [sources, places] = sourcesOf(name, [index, length], maxIndex);
    return oneChunk(evaluate(converted(sources, type), places));
  },
});

const scatter = vectorFunction({
  name: "scatter",
  doc: "Each value at the row that its index names. The last to name a row wins, and a row that none names is null.",
  args: ["values", "indices"],
  signatures: [["any", "integer"]],
  options: optionsClass("ScatterOptions", { maxIndex }),
  run([values, indices], { maxIndex }) {
    commonLength("scatter", [values, indices]);
    const [sources, places] = sourcesOf("scatter", rowsArgument("scatter", indices), maxIndex);
    return pickRows("scatter", values, places, (data) => gather(data, sources, places));
  },
});

export const scatters: Declaration[] = [inversePermutation, scatter];
