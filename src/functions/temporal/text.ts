// Dates and times to and from text, by a format.

import { showValue } from "../../arrow/infer.js";
import { NANOSECONDS } from "../../arrow/scalar-text.js";
import { type DataType, typeName, types } from "../../arrow/type.js";
import { DataBuffer, lasting } from "../../device/buffer.js";
import { BroadheadError } from "../../errors.js";
import { writtenBytes } from "../../primitives/map-bytes.js";
import { apply, parameter, type RowExpr, table } from "../../primitives/rows/row-expr.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { alike } from "../type-class.js";
import { clockTime, ofPeriod, requiredZone, signed, tickOf, zoneOffset } from "./clock.js";
import { type CompiledFormat, formatForReading, formatForWriting, NAMES } from "./time-format.js";

const shader = "time/time_text";
let names: DataBuffer | undefined;

function formatArguments({ words, steps }: CompiledFormat): RowExpr[] {
  const loadNames = (): DataBuffer => (names ??= lasting(() => DataBuffer.of(NAMES)));
  return [table("uint", () => DataBuffer.of(words)), parameter(steps, types.uint32), table("uchar", loadNames)];
}

const strftime = rowFunction({
  name: "strftime",
  doc: "Dates and times as text, on their zone's clock. %S has the decimals of the unit.",
  args: ["timestamps"],
  signatures: alike(1, "date", "time", "timestamp"),
  limit: "Only the C locale.",
  options: optionsClass("StrftimeOptions", {
    format: option.string("As in C's strftime.", "%Y-%m-%dT%H:%M:%S"),
    locale: option.string('Only "C".', "C"),
  }),
  build([value], { format, locale }) {
    if (!/^(C|POSIX)(\.utf-?8)?$/i.test(locale)) {
      throw new BroadheadError("invalid", `strftime: Cannot find locale ${JSON.stringify(locale)}. Only "C" is known.`);
    }
    const compiled = formatForWriting(format, String(NANOSECONDS.s / tickOf(value.type)).length - 1);
    const zone =
      compiled.has("OFFSET") || compiled.has("ABBREVIATION")
        ? requiredZone(`strftime ${JSON.stringify(format)}`, value.type)
        : undefined;
    const offset = zoneOffset(value);
    const abbreviation =
      zone && compiled.has("ABBREVIATION") ? ofPeriod("abbreviation", value, zone, types.uint64) : parameter(0);
    const args = [clockTime(value, offset), offset, abbreviation, ...formatArguments(compiled)];
    return writtenBytes({ name: "op_strftime", shader }, args, types.string);
  },
});

const strptime = rowFunction({
  name: "strptime",
  doc: "Timestamps from text, all of which must fit the format. With %z they are in UTC.",
  args: ["strings"],
  signatures: alike(1, "string"),
  limit: "Only the C locale.",
  options: optionsClass("StrptimeOptions", {
    format: option.string("As in C's strptime."),
    unit: option.choice("The unit of the result.", ["s", "ms", "us", "ns"]),
    errorIsNull: option.bool("Whether a text that does not fit gives a null, or else an error.", false),
  }),
  build([text], { format, unit, errorIsNull }) {
    const compiled = formatForReading(format);
    const type: DataType = compiled.has("OFFSET")
      ? { id: "timestamp", unit, timezone: "UTC" }
      : { id: "timestamp", unit };
    const failure =
      (why: string) =>
      ([given]: readonly unknown[]): string =>
        `strptime: Failed to parse string: ${showValue(given)} as a scalar of type ${typeName(type)}: ${why}`;
    const faults = [failure(`it does not fit the format ${JSON.stringify(format)}`), failure("it is out of range")];
    const args = [
      text,
      ...formatArguments(compiled),
      signed(NANOSECONDS.s / tickOf(type)),
      parameter(!errorIsNull, types.bool),
    ];
    return apply({ name: "op_strptime", shader, nulls: "make", faults, guarded: true }, args, type);
  },
});

export const texts: Declaration[] = [strftime, strptime];
