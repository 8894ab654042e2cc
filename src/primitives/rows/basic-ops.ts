// The expressions of shaders/rows/core/basic.metal.

import { type DataType, types } from "../../arrow/type.js";
import { ctypeOf } from "./ctype.js";
import { apply, parameter, type RowExpr } from "./row-expr.js";

const shader = "core/basic";

/** C++'s conversion between numbers and bools: integers wrap, and a float must fit the integer type. */
export function converted(value: RowExpr, type: DataType): RowExpr {
  if (value.type.id === type.id && !("unit" in type) && !("scale" in type)) return value;
  return apply({ name: "op_convert", shader, templates: [ctypeOf(type)], passesIndex: true }, [value], type);
}

export function isValid(value: RowExpr): RowExpr {
  return apply({ name: "op_is_valid", shader, nulls: "absorb" }, [value], types.bool);
}

/** True where both are true, and false where either is false or null. */
export function bothTrue(x: RowExpr, y: RowExpr): RowExpr {
  return apply({ name: "op_both_true", shader, nulls: "absorb" }, [x, y], types.bool);
}

/** The value where the condition is true, and null elsewhere. */
export function nullUnless(value: RowExpr, condition: RowExpr): RowExpr {
  return apply({ name: "op_null_unless", shader, nulls: "make" }, [value, condition], value.type);
}

/** The value of a numeric or bool expression, or `otherwise` where it is null. */
export function valueOr(value: RowExpr, otherwise: number | bigint | boolean): RowExpr {
  return apply({ name: "op_value_or", shader, nulls: "absorb" }, [value, parameter(otherwise, value.type)], value.type);
}

/** The index as uint64. One outside `length` rows raises. */
export function checkedIndex(index: RowExpr, length: number, caller: string): RowExpr {
  const describe = ([value]: readonly unknown[]): string =>
    `${caller}: Index ${value} out of bounds for ${length} rows`;
  return apply(
    { name: "op_checked_index", shader, faults: [describe], faultKind: "index", passesIndex: true },
    [index, parameter(length)],
    types.uint64,
  );
}
