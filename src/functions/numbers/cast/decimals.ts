// Casts between decimals, and between them and integers or floats.

import { widthOf } from "../../../arrow/layout.js";
import { type DataType, type DecimalType, isDecimal, typeName, types } from "../../../arrow/type.js";
import { BroadheadError } from "../../../errors.js";
import { ctypeOf } from "../../../primitives/rows/ctype.js";
import { apply, parameter, type RowExpr, retype } from "../../../primitives/rows/row-expr.js";
import { type Describe, rangeOf, wideParameter } from "../operands.js";
import { castNumber, withoutFloat16 } from "./numbers.js";
import { type CastRules, castContext } from "./rules.js";
import { tens } from "./tens.js";

const shader = "numbers/decimal";

/** The most digits that `Wide<2>` and `Wide<4>` hold. */
export const MOST_DIGITS: Readonly<Record<number, number>> = { 2: 38, 4: 76 };

/** The size of the `Wide` in which values of these types are worked on. */
export function wordsFor(...given: readonly DataType[]): number {
  return given.some(({ id }) => id === "decimal256") ? 4 : 2;
}

export function decimalOf(words: number, precision: number, scale: number): DecimalType {
  return { id: words === 4 ? "decimal256" : "decimal128", precision, scale };
}

/** The precision and scale of a decimal, or those that hold every value of an integer type. */
export function digitsOf(type: DataType): { precision: number; scale: number } {
  return isDecimal(type) ? type : { precision: String(rangeOf(type)[1]).length, scale: 0 };
}

/** A precision or a scale, for a row function. */
export const digitCount = (count: number): RowExpr => parameter(BigInt(count), types.int64);

/** A decimal or an integer in the width of another decimal, with the same digits. */
export function resized(value: RowExpr, to: DataType): RowExpr {
  if (ctypeOf(value.type) === ctypeOf(to)) return retype(value, to);
  return apply({ name: "op_resize", shader, templates: [ctypeOf(to)] }, [value], to);
}

/** `compute` on a decimal of 128 or 256 bits. A result that is a decimal gets the argument's own type back. */
export function onWideDecimal(value: RowExpr, compute: (wide: RowExpr, type: DecimalType) => RowExpr): RowExpr {
  const { precision, scale } = digitsOf(value.type);
  const type = decimalOf(wordsFor(value.type), precision, scale);
  const result = compute(widthOf(value.type) < 16 ? resized(value, type) : value, type);
  return isDecimal(result.type) && widthOf(value.type) < 16 ? resized(result, value.type) : result;
}

/** A decimal or an integer as another decimal. */
export function rescaled(value: RowExpr, to: DecimalType, rules: CastRules): RowExpr {
  const from = digitsOf(value.type);
  const gained = to.scale - from.scale;
  const checked = !rules.allowDecimalTruncate && (gained < 0 || from.precision + gained > to.precision);
  if (gained === 0 && !checked && widthOf(to) >= 16) return resized(value, to);

  const words = wordsFor(value.type, to);
  const power = (exponent: number, most = MOST_DIGITS[words]): RowExpr =>
    wideParameter(10n ** BigInt(Math.max(0, Math.min(exponent, most))), words);
  // A product wraps, and from 10^256 on it is zero.
  const factor = gained < 0 ? power(-gained) : power(gained, 256);
  const op = {
    name: gained < 0 ? "op_scale_down" : "op_scale_up",
    shader,
    templates: [ctypeOf(to)],
    heavy: gained < 0,
  };
  if (!checked) return apply(op, [value, factor], to);
  const faults: Describe[] = [
    ([x]) => `${castContext(to, rules)} Decimal value ${x} does not fit in precision of ${typeName(to)}`,
    ([x]) => `${castContext(to, rules)} Rescaling Decimal value ${x} to scale ${to.scale} would cause data loss`,
  ];
  const bound = power(to.precision - Math.max(gained, 0));
  return apply({ ...op, name: `${op.name}_checked`, faults }, [value, factor, bound], to);
}

/** As in pyarrow, the decimal must have room for every value of the integer type. */
export function integerToDecimal(value: RowExpr, to: DecimalType, rules: CastRules): RowExpr {
  if (to.scale < 0) throw new BroadheadError("invalid", `${rules.caller}: Scale must be non-negative.`);
  const needed = digitsOf(value.type).precision + to.scale;
  if (to.precision >= needed) return rescaled(value, to, rules);
  throw new BroadheadError(
    "invalid",
    `${rules.caller}: Precision is not great enough for the result. It should be at least ${needed} to hold ` +
      `every ${typeName(value.type)}. Cast to such a decimal first, and then to ${typeName(to)}.`,
  );
}

export function decimalToInteger(value: RowExpr, to: DataType, rules: CastRules): RowExpr {
  const words = wordsFor(value.type);
  const whole = rescaled(value, decimalOf(words, MOST_DIGITS[words], 0), rules);
  const templates = [ctypeOf(to)];
  if (rules.allowIntOverflow) return apply({ name: "op_resize", shader, templates }, [whole], to);
  const describe: Describe = ([x]) => `${castContext(to, rules)} Integer value ${x} out of bounds for ${typeName(to)}`;
  return apply({ name: "op_decimal_to_integer", shader, templates, faults: [describe] }, [whole], to);
}

/** 10^scale if a float64 holds it exactly, and otherwise NaN. */
function exactPower(scale: number): RowExpr {
  return parameter(scale >= 0 && scale <= 22 ? Number(`1e${scale}`) : Number.NaN, types.float64);
}

export function decimalToFloat(value: RowExpr, to: DataType, rules: CastRules): RowExpr {
  const float = to.id === "float16" ? types.float64 : to;
  const op = {
    name: "op_decimal_to_float",
    shader: "numbers/decimal_float",
    templates: [ctypeOf(float)],
    detours: true,
  };
  const result = onWideDecimal(value, (wide, { scale }) =>
    apply(op, [wide, digitCount(scale), exactPower(scale), tens], float),
  );
  return castNumber(result, to, rules);
}

export function floatToDecimal(value: RowExpr, to: DecimalType, rules: CastRules): RowExpr {
  const { precision, scale } = to;
  const describe: Describe = ([x]) => `${castContext(to, rules)} Cannot convert ${x} to ${typeName(to)}`;
  const op = { name: "op_float_to_decimal", shader: "numbers/decimal_float", templates: [ctypeOf(to)], detours: true };
  const limits = [
    wideParameter(10n ** BigInt(precision), wordsFor(to)),
    parameter(!rules.allowDecimalTruncate, types.bool),
  ];
  const args = [withoutFloat16(value), digitCount(precision), digitCount(scale), exactPower(scale), ...limits];
  return apply({ ...op, faults: [describe] }, args, to);
}
