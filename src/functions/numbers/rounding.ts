// Rounding to whole numbers, to digits and to multiples.

import type { ArrayData, ScalarData } from "../../arrow/data.js";
import { formatValues } from "../../arrow/format.js";
import { parseDecimal } from "../../arrow/scalar-text.js";
import { type DataType, isDecimal, isFloating, isInteger, typeName, types } from "../../arrow/type.js";
import { toValues } from "../../arrow/values.js";
import { BroadheadError } from "../../errors.js";
import { converted } from "../../primitives/rows/basic-ops.js";
import { apply, parameter, type RowExpr } from "../../primitives/rows/row-expr.js";
import type { Declaration } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { inClass } from "../type-class.js";
import { digitCount, digitsOf, MOST_DIGITS, onWideDecimal, wordsFor } from "./cast/decimals.js";
import { withoutFloat16 } from "./cast/numbers.js";
import { constantTable, type Describe, numberFunction, rangeOf, wideParameter, wordsOf } from "./operands.js";
import { inCommonFloat, promoted } from "./promote.js";

const shader = "numbers/rounding";

/**
 * As rows/numbers/rounding.metal reads them: a hex digit for a dropped part above, at and below a half. In each, 0xa is for
 * negative values, 0x5 for positive ones, 0xc for those beside an odd neighbour and 0x3 for the others.
 */
const MODES = {
  down: 0xaaa,
  up: 0x555,
  towards_zero: 0x000,
  towards_infinity: 0xfff,
  half_down: 0xfa0,
  half_up: 0xf50,
  half_towards_zero: 0xf00,
  half_towards_infinity: 0xff0,
  half_to_even: 0xfc0,
  half_to_odd: 0xf30,
} as const;

type Mode = keyof typeof MODES;

const roundMode = option.choice("Which way to round.", Object.keys(MODES) as Mode[], "half_to_even");

/** The first that is infinite. */
const LAST_FLOAT_POWER = 309;

const floatPower = (exponent: number): number => Number(`1e${exponent}`);

function powerTable(element: string, words: number, last: number): RowExpr {
  const powers = (): bigint[] => Array.from({ length: last + 1 }, (_, n) => wordsOf(10n ** BigInt(n), words)).flat();
  return constantTable(element, () => BigUint64Array.from(powers()));
}

const POWER_TABLES: Readonly<Record<string, RowExpr>> = {
  float: constantTable("f64", () => Float64Array.from({ length: LAST_FLOAT_POWER + 1 }, (_, n) => floatPower(n))),
  integer: powerTable("ulong", 1, 19),
  decimal128: powerTable("Wide<2>", 2, MOST_DIGITS[2]),
  decimal256: powerTable("Wide<4>", 4, MOST_DIGITS[4]),
};

/** The largest power of ten that an integer type holds. */
const lastPowerOf = (type: DataType): number => digitsOf(type).precision - 1;

/** `args` come between the value and the mode. `digits` words the row's number of digits, where one can be at fault. */
function rounded(caller: string, name: string, x: RowExpr, args: RowExpr[], mode: Mode, digits?: Describe): RowExpr {
  const type = typeName(x.type);
  const limit = isDecimal(x.type) ? "will not fit in precision of" : "is out of range for type";
  const faults: Describe[] = [
    ([value]) => `${caller}: overflow occurred during rounding: ${value} would not fit ${type}`,
    (values) => `${caller}: Rounding to ${digits?.(values)} digits ${limit} ${type}`,
  ];
  return apply({ name, shader, faults, heavy: isDecimal(x.type) }, [x, ...args, parameter(MODES[mode])], x.type);
}

/** `multiple` counts the decimal's own last digits. */
function roundDecimal(caller: string, x: RowExpr, multiple: bigint, mode: Mode, digits?: number): RowExpr {
  return onWideDecimal(x, (wide, type) => {
    const args = [multiple, 10n ** BigInt(type.precision)].map((value) => wideParameter(value, wordsFor(type)));
    return rounded(caller, "op_round_decimal", wide, args, mode, () => String(digits));
  });
}

function toDigits(caller: string, x: RowExpr, digits: number, mode: Mode): RowExpr {
  const { type } = x;
  if (isFloating(type)) {
    const power = parameter(floatPower(Math.min(Math.abs(digits), LAST_FLOAT_POWER)), types.float64);
    return rounded(caller, digits >= 0 ? "op_round_float_to_fraction" : "op_round_float", x, [power], mode);
  }
  const { precision, scale } = digitsOf(type);
  const dropped = scale - digits;
  if (dropped <= 0) return x;
  if (isDecimal(type)) return roundDecimal(caller, x, dropped < precision ? 10n ** BigInt(dropped) : 0n, mode, digits);
  if (dropped > lastPowerOf(type)) {
    throw new BroadheadError("invalid", `${caller}: Rounding to ${digits} digits is out of range for type ${type.id}.`);
  }
  return rounded(caller, "op_round_integer", x, [parameter(10n ** BigInt(dropped))], mode);
}

function toWhole(name: string, doc: string, mode: Mode): Declaration {
  return numberFunction({
    name,
    doc: `${doc} Integers give float64.`,
    args: ["x"],
    signatures: [["floating"], ["number"]],
    build(args) {
      if (isDecimal(args[0].type)) return toDigits(name, args[0], 0, mode);
      const [x] = inCommonFloat(args, name);
      return apply({ name: `op_${name}`, shader }, [x], x.type);
    },
  });
}

const round = numberFunction({
  name: "round",
  doc: "x rounded to a number of decimal digits.",
  args: ["x"],
  signatures: [["floating"], ["number"]],
  options: optionsClass("RoundOptions", {
    ndigits: option.integer("Digits to keep after the point. -2 rounds to hundreds.", 0),
    roundMode,
  }),
  build: ([x], { ndigits, roundMode }) => toDigits("round", withoutFloat16(x), ndigits, roundMode),
});

const roundBinary = numberFunction({
  name: "round_binary",
  doc: "x rounded to the number of decimal digits that s gives for its row.",
  args: ["x", "s"],
  signatures: [["number", "numeric"]],
  options: optionsClass("RoundBinaryOptions", { roundMode }),
  build([given, s], { roundMode }) {
    const name = "round_binary";
    const byRow = (kind: string, x: RowExpr, table: string, ...limits: RowExpr[]): RowExpr => {
      const args = [promoted(s, types.int32, name), POWER_TABLES[table], ...limits];
      return rounded(name, `op_round_${kind}_by_row`, x, args, roundMode, ([, digits]) => String(digits));
    };
    const x = withoutFloat16(given);
    if (isFloating(x.type)) {
      // Unlike round, pyarrow's works in float64.
      return converted(byRow("float", converted(x, types.float64), "float", parameter(LAST_FLOAT_POWER)), x.type);
    }
    if (isInteger(x.type)) return byRow("integer", x, "integer", parameter(lastPowerOf(x.type)));
    return onWideDecimal(x, (wide, { id, precision, scale }) =>
      byRow("decimal", wide, id, digitCount(precision), digitCount(scale)),
    );
  },
});

/** A multiple as exact text, or as a number if it is a float. */
function readMultiple(given: unknown): number | string | undefined {
  if (typeof given === "number" || typeof given === "string") return given;
  if (typeof given === "bigint") return String(given);
  const row: ArrayData | undefined = (given as Partial<ScalarData>).scalar;
  if (!row || !inClass(row.type, "number")) return undefined;
  return (isFloating(row.type) ? (toValues(row)[0] as number | null) : formatValues(row)[0]) ?? undefined;
}

/** A positive multiple of the last digit of an integer or decimal type, as a count of those. */
function exactMultiple(multiple: number | string, type: DataType): bigint {
  const { precision, scale } = digitsOf(type);
  const count = parseDecimal(String(multiple), precision, scale);
  if (count && (isDecimal(type) || count <= rangeOf(type)[1])) return count;
  throw new BroadheadError("invalid", `round_to_multiple: ${typeName(type)} does not hold the multiple ${multiple}.`);
}

const roundToMultiple = numberFunction({
  name: "round_to_multiple",
  doc: "x rounded to a multiple of a positive number.",
  args: ["x"],
  signatures: [["floating"], ["number"]],
  options: optionsClass("RoundToMultipleOptions", {
    multiple: option.other("A positive number that x's type holds.", "number | bigint | string", readMultiple, 1),
    roundMode,
  }),
  build([given], { multiple, roundMode }) {
    const name = "round_to_multiple";
    if (!(Number(multiple) > 0)) {
      throw new BroadheadError("invalid", `${name}: Rounding multiple must be positive, but is ${multiple}.`);
    }
    const x = withoutFloat16(given);
    if (isFloating(x.type))
      return rounded(name, "op_round_float", x, [parameter(Number(multiple), types.float64)], roundMode);
    const count = exactMultiple(multiple, x.type);
    if (isDecimal(x.type)) return roundDecimal(name, x, count, roundMode);
    return rounded(name, "op_round_integer", x, [parameter(count)], roundMode);
  },
});

export const rounding: Declaration[] = [
  toWhole("floor", "The greatest whole number that is not above x.", "down"),
  toWhole("ceil", "The least whole number that is not below x.", "up"),
  toWhole("trunc", "x without its fraction.", "towards_zero"),
  round,
  roundBinary,
  roundToMultiple,
];
