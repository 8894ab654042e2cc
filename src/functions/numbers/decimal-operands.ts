// Arrow's rules for the precision and scale of an operation on two decimals, either of which may be an integer.

import type { DecimalType } from "../../arrow/type.js";
import type { RowExpr } from "../../primitives/rows/row-expr.js";
import { noKernel } from "../dispatch.js";
import { digitsOf, MOST_DIGITS, rescaled, wordsFor } from "./cast/decimals.js";
import { checkedDecimal, typesOf } from "./promote.js";

type Digits = Pick<DecimalType, "precision" | "scale">;

export interface DecimalRule {
  /** The scales that the operands are brought to. */
  scales(x: Digits, y: Digits): [number, number];
  /** From the operands at those scales. */
  result(x: Digits, y: Digits): Digits;
}

const aligned = (x: Digits, y: Digits): [number, number] => [Math.max(x.scale, y.scale), Math.max(x.scale, y.scale)];

export const SUM: DecimalRule = {
  scales: aligned,
  result: (x, y) => ({ precision: Math.max(x.precision, y.precision) + 1, scale: x.scale }),
};

export const PRODUCT: DecimalRule = {
  scales: (x, y) => [x.scale, y.scale],
  result: (x, y) => ({ precision: x.precision + y.precision + 1, scale: x.scale + y.scale }),
};

export const QUOTIENT: DecimalRule = {
  scales: (x, y) => [Math.max(4, x.scale + y.precision - y.scale + 1) + y.scale, y.scale],
  result: (x, y) => ({ precision: x.precision, scale: x.scale - y.scale }),
};

/** For remainders and comparisons. */
export const ALIGNED: DecimalRule = {
  scales: aligned,
  result: (x, y) => ({ precision: Math.max(x.precision, y.precision), scale: x.scale }),
};

/** Whether Arrow refuses the operation on these 128-bit decimals because a type would have more than 38 digits. */
export function passes38Digits(args: readonly RowExpr[], rule: DecimalRule): boolean {
  const given = typesOf(args);
  const digits = given.map(digitsOf);
  if (wordsFor(...given) > 2 || digits.some(({ scale }) => scale < 0)) return false;
  const scaled = rule
    .scales(digits[0], digits[1])
    .map((scale, i) => ({ precision: digits[i].precision + scale - digits[i].scale, scale }));
  return [...scaled, rule.result(scaled[0], scaled[1])].some(({ precision }) => precision > MOST_DIGITS[2]);
}

/** The operands as decimals of one width, on which the operation is that of integers, and the type of its result. */
export function decimalOperands(caller: string, args: readonly RowExpr[], rule: DecimalRule): [RowExpr[], DecimalType] {
  const given = typesOf(args);
  const digits = given.map(digitsOf);
  if (digits.some(({ scale }) => scale < 0)) throw noKernel(caller, given, "Cast negative scales to 0 first.");
  const words = wordsFor(...given);
  const scaled = rule
    .scales(digits[0], digits[1])
    .map((scale, i) => checkedDecimal(caller, words, digits[i].precision + scale - digits[i].scale, scale));
  const { precision, scale } = rule.result(scaled[0], scaled[1]);
  return [args.map((arg, i) => rescaled(arg, scaled[i], { caller })), checkedDecimal(caller, words, precision, scale)];
}
