// Whether a value is null, NaN or infinite.

import { type ArrayData, arrayData, sliceArray } from "../../arrow/data.js";
import { type DataType, isFloating, storageOf, types, type UnionType } from "../../arrow/type.js";
import { evaluate } from "../../primitives/evaluate.js";
import { isValid, nullUnless } from "../../primitives/rows/basic-ops.js";
import { apply, column, decoded, lookup, parameter, type RowExpr } from "../../primitives/rows/row-expr.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { alike } from "../type-class.js";
import { relabelled } from "./cast/cast-to.js";
import { materialisedFrom } from "./operands.js";

const shader = "core/logic";

/** A union has no nulls of its own: a row is null if its member is. */
function validityOfUnion(data: ArrayData, nanIsNull: boolean): ArrayData {
  const { id, codes } = storageOf(data.type) as UnionType;
  const own = (buffer: number, type: DataType): RowExpr =>
    column({ ...arrayData(type, data.length, [data.buffers[buffer]]), offset: data.offset });
  const code = own(0, types.int8);
  const valid = data.children.reduce(
    (otherwise: RowExpr, child, member) => {
      const inMember =
        id === "sparse_union"
          ? hasValue(column(sliceArray(child, data.offset, data.length)), nanIsNull)
          : lookup(evaluate(hasValue(column(child), nanIsNull), child.length), own(1, types.int32));
      const wanted = parameter(codes[member], types.int8);
      const isMember = apply({ name: "op_equal", shader: "core/compare" }, [code, wanted], types.bool);
      const op = { name: "op_in_member", shader, nulls: "absorb" } as const;
      return apply(op, [isMember, inMember, otherwise], types.bool);
    },
    isValid(nullUnless(code, parameter(false, types.bool))),
  );
  return evaluate(valid, data.length);
}

/** Whether a row of any type is not null. In a dictionary, a run or a union, that is told by the value it points to. */
export function hasValue(given: RowExpr, nanIsNull = false): RowExpr {
  const stored = relabelled(given, storageOf(given.type));
  const value = decoded(stored);
  if (value !== stored) return hasValue(value, nanIsNull);
  if ("codes" in value.type) return materialisedFrom(value, types.bool, (data) => validityOfUnion(data, nanIsNull));
  if (!nanIsNull || !isFloating(value.type)) return isValid(value);
  return apply({ name: "op_is_number", shader, nulls: "absorb" }, [value], types.bool);
}

function floatTest(name: string, doc: string, forOthers: boolean): Declaration {
  return rowFunction({
    name,
    doc,
    args: ["values"],
    signatures: alike(1, "floating", "number", "duration", "null"),
    build([value]) {
      const op = isFloating(value.type) ? { name: `op_${name}` } : { name: "op_always", templates: [forOthers] };
      return apply({ ...op, shader }, [value], types.bool);
    },
  });
}

const ofAnyType = { args: ["values"], signatures: alike(1, "any") };

export const classification: Declaration[] = [
  rowFunction({
    ...ofAnyType,
    name: "is_null",
    doc: "Whether the value is null.",
    options: optionsClass("NullOptions", { nanIsNull: option.bool("Whether NaN counts as null.", false) }),
    build: ([value], { nanIsNull }) => apply({ name: "op_invert", shader }, [hasValue(value, nanIsNull)], types.bool),
  }),
  rowFunction({ ...ofAnyType, name: "is_valid", doc: "Whether the value is not null.", build: ([x]) => hasValue(x) }),
  rowFunction({
    ...ofAnyType,
    name: "true_unless_null",
    doc: "True, or null where the value is null.",
    build: ([value]) => nullUnless(parameter(true, types.bool), hasValue(value)),
  }),
  floatTest("is_nan", "Whether the value is NaN.", false),
  floatTest("is_inf", "Whether the value is infinite.", false),
  floatTest("is_finite", "Whether the value is neither infinite nor NaN.", true),
];
