// The functions of real numbers. Integers and decimals are read as float64. docs/numbers.md has their errors.

import { isInteger, typeName, types } from "../../arrow/type.js";
import { apply, parameter, type RowExpr, type RowOp } from "../../primitives/rows/row-expr.js";
import type { Declaration } from "../declaration.js";
import { alike } from "../type-class.js";
import { type Describe, numberFunction } from "./operands.js";
import { inCommonFloat, inCommonNumeric } from "./promote.js";

/** Where a checked function raises. */
interface Domain {
  /** Completes "It is an error if". */
  readonly doc: string;
  /** The first operand, with a fault wherever the operands are outside. */
  check(caller: string, operands: readonly RowExpr[]): RowExpr;
}

function between(lowest: number, highest: number, doc: string, problem = (_: number) => "domain error"): Domain {
  return {
    doc,
    check(caller, [x]) {
      const describe: Describe = ([value]) => `${caller}: ${problem(value as number)}: ${value}`;
      const limits = [lowest, highest].map((limit) => parameter(limit, types.float64));
      return apply({ name: "op_in_domain", shader: "numbers/exponential", faults: [describe] }, [x, ...limits], x.type);
    },
  };
}

const ENDLESS = Number.POSITIVE_INFINITY;
const BELOW_ONE = 1 - 2 ** -53;
const logarithmOf = (isZero: boolean): string => `logarithm of ${isZero ? "zero" : "negative number"}`;

const FINITE = between(-Number.MAX_VALUE, Number.MAX_VALUE, "x is infinite");
const UNIT = between(-1, 1, "x is below -1 or above 1");
const POSITIVE = between(Number.MIN_VALUE, ENDLESS, "x is zero or negative", (x) => logarithmOf(x === 0));
const BOTH_POSITIVE: Domain = {
  doc: "x or b is zero or negative",
  check(caller, operands) {
    const describe: Describe = ([x, b]) => `${caller}: ${logarithmOf(x === 0 || b === 0)}: ${x} in base ${b}`;
    return apply(
      { name: "op_both_positive", shader: "numbers/exponential", faults: [describe] },
      operands,
      operands[0].type,
    );
  },
};

/** Declares the function and, if it has a domain, its checked form. */
function real(op: Omit<RowOp, "name">, name: string, doc: string, domain?: Domain, args = ["x"]): Declaration[] {
  const declare = (declared: string, check?: Domain): Declaration =>
    numberFunction({
      name: declared,
      doc: check ? `${doc} It is an error if ${check.doc}.` : doc,
      args,
      costsLike: op.heavy ? (op.detours ? "sin" : "ln") : undefined,
      signatures: alike(args.length, "floating", "number"),
      build(given) {
        const [x, ...others] = inCommonFloat(given, declared);
        return apply({ ...op, name: `op_${name}` }, [check?.check(declared, [x, ...others]) ?? x, ...others], x.type);
      },
    });
  return domain ? [declare(name), declare(`${name}_checked`, domain)] : [declare(name)];
}

const exponential = { shader: "numbers/exponential", heavy: true };
const hyperbolic = { shader: "numbers/hyperbolic", heavy: true };
const trigonometric = { shader: "numbers/trigonometric", heavy: true };
const periodic = { ...trigonometric, detours: true };

function power(name: string, checked: boolean): Declaration {
  return numberFunction({
    name,
    doc: `base ^ exponent. Among integers, a negative exponent is an error, and overflow ${checked ? "is too" : "wraps"}.`,
    args: ["base", "exponent"],
    costsLike: "ln",
    signatures: alike(2, "floating", "number"),
    build(args) {
      const operands = inCommonNumeric(args, name);
      const { type } = operands[0];
      if (!isInteger(type)) return apply({ ...exponential, name: "op_power" }, operands, type);
      const faults: Describe[] = [
        ([x, y]) => `${name}: integers to negative integer powers are not allowed: ${x} ^ ${y}. Cast to a float first`,
        ([x, y]) => `${name}: overflow: ${x} ^ ${y} does not fit ${typeName(type)}`,
      ];
      const op = { name: "op_integer_power", shader: "numbers/checked", templates: [checked], faults, heavy: true };
      return apply(op, operands, type);
    },
  });
}

export const elementary: Declaration[] = [
  power("power", false),
  power("power_checked", true),
  ...real(
    { shader: "numbers/exponential" },
    "sqrt",
    "The square root.",
    between(0, ENDLESS, "x is negative", () => "square root of negative number"),
  ),
  ...real(exponential, "hypot", "The root of x^2 + y^2, without overflow on the way.", undefined, ["x", "y"]),
  ...real(exponential, "exp", "e to the given power.", undefined, ["exponent"]),
  ...real(exponential, "expm1", "e to the given power, less 1. It is accurate near 0.", undefined, ["exponent"]),
  ...real(exponential, "ln", "The natural logarithm.", POSITIVE),
  ...real(exponential, "log2", "The logarithm in base 2.", POSITIVE),
  ...real(exponential, "log10", "The logarithm in base 10.", POSITIVE),
  ...real(
    exponential,
    "log1p",
    "The natural logarithm of 1 + x. It is accurate near 0.",
    between(-BELOW_ONE, ENDLESS, "x is -1 or less", (x) => logarithmOf(x === -1)),
  ),
  ...real(exponential, "logb", "The logarithm in base b.", BOTH_POSITIVE, ["x", "b"]),
  ...real(periodic, "sin", "The sine of an angle in radians.", FINITE),
  ...real(periodic, "cos", "The cosine of an angle in radians.", FINITE),
  ...real(periodic, "tan", "The tangent of an angle in radians.", FINITE),
  ...real(trigonometric, "asin", "The inverse sine, in radians.", UNIT),
  ...real(trigonometric, "acos", "The inverse cosine, in radians.", UNIT),
  ...real(trigonometric, "atan", "The inverse tangent, in radians."),
  ...real(trigonometric, "atan2", "The angle of the point (x, y), from -pi to pi.", undefined, ["y", "x"]),
  ...real(hyperbolic, "sinh", "The hyperbolic sine."),
  ...real(hyperbolic, "cosh", "The hyperbolic cosine."),
  ...real(hyperbolic, "tanh", "The hyperbolic tangent."),
  ...real(hyperbolic, "asinh", "The inverse hyperbolic sine."),
  ...real(hyperbolic, "acosh", "The inverse hyperbolic cosine.", between(1, ENDLESS, "x is below 1")),
  ...real(
    hyperbolic,
    "atanh",
    "The inverse hyperbolic tangent.",
    between(-BELOW_ONE, BELOW_ONE, "x is not strictly between -1 and 1"),
  ),
];
