// Run-end encoding.

import { type ArrayData, arrayData, oneChunk, retyped } from "../../arrow/data.js";
import { layoutOf } from "../../arrow/layout.js";
import { childFields, type DataType, field, typeName, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { ready, sourceOf } from "../../primitives/columns/ready.js";
import { Selection } from "../../primitives/compact.js";
import { evaluate } from "../../primitives/evaluate.js";
import { gather } from "../../primitives/gather.js";
import { group } from "../../primitives/hash/group.js";
import { mapValues } from "../../primitives/map.js";
import { slotWidth } from "../../primitives/move-slots.js";
import { converted, isValid, nullUnless } from "../../primitives/rows/basic-ops.js";
import { carrierOf } from "../../primitives/rows/ctype.js";
import { apply, column, lookup, parameter, position, type RowExpr } from "../../primitives/rows/row-expr.js";
import { type Declaration, vectorFunction } from "../declaration.js";
import { rangeOf } from "../numbers/operands.js";
import { option, optionsClass } from "../options.js";
import { columnArgument } from "../selections/filter-take.js";
import { alike } from "../type-class.js";
import { listOp } from "./items.js";

const nextRow = (row: RowExpr): RowExpr => apply({ name: "op_next_row", shader: "core/take" }, [row], types.uint32);

/** Data whose rows are equal exactly where a run may go on. Fixed-width values go by their bits, to keep -0.0. */
function comparedAs(data: ArrayData): ArrayData {
  if (childFields(data.type).length > 0) {
    return mapValues(nullUnless(group([column(data)], data).ids, isValid(column(data))), { length: data.length });
  }
  return layoutOf(data.type).kind === "fixed" && slotWidth(data) > 0 ? retyped(data, carrierOf(slotWidth(data))) : data;
}

function encodedType(values: DataType, runEndType: DataType): DataType {
  if (!["int16", "int32", "int64"].includes(runEndType.id)) {
    throw new BroadheadError(
      "invalid",
      `run_end_encode: run ends are int16, int32 or int64, not ${typeName(runEndType)}.`,
    );
  }
  return { id: "run_end_encoded", runEnds: field("run_ends", runEndType, false), values: field("values", values) };
}

export const runs: Declaration[] = [
  vectorFunction({
    name: "run_end_encode",
    doc: "The same values, with each run of equal neighbours stored once.",
    args: ["array"],
    signatures: alike(
      1,
      "null",
      "bool",
      "numeric",
      "float16",
      "decimal",
      "temporal",
      "interval",
      "string",
      "binary",
      "fixed_size_binary",
      "list",
      "struct",
      "map",
    ),
    options: optionsClass("RunEndEncodeOptions", {
      runEndType: option.type("The type of the runs' ends.", types.int32),
    }),
    rowType: ([values], { runEndType }) => encodedType(values, runEndType),
    run([given], { runEndType }) {
      const data = ready(columnArgument("run_end_encode", given));
      const { length } = data;
      const type = encodedType(data.type, runEndType);
      if (length > rangeOf(runEndType)[1]) {
        throw new BroadheadError(
          "invalid",
          `run_end_encode: ${length} rows are more than ${typeName(runEndType)} run ends can count.`,
        );
      }
      const compared = comparedAs(data);
      const operands = [column(compared), lookup(compared, nextRow(position)), position, parameter(length)];
      const lasts = Selection.of({
        length,
        predicates: [listOp("last_of_run", operands, types.bool, { nulls: "absorb" })],
      });
      const last = column(lasts.indices());
      const ends = mapValues(converted(nextRow(last), runEndType), { length: lasts.count });
      return oneChunk(arrayData(type, length, [], undefined, [ends, gather(data, last, lasts.count)]));
    },
  }),
  vectorFunction({
    name: "run_end_decode",
    doc: "The plain values of a run-end encoded column.",
    args: ["array"],
    signatures: alike(1, "run_end_encoded"),
    rowType: ([type]) => childFields(type)[1].type,
    run([given]) {
      const data = columnArgument("run_end_decode", given);
      return oneChunk(
        evaluate({ kind: "decode", type: childFields(data.type)[1].type, args: [sourceOf(data)] }, data.length),
      );
    },
  }),
];
