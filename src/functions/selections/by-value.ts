// Selections that the values themselves, or a mask with replacements, decide.

import { type Datum, isScalar, isTable, oneChunk } from "../../arrow/data.js";
import { type DataType, sameType, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { ready, sourceOf } from "../../primitives/columns/ready.js";
import { Selection } from "../../primitives/compact.js";
import { evaluate } from "../../primitives/evaluate.js";
import { Partition } from "../../primitives/hash/partition.js";
import { nullsOf } from "../../primitives/rows/accessors.js";
import { valueOr } from "../../primitives/rows/basic-ops.js";
import { stepped } from "../../primitives/rows/positions.js";
import { apply, column, lookup, type RowExpr, scalar } from "../../primitives/rows/row-expr.js";
import { running } from "../../primitives/running.js";
import { type Declaration, vectorFunction } from "../declaration.js";
import { noKernel } from "../dispatch.js";
import { asIndices } from "../sorts/indices.js";
import { rowsArgument } from "../sorts/keys.js";
import { alike } from "../type-class.js";
import { eitherOf, rowCall } from "../windows/declare.js";
import { columnArgument, pickRows } from "./filter-take.js";

/** Whether its nulls can lie elsewhere than in its own validity bitmap. */
const hidesNulls = ({ id }: DataType): boolean =>
  ["null", "dictionary", "run_end_encoded", "sparse_union", "dense_union", "extension"].includes(id);

const dropNull = vectorFunction({
  name: "drop_null",
  doc: "The values that are not null, or the rows of a table that hold no null.",
  args: ["input"],
  signatures: [["any"]],
  takesTable: true,
  run([given]) {
    const input = isTable(given) ? given : columnArgument("drop_null", given);
    const { length } = input;
    const nullable = (isTable(input) ? input.columns : [input]).filter(
      (data) => hidesNulls(data.type) || data.chunks.some(nullsOf),
    );
    if (nullable.length === 0) return input;
    // A column at a time, so that any number of them fit.
    const valid = nullable
      .map((data) => column(evaluate(rowCall("is_valid", [sourceOf(data)]), length)))
      .reduce((all, next) => column(evaluate(rowCall("and", [all, next]), length)));
    const selection = Selection.of({ length, predicates: [valid] });
    return pickRows("drop_null", input, selection.count, (data) => selection.apply(data));
  },
});

const indicesNonzero = vectorFunction({
  name: "indices_nonzero",
  doc: "The numbers of the rows that are not zero, false or null.",
  args: ["values"],
  signatures: alike(1, "numeric", "bool", "decimal"),
  run([input]) {
    const [value, length] = rowsArgument("indices_nonzero", input);
    const nonzero =
      value.type.id === "bool" ? value : apply({ name: "op_is_nonzero", shader: "keys/order" }, [value], types.bool);
    return asIndices(Selection.of({ length, predicates: [nonzero] }).indices());
  },
});

const name = "replace_with_mask";

/** For each row where the mask is true, the next replacement. */
function inTurn(replacements: Datum, mask: RowExpr, length: number): RowExpr {
  if (isScalar(replacements)) return scalar(replacements.scalar);
  const given = ready(columnArgument(name, replacements));
  const counts = running("add", valueOr(mask, false), types.uint32, { length });
  const wanted = length > 0 ? counts.buffers[0].view((length - 1) * 4, 4).getUint32(0, true) : 0;
  if (wanted > given.length) {
    throw new BroadheadError(
      "invalid",
      `${name}: the mask has ${wanted} true rows, but there are ${given.length} replacements.`,
    );
  }
  const next = lookup(given, new Partition(given.length).within(stepped(column(counts), -1)));
  return column(evaluate(next, length));
}

const replaceWithMask = vectorFunction({
  name,
  doc: "The values, with the rows where the mask is true replaced in turn. A null in the mask gives a null.",
  args: ["values", "mask", "replacements"],
  signatures: [["any", "bool", "any"]],
  run([input, givenMask, replacements]) {
    const values = columnArgument(name, input);
    const { type, length } = values;
    const [mask, others] = [givenMask, replacements].map((datum) =>
      sourceOf(isScalar(datum) ? datum : columnArgument(name, datum)),
    );
    if (!sameType(type, others.type)) {
      throw noKernel(name, [type, mask.type, others.type], "Cast the replacements to the values' type.");
    }
    if (!isScalar(givenMask) && givenMask.length !== length) {
      throw new BroadheadError("invalid", `${name}: the mask has ${givenMask.length} rows, but the values ${length}.`);
    }
    return oneChunk(evaluate(eitherOf(mask, inTurn(replacements, mask, length), sourceOf(values)), length));
  },
});

export const byValue: Declaration[] = [dropNull, indicesNonzero, replaceWithMask];
