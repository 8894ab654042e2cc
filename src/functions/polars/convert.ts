// Polars' cast. It takes the ways of Arrow's, but rounds where that would refuse, and can give null for a value that does
// not fit.

import { type DataType, isBytes, isDecimal, isFloating, isInteger, types } from "../../arrow/type.js";
import { apply, type RowExpr } from "../../primitives/rows/row-expr.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { castTo } from "../numbers/cast/cast-to.js";
import { decimalOf, digitsOf, MOST_DIGITS, rescaled } from "../numbers/cast/decimals.js";
import { withoutFloat16 } from "../numbers/cast/numbers.js";
import type { Cast } from "../numbers/cast/rules.js";
import { option, optionsClass } from "../options.js";
import { rowCall } from "../windows/declare.js";

const caller = "cast";
/** Text is read with this many more decimals than it is then rounded to. */
const SPARE_DECIMALS = 30;

/** The cast, with each step between `source` and its result replaced by the form that gives null in place of an error. */
function orNull(cast: RowExpr, source: RowExpr): RowExpr {
  if (cast === source || cast.kind !== "apply") return cast;
  const args = cast.args.map((arg) => orNull(arg, source));
  if (!cast.op.faults) return { ...cast, args };
  const { name, faults: _, ...op } = cast.op;
  const shader = name.startsWith("op_parse") ? "text/parse_or_null" : "numbers/cast_or_null";
  return apply({ ...op, name: `${name}_or_null`, shader, nulls: "make" }, args, cast.type, cast.ctype);
}

function converter(strict: boolean): (value: RowExpr, to: DataType, arrows: Cast) => RowExpr {
  const lenient = (cast: RowExpr, source: RowExpr): RowExpr => (strict ? cast : orNull(cast, source));
  const convert = (value: RowExpr, to: DataType, arrows: Cast): RowExpr => {
    const from = value.type;
    const step = (source: RowExpr, type = to, allowDecimalTruncate = false): RowExpr => {
      const rules = { caller, allowFloatTruncate: !isInteger(type), allowTimeTruncate: true, allowDecimalTruncate };
      return lenient(arrows(source, type, rules), source);
    };
    const wide = (scale: number): ReturnType<typeof decimalOf> => decimalOf(4, MOST_DIGITS[4], scale);
    if (isFloating(from) && isInteger(to)) return step(rowCall("trunc", [withoutFloat16(value)]));
    if (isInteger(from) && isDecimal(to)) return lenient(rescaled(value, to, { caller }), value);
    if (isBytes(from) && isDecimal(to)) return convert(step(value, wide(to.scale + SPARE_DECIMALS), true), to, arrows);
    if (isDecimal(from) && (isDecimal(to) || isInteger(to)) && digitsOf(to).scale < from.scale) {
      const exact = rescaled(value, wide(from.scale), { caller });
      const roundMode = isInteger(to) ? "towards_zero" : "half_to_even";
      return step(rowCall("round", [exact], { ndigits: digitsOf(to).scale, roundMode }));
    }
    if (isDecimal(from) && to.id === "bool") return step(step(value, types.float64));
    return step(value);
  };
  return convert;
}

export const convert: Declaration = rowFunction({
  name: "convert",
  doc: "The values as another type, as Polars casts them.",
  args: ["values"],
  signatures: [["any"]],
  options: optionsClass("ConvertOptions", {
    dtype: option.type("The new type."),
    strict: option.bool("Whether a value that does not fit is an error. If not, it becomes null."),
  }),
  build: ([value], { dtype, strict }) => castTo(value, dtype, { caller, castPlain: converter(strict) }),
});
