// The powers of ten that conversions between floats and digits use; see rows/numbers/digits.metal.

import type { RowExpr } from "../../../primitives/rows/row-expr.js";
import { constantTable, wordsOf } from "../operands.js";

/** From where 19 digits round to zero, to the scale at which the smallest float is printed. */
const [FIRST_TEN, LAST_TEN] = [-345, 324];

/** The first 128 bits of 10^power, rounded down. */
function leadingBits(power: number): bigint {
  const scaled = power >= 0 ? (10n ** BigInt(power)) << 128n : (1n << 1300n) / 10n ** BigInt(-power);
  return scaled >> BigInt(scaled.toString(2).length - 128);
}

export const tens: RowExpr = constantTable("Wide<2>", () => {
  const entries = Array.from({ length: LAST_TEN - FIRST_TEN + 1 }, (_, i) => wordsOf(leadingBits(FIRST_TEN + i), 2));
  return BigUint64Array.from(entries.flat());
});
