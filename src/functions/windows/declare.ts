// Declaring functions in which each row's result depends on other rows of its group.

import { isScalar, oneChunk, type ScalarData } from "../../arrow/data.js";
import { type DataType, isDecimal, isInteger, types } from "../../arrow/type.js";
import { narrowed } from "../../primitives/columns/narrow.js";
import { evaluate } from "../../primitives/evaluate.js";
import { Partition } from "../../primitives/hash/partition.js";
import { column, type RowExpr, retype, scalar } from "../../primitives/rows/row-expr.js";
import { type Declaration, type VectorFunction, vectorFunction } from "../declaration.js";
import { literalScalar, matched } from "../dispatch.js";
import { rescaled } from "../numbers/cast/decimals.js";
import { numbers } from "../numbers/index.js";
import { type GivenOptions, type OptionField, option, readOptions } from "../options.js";
import { rowsArgument } from "../sorts/keys.js";

type Declared<O> = Omit<VectorFunction<O>, "kind" | "run"> & Required<Pick<VectorFunction<O>, "rowType" | "perGroup">>;

/** A function of one column. Called on its own, it takes all rows for one group. */
export function windowFunction<O>(declared: Declared<O>): Declaration {
  return vectorFunction<O>({
    ...declared,
    run([input], options) {
      const [value, length] = rowsArgument(declared.name, input);
      const type = declared.rowType([value.type], options);
      const result = evaluate(declared.perGroup([value], options, new Partition(length)), length);
      return oneChunk(narrowed(result, type));
    },
  });
}

/** A call of one of the row functions on numbers, conditions and nulls. */
export function rowCall(name: string, args: readonly RowExpr[], options?: GivenOptions): RowExpr {
  const declaration = numbers.find((each) => each.name === name);
  if (declaration?.kind !== "row") throw new Error(`${name} is not a row function.`);
  return declaration.build(matched(declaration, args), readOptions(name, declaration.options, options));
}

/** `if_else` of two values of one type. It would widen some decimals, so it sees only their digits. */
export function eitherOf(condition: RowExpr, x: RowExpr, y: RowExpr): RowExpr {
  const { type } = x;
  const integer = type.id === "decimal32" ? types.int32 : type.id === "decimal64" ? types.int64 : undefined;
  if (!isDecimal(type) || (!integer && type.scale >= 0)) return rowCall("if_else", [condition, x, y]);
  const digits = integer ?? { ...type, scale: 0 };
  return retype(eitherOf(condition, retype(x, digits), retype(y, digits)), type);
}

/** An option that holds one value of the column's type. */
export function valueOption(doc: string): OptionField {
  return option.optional(option.other<unknown>(doc, "Operand", (value) => value));
}

/** Such an option's value, cast to the type. A value that would change is an error. */
export function valueAs(given: unknown, type: DataType): RowExpr {
  const isData = typeof given === "object" && given !== null && isScalar(given as ScalarData) && "type" in given;
  const data = isData ? (given as ScalarData) : literalScalar(given, [type]);
  const value = column(data.scalar);
  // Arrow's cast refuses a decimal that could not hold every integer of that width.
  const cast =
    isInteger(data.type) && isDecimal(type)
      ? rescaled(value, type, { caller: "cast" })
      : rowCall("cast", [value], { targetType: type });
  return scalar(evaluate(cast, 1));
}
