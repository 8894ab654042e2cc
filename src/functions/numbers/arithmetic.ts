// Sums, differences and products, and the functions of one number that keep its type.

import { NANOSECONDS } from "../../arrow/scalar-text.js";
import {
  type DataType,
  isDecimal,
  isFloating,
  isInteger,
  isTemporal,
  isUnsigned,
  typeName,
  types,
} from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { ctypeOf } from "../../primitives/rows/ctype.js";
import { apply, parameter, type RowExpr } from "../../primitives/rows/row-expr.js";
import type { Declaration } from "../declaration.js";
import { tickOf, zoneOf } from "../temporal/clock.js";
import { alike, inClass, type Signature } from "../type-class.js";
import { digitsOf } from "./cast/decimals.js";
import { ticksOf } from "./cast/temporal.js";
import { in38Digits } from "./decimal-checked.js";
import { type DecimalRule, decimalOperands, PRODUCT, passes38Digits, SUM } from "./decimal-operands.js";
import { type Describe, numberFunction } from "./operands.js";
import { finestUnit, inCommonNumeric, meetAsDecimals, promoted, typesOf, withUnit } from "./promote.js";

const shader = "numbers/arithmetic";

/** One operation of two integers, wrapping or checked. */
type Operate = (operands: readonly RowExpr[], type: DataType) => RowExpr;

interface Operation {
  readonly name: string;
  readonly symbol: string;
  readonly decimals: DecimalRule;
  readonly temporal: readonly Signature[];
  onTemporal(caller: string, args: readonly RowExpr[], operate: Operate): RowExpr;
}

function inFinestUnit(caller: string, args: readonly RowExpr[]): RowExpr[] {
  const unit = finestUnit(typesOf(args));
  return args.map((arg) => promoted(arg, withUnit(arg.type, unit), caller));
}

/** A temporal value, moved by a duration. A time of day must stay within the day. */
function moved(caller: string, args: readonly RowExpr[], sign: 1 | -1, operate: Operate): RowExpr {
  const [value, by] = inFinestUnit(caller, args);
  if (!inClass(value.type, "time")) return operate([value, by], value.type);
  const day = NANOSECONDS.day / tickOf(value.type);
  const describe: Describe = ([x, y]) =>
    `${caller}: ${x} ${sign > 0 ? "+" : "-"} ${y} is not within the acceptable range of [0, ${day}) for ${typeName(value.type)}`;
  const operands = [ticksOf(value), by, parameter(BigInt(sign), types.int64), parameter(day, types.int64)];
  return apply({ name: "op_move_time", shader: "numbers/checked", faults: [describe] }, operands, value.type);
}

function timeBetween(caller: string, args: readonly RowExpr[], operate: Operate): RowExpr {
  const given = typesOf(args);
  if (Boolean(zoneOf(given[0])) !== Boolean(zoneOf(given[1]))) {
    throw new BroadheadError(
      "invalid",
      `${caller}: Subtraction of zoned and non-zoned times is ambiguous (${given.map(typeName).join(", ")}). ` +
        "Give both a zone with assume_timezone.",
    );
  }
  const ticks = inFinestUnit(caller, args).map((arg) => promoted(ticksOf(arg), types.int64, caller));
  return operate(ticks, { id: "duration", unit: finestUnit(given) });
}

const OPERATIONS: readonly Operation[] = [
  {
    name: "add",
    symbol: "+",
    decimals: SUM,
    temporal: [
      ["temporal", "duration"],
      ["duration", "temporal"],
    ],
    onTemporal: (caller, [x, y], operate) => moved(caller, y.type.id === "duration" ? [x, y] : [y, x], 1, operate),
  },
  {
    name: "subtract",
    symbol: "-",
    decimals: SUM,
    temporal: [...alike(2, "instant", "time"), ["temporal", "duration"]],
    onTemporal: (caller, args, operate) =>
      args[1].type.id === "duration" ? moved(caller, args, -1, operate) : timeBetween(caller, args, operate),
  },
  {
    name: "multiply",
    symbol: "*",
    decimals: PRODUCT,
    temporal: [
      ["duration", "integer"],
      ["integer", "duration"],
    ],
    onTemporal(caller, [x, y], operate) {
      const [duration, factor] = isTemporal(x.type) ? [x, y] : [y, x];
      return operate([duration, promoted(factor, types.int64, caller)], duration.type);
    },
  },
];

const overflowDoc = (checked: boolean): string =>
  checked ? "Integer overflow is an error." : "Integers wrap on overflow.";

function binary({ name: plain, symbol, decimals, temporal, onTemporal }: Operation, checked: boolean): Declaration {
  const name = checked ? `${plain}_checked` : plain;
  const op = { name: `op_${plain}`, shader };
  const operate: Operate = (operands, type) => {
    if (!checked || isFloating(type) || isDecimal(type)) return apply(op, operands, type);
    const describe: Describe = ([x, y]) => `${name}: overflow: ${x} ${symbol} ${y} does not fit ${typeName(type)}`;
    const integers = isInteger(type) ? operands : operands.map(ticksOf);
    return apply({ name: `op_${name}`, shader: "numbers/checked", faults: [describe] }, integers, type);
  };
  return numberFunction({
    name,
    doc: `x ${symbol} y. ${overflowDoc(checked)}`,
    args: ["x", "y"],
    signatures: [["number", "number"], ...temporal],
    build(args, _, inTable) {
      const given = typesOf(args);
      if (given.some(isTemporal)) return onTemporal(name, args, operate);
      if (meetAsDecimals(given)) {
        if (inTable && passes38Digits(args, decimals)) return in38Digits(name, plain, symbol, args);
        const [operands, type] = decimalOperands(name, args, decimals);
        const areShort = type.id === "decimal128" && given.every((each) => digitsOf(each).precision <= 18);
        if (plain === "multiply" && areShort)
          return apply({ name: "op_multiply_short", shader: "numbers/decimal" }, operands, type);
        return operate(operands, type);
      }
      const operands = inCommonNumeric(args, name);
      return operate(operands, operands[0].type);
    },
  });
}

function unary(plain: "abs" | "negate", doc: string, checked: boolean): Declaration {
  const name = checked ? `${plain}_checked` : plain;
  const unsigned = name === "negate_checked" ? [] : (["unsigned"] as const);
  return numberFunction({
    name,
    doc: `${doc} ${overflowDoc(checked)}`,
    args: ["x"],
    signatures: alike(1, "signed", ...unsigned, "floating", "float16", "decimal", "duration"),
    build([x]) {
      const { type } = x;
      if (isFloating(type)) return apply({ name: `op_float_${plain}`, shader }, [x], type);
      if (!checked || isDecimal(type) || isUnsigned(type)) return apply({ name: `op_${plain}`, shader }, [x], type);
      const describe: Describe = ([value]) =>
        `${name}: overflow: the opposite of ${value} does not fit ${typeName(type)}`;
      return apply({ name: `op_${name}`, shader: "numbers/checked", faults: [describe] }, [x], type);
    },
  });
}

const sign = numberFunction({
  name: "sign",
  doc: "-1, 0 or 1, as x is negative, zero or positive. NaN stays NaN.",
  args: ["x"],
  signatures: alike(1, "number", "duration"),
  build([x]) {
    if (isFloating(x.type)) return apply({ name: "op_float_sign", shader }, [x], x.type);
    const type = isDecimal(x.type) ? types.int64 : types.int8;
    return apply({ name: "op_sign", shader, templates: [ctypeOf(type)] }, [x], type);
  },
});

export const arithmetic: Declaration[] = [
  ...[false, true].flatMap((checked) => [
    ...OPERATIONS.map((operation) => binary(operation, checked)),
    unary("negate", "-x.", checked),
    unary("abs", "The absolute value.", checked),
  ]),
  sign,
];
