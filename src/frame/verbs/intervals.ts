// Reading the lengths of time that verbs take, such as "90d".

import { showValue } from "../../arrow/infer.js";
import { INTERVAL_SYNTAX, parseInterval } from "../../arrow/interval-text.js";
import { type DataType, isInteger, typeName } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { type OptionField, option } from "../../functions/options.js";

export type Length = string | number | bigint;

export const lengthOption = (doc: string): OptionField<Length> =>
  option.other(doc, 'text such as "90d", or a number', (value) =>
    ["string", "number", "bigint"].includes(typeof value) ? (value as Length) : undefined,
  );

/** The months, days and nanoseconds of a length for a column of times. For integers, the last part counts their values. */
export function partsOfLength(what: string, given: Length, type: DataType): [bigint, bigint, bigint] {
  const refuse = (reason: string): never => {
    throw new BroadheadError(
      "invalid",
      `${what} cannot be ${showValue(given)} for a column of ${typeName(type)}. ${reason}`,
    );
  };
  if (typeof given !== "string") {
    if (!isInteger(type)) refuse('Give it a unit, as in "90s" or "2d".');
    const isWhole = typeof given === "bigint" ? BigInt.asIntN(64, given) === given : Number.isSafeInteger(given);
    return isWhole ? [0n, 0n, BigInt(given)] : refuse("It must be a whole number.");
  }
  const { months, days, nanoseconds, steps } = parseInterval(given) ?? refuse(INTERVAL_SYNTAX);
  if (!isInteger(type))
    return steps === 0n ? [BigInt(months), BigInt(days), nanoseconds] : refuse("The unit i is only for integers.");
  return months || days || nanoseconds ? refuse('Write a number, or use the unit i, as in "10i".') : [0n, 0n, steps];
}
