// Casts from numbers and times to strings, and back.

import { NANOSECONDS } from "../../../arrow/scalar-text.js";
import { type DataType, isDecimal, isFloating, isInteger, typeName, types } from "../../../arrow/type.js";
import { writtenBytes } from "../../../primitives/map-bytes.js";
import { converted } from "../../../primitives/rows/basic-ops.js";
import { ctypeOf } from "../../../primitives/rows/ctype.js";
import { apply, parameter, type RowExpr, type RowOp } from "../../../primitives/rows/row-expr.js";
import { tickOf, zoneOf, zoneOffset } from "../../temporal/clock.js";
import { inClass } from "../../type-class.js";
import type { Describe } from "../operands.js";
import { digitCount, onWideDecimal, wordsFor } from "./decimals.js";
import { withoutFloat16 } from "./numbers.js";
import { type CastRules, unsupportedCast } from "./rules.js";
import { tens } from "./tens.js";

/** How many decimals of a second a unit has. */
const decimalsOf = (type: DataType): number => String(NANOSECONDS.s / tickOf(type)).length - 1;
const ticksPerDay = (type: DataType): string => `${NANOSECONDS.day / tickOf(type)}l`;

export function printed(value: RowExpr, to: DataType, rules: CastRules): RowExpr {
  const from = value.type;
  const number = (kind: string, ...args: RowExpr[]): RowExpr =>
    writtenBytes({ name: `op_print_${kind}`, shader: "text/print_numbers" }, args, to);
  const time = (kind: string, template: string | number, ...args: RowExpr[]): RowExpr =>
    writtenBytes({ name: `op_print_${kind}`, shader: "time/iso_text", templates: [template] }, [value, ...args], to);

  if (from.id === "bool") return number("bool", value);
  if (isInteger(from) || from.id === "duration") return number("integer", value);
  // Like pyarrow, this gives a float16 the digits of the same float64.
  if (from.id === "float16") return number("float", converted(withoutFloat16(value), types.float64), tens);
  if (isFloating(from)) return number("float", value, tens);
  if (isDecimal(from)) return onWideDecimal(value, (wide, { scale }) => number("decimal", wide, digitCount(scale)));
  if (inClass(from, "date")) return time("date", ticksPerDay(from));
  if (inClass(from, "time")) return time("time", decimalsOf(from));
  if (from.id !== "timestamp") throw unsupportedCast(from, to, rules);
  const zone = zoneOf(from);
  if (!zone) return time("timestamp", decimalsOf(from));
  return time("zoned", decimalsOf(from), zoneOffset(value), parameter(zone === "UTC", types.bool));
}

const LONGEST_QUOTED = 100;

export function parsed(value: RowExpr, to: DataType, rules: CastRules): RowExpr {
  const failure =
    (reason: string): Describe =>
    ([given]) => {
      const text = typeof given === "string" ? given : new TextDecoder().decode(given as Uint8Array);
      const quoted = text.length > LONGEST_QUOTED ? `${text.slice(0, LONGEST_QUOTED)}…` : text;
      return `${rules.caller}: Failed to parse string: '${quoted}' as a scalar of type ${typeName(to)}${reason}`;
    };
  const parse = (
    kind: string,
    templates: RowOp["templates"],
    args: RowExpr[] = [],
    reasons: string[] = [],
  ): RowExpr => {
    const shader = kind === "date" || kind === "timestamp" ? "time/iso_text" : "text/parse_numbers";
    const op = { name: `op_parse_${kind}`, shader, templates, faults: ["", ...reasons].map(failure), heavy: true };
    return apply(op, [value, ...args], to);
  };

  if (to.id === "bool") return parse("bool", []);
  if (isInteger(to)) return parse("integer", [ctypeOf(to)]);
  if (isFloating(to)) return parse("float", [ctypeOf(to)], [tens]);
  if (isDecimal(to)) {
    const args = [digitCount(to.precision), digitCount(to.scale), parameter(!!rules.allowDecimalTruncate, types.bool)];
    const reasons = [": it does not fit in precision", ": rescaling it would cause data loss"];
    return parse("decimal", [ctypeOf(to), wordsFor(to)], args, reasons);
  }
  if (inClass(to, "date")) return parse("date", [ctypeOf(to), ticksPerDay(to)]);
  if (to.id !== "timestamp") throw unsupportedCast(value.type, to, rules);
  const reason = zoneOf(to)
    ? ": expected a zone offset. For local times, cast to a timestamp without a zone and then use assume_timezone"
    : ": expected no zone offset. Cast to a timestamp with a zone";
  return parse("timestamp", [decimalsOf(to)], [parameter(!!zoneOf(to), types.bool)], [reason]);
}
