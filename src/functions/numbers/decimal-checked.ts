// Decimal operations that Arrow's rules refuse because a type would pass 38 digits. In a table's expression they keep 38
// digits instead, and each value is checked, as in Polars and DuckDB.

import { type DecimalType, typeName } from "../../arrow/type.js";
import { apply, type RowExpr } from "../../primitives/rows/row-expr.js";
import { decimalOf, digitsOf, MOST_DIGITS, rescaled } from "./cast/decimals.js";
import { type Describe, wideParameter } from "./operands.js";
import { checkedDecimal } from "./promote.js";

const shader = "numbers/decimal_checked";
const DIGITS = MOST_DIGITS[2];
/** A quotient has at least this many decimals, which leaves it 26 digits before the point. */
const QUOTIENT_SCALE = 12;

const scaleOf = ({ type }: RowExpr): number => digitsOf(type).scale;

const widened = (caller: string, value: RowExpr, scale = scaleOf(value)): RowExpr =>
  rescaled(value, decimalOf(2, DIGITS, scale), { caller });

const overflow =
  (caller: string, symbol: string, type: DecimalType): Describe =>
  ([x, y]) =>
    `${caller}: overflow: ${x} ${symbol} ${y} does not fit ${typeName(type)}. Cast to decimal256 first`;

/** `operation` is "add", "subtract" or "multiply". The result is exact. */
export function in38Digits(caller: string, operation: string, symbol: string, args: readonly RowExpr[]): RowExpr {
  const scales = args.map(scaleOf);
  const multiplies = operation === "multiply";
  const scale = multiplies ? scales[0] + scales[1] : Math.max(...scales);
  const type = checkedDecimal(caller, 2, Math.max(DIGITS, scale), scale);
  const operands = args.map((arg, i) => widened(caller, arg, multiplies ? scales[i] : scale));
  return apply({ name: `op_${operation}_38_digits`, shader, faults: [overflow(caller, symbol, type)] }, operands, type);
}

/** Rounded towards zero, as every decimal quotient is. */
export function quotientIn38Digits(caller: string, args: readonly RowExpr[], byZero: Describe): RowExpr {
  const [above, below] = args.map(scaleOf);
  // The scaled dividend must fit 76 digits.
  const scale = Math.min(Math.max(QUOTIENT_SCALE, above), DIGITS + above - below);
  const type = decimalOf(2, DIGITS, scale);
  const factor = wideParameter(10n ** BigInt(scale - above + below), 4);
  const op = { name: "op_divide_38_digits", shader, faults: [overflow(caller, "/", type), byZero], heavy: true };
  return apply(op, [...args.map((arg) => widened(caller, arg)), factor], type);
}

/** The operands at one scale in 256 bits, where any two 128-bit decimals fit. */
export function alignedIn76Digits(caller: string, args: readonly RowExpr[]): RowExpr[] {
  const type = decimalOf(4, MOST_DIGITS[4], Math.max(...args.map(scaleOf)));
  return args.map((arg) => rescaled(arg, type, { caller }));
}
