// Arrow's implicit casts: the type in which arguments of unlike types meet.

import { widthOf } from "../../arrow/layout.js";
import {
  type DataType,
  type DecimalType,
  integerType,
  isBytes,
  isDecimal,
  isFloating,
  isInteger,
  isSigned,
  isString,
  isUnsigned,
  sameType,
  type TimeUnit,
  typeName,
  types,
} from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { apply, type RowExpr } from "../../primitives/rows/row-expr.js";
import { noKernel } from "../dispatch.js";
import { zoneOf } from "../temporal/clock.js";
import { inClass, type TypeClass } from "../type-class.js";
import { castTo } from "./cast/cast-to.js";
import { decimalOf, digitsOf, MOST_DIGITS, wordsFor } from "./cast/decimals.js";

const UNITS: readonly TimeUnit[] = ["s", "ms", "us", "ns"];

export const typesOf = (args: readonly RowExpr[]): DataType[] => args.map(({ type }) => type);

/** The widest float, if there is one; otherwise the narrowest integer that holds them all, or failing that int64. */
function commonNumeric(given: readonly DataType[]): DataType {
  if (given[0].id !== "float16" && !isDecimal(given[0]) && given.every(({ id }) => id === given[0].id)) return given[0];
  if (given.some((type) => type.id === "float64" || isDecimal(type))) return types.float64;
  if (!given.every(isInteger)) return types.float32;
  const widest = (test: (type: DataType) => boolean): number => Math.max(0, ...given.filter(test).map(widthOf));
  const [signed, unsigned] = [widest(isSigned), widest(isUnsigned)];
  return signed === 0 ? integerType(unsigned, false) : integerType(Math.min(8, Math.max(signed, 2 * unsigned)), true);
}

/** Whether numbers of these types meet as decimals. Beside a float, a decimal is a float64. */
export function meetAsDecimals(given: readonly DataType[]): boolean {
  return given.some(isDecimal) && !given.some(isFloating);
}

export function checkedDecimal(caller: string, words: number, precision: number, scale: number): DecimalType {
  if (precision <= MOST_DIGITS[words]) return decimalOf(words, precision, scale);
  throw new BroadheadError(
    "invalid",
    `${caller}: Decimal precision out of range [1, ${MOST_DIGITS[words]}]: ${precision}. ` +
      `Cast the arguments to fewer digits${words === 2 ? ", or to decimal256" : ""}.`,
  );
}

function commonDecimal(caller: string, given: readonly DataType[]): DecimalType {
  const digits = given.map(digitsOf);
  const scale = Math.max(0, ...digits.map((each) => each.scale));
  const precision = scale + Math.max(...digits.map((each) => each.precision - each.scale));
  return checkedDecimal(caller, precision > MOST_DIGITS[2] ? 4 : wordsFor(...given), precision, scale);
}

export function finestUnit(given: readonly DataType[]): TimeUnit {
  const places = given.map((type) => UNITS.indexOf("unit" in type ? type.unit : type.id === "date64" ? "ms" : "s"));
  return UNITS[Math.max(...places)];
}

/** A temporal type of the same kind in another unit. A date becomes a timestamp. */
export function withUnit(type: DataType, unit: TimeUnit): DataType {
  if (inClass(type, "time")) return { id: unit === "s" || unit === "ms" ? "time32" : "time64", unit };
  return "unit" in type ? { ...type, unit } : { id: "timestamp", unit };
}

function commonInstant(given: readonly DataType[]): DataType | undefined {
  const timestamps = given.filter(({ id }) => id === "timestamp");
  if (timestamps.length === 0) return types.date64;
  const oneZone = timestamps.every((type) => zoneOf(type) === zoneOf(timestamps[0]));
  return oneZone ? withUnit(timestamps[0], finestUnit(given)) : undefined;
}

function commonBytes(caller: string, given: readonly DataType[]): DataType {
  if (given.every(({ id }) => id === "fixed_size_binary")) {
    throw new BroadheadError(
      "type",
      `${caller}: All types must be compatible, but got ${given.map(typeName).join(", ")}.`,
    );
  }
  const kind = given.every(isString) ? "string" : "binary";
  if (given.some(({ id }) => id.startsWith("large_"))) return types[`large_${kind}`];
  return given.some(({ id }) => id.endsWith("_view")) ? types[`${kind}_view`] : types[kind];
}

/** The type that holds the values of all these, none of which is null or encoded. */
export function commonType(caller: string, given: readonly DataType[]): DataType {
  const all = (typeClass: TypeClass): boolean => given.every((type) => inClass(type, typeClass));
  if (all("number") && meetAsDecimals(given)) return commonDecimal(caller, given);
  if (given.every((type) => sameType(type, given[0]))) return given[0];
  if (all("number")) return commonNumeric(given);
  if (all("bytes")) return commonBytes(caller, given);
  if (all("time") || all("duration")) return withUnit(given[0], finestUnit(given));
  const instant = all("instant") && commonInstant(given);
  if (instant) return instant;
  const remedy = "Cast the values to one type.";
  if (!all("instant") && given.every(({ id }) => id === given[0].id)) {
    const names = given.map(typeName).join(", ");
    throw new BroadheadError("type", `${caller}: All types must be compatible, but got ${names}. ${remedy}`);
  }
  throw noKernel(caller, given, remedy);
}

/** An implicit cast. As in pyarrow, a value that it would change is an error. */
export function promoted(value: RowExpr, type: DataType, caller: string): RowExpr {
  // Row functions see every layout of bytes alike, so there is nothing to convert.
  const unchecked = isString(value.type) || !isString(type);
  if (
    isBytes(value.type) &&
    isBytes(type) &&
    type.id !== "fixed_size_binary" &&
    type.id !== value.type.id &&
    unchecked
  ) {
    return apply({ name: "op_identity", shader: "core/basic" }, [value], type);
  }
  return castTo(value, type, { caller });
}

export function inCommonNumeric(args: readonly RowExpr[], caller: string): RowExpr[] {
  const type = commonNumeric(typesOf(args));
  return args.map((arg) => promoted(arg, type, caller));
}

/** For the functions of real numbers: float32 if no argument is wider or of another kind, and otherwise float64. */
export function inCommonFloat(args: readonly RowExpr[], caller: string): RowExpr[] {
  const narrow = args.every(({ type }) => type.id === "float32" || type.id === "float16");
  return args.map((arg) => promoted(arg, narrow ? types.float32 : types.float64, caller));
}
