// Quotients and remainders.

import { type DataType, isDecimal, isFloating, typeName, types } from "../../arrow/type.js";
import { converted } from "../../primitives/rows/basic-ops.js";
import { apply, type RowExpr } from "../../primitives/rows/row-expr.js";
import type { Declaration } from "../declaration.js";
import type { Signature } from "../type-class.js";
import { decimalOf, digitsOf, rescaled } from "./cast/decimals.js";
import { ticksOf } from "./cast/temporal.js";
import { alignedIn76Digits, quotientIn38Digits } from "./decimal-checked.js";
import { ALIGNED, type DecimalRule, decimalOperands, passes38Digits, QUOTIENT } from "./decimal-operands.js";
import { type Describe, numberFunction } from "./operands.js";
import { commonType, inCommonNumeric, meetAsDecimals, promoted, typesOf } from "./promote.js";

const shader = "numbers/division";

function operandsOf(caller: string, args: readonly RowExpr[], rule: DecimalRule): [readonly RowExpr[], DataType] {
  const given = typesOf(args);
  if (given[1].id === "duration") {
    const type = commonType(caller, given);
    return [args.map((arg) => converted(ticksOf(promoted(arg, type, caller)), types.float64)), types.float64];
  }
  if (given[0].id === "duration") return [[args[0], promoted(args[1], types.int64, caller)], given[0]];
  if (meetAsDecimals(given)) return decimalOperands(caller, args, rule);
  const operands = inCommonNumeric(args, caller);
  return [operands, operands[0].type];
}

function division(plain: "divide" | "modulo" | "remainder", doc: string, checked: boolean): Declaration {
  const name = checked ? `${plain}_checked` : plain;
  const divides = plain === "divide";
  const [op, templates] = divides ? ["divide", []] : ["remainder", [plain === "modulo"]];
  const rule = divides ? QUOTIENT : ALIGNED;
  const durations: Signature[] = [
    ["duration", "integer"],
    ["duration", "duration"],
  ];
  const byZero: Describe = () => `${name}: divide by zero`;
  const errors = checked
    ? "A zero divisor or an overflow is an error."
    : "A zero divisor is an error, except for floats.";
  const build = (args: readonly RowExpr[]): RowExpr => {
    const [[x, y], type] = operandsOf(name, args, rule);
    if (isFloating(type)) {
      const divisor = checked ? apply({ name: "op_nonzero_divisor", shader, faults: [byZero] }, [x, y], type) : y;
      return apply({ name: `op_float_${op}`, shader, templates, detours: !divides }, [x, divisor], type);
    }
    const overflow: Describe = ([a, b]) => `${name}: overflow: ${a} / ${b} does not fit ${typeName(type)}`;
    const exact = { name: `op_${op}`, shader, templates: [...templates, checked], faults: [byZero, overflow] };
    return apply({ ...exact, heavy: isDecimal(type) }, [x, y], type);
  };
  return numberFunction({
    name,
    doc: `${doc} ${errors}`,
    args: ["dividend", "divisor"],
    signatures: [["number", "number"], ...(divides ? durations : [])],
    build(args, _, inTable) {
      if (!inTable || !meetAsDecimals(typesOf(args)) || !passes38Digits(args, rule)) return build(args);
      if (divides) return quotientIn38Digits(name, args, byZero);
      const remainder = build(alignedIn76Digits(name, args));
      return rescaled(remainder, decimalOf(2, 38, digitsOf(remainder.type).scale), { caller: name });
    },
  });
}

export const divisions: Declaration[] = [false, true].flatMap((checked) => [
  division("divide", "The quotient. That of integers or decimals is rounded towards zero.", checked),
  division("modulo", "The remainder with the divisor's sign, as Python's % gives.", checked),
  division("remainder", "The remainder with the dividend's sign, as JavaScript's % gives.", checked),
]);
