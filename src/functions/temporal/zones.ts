// Moving between instants and the clocks of a zone.

import { fromValues } from "../../arrow/build.js";
import { formatValues } from "../../arrow/format.js";
import { type DataType, type TimestampType, typeName, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { converted } from "../../primitives/rows/basic-ops.js";
import { apply, parameter, retype } from "../../primitives/rows/row-expr.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { alike } from "../type-class.js";
import { ofPeriod, outOfRange, requiredZone, ticksIn, zoneOf, zoneOffset } from "./clock.js";
import { zoneNamed } from "./zone-table.js";

const signatures = alike(1, "timestamp");
const CHOICES = ["raise", "earliest", "latest"] as const;

function inZone(type: DataType, timezone?: string): TimestampType {
  const { unit } = type as TimestampType;
  return timezone ? { id: "timestamp", unit, timezone } : { id: "timestamp", unit };
}

const timezone = option.string('A name such as "Europe/Paris", or an offset such as "+05:30".');

const assumeTimezone = rowFunction({
  name: "assume_timezone",
  doc: "The instants at which a zone's clocks show these times.",
  args: ["timestamps"],
  signatures,
  options: optionsClass("AssumeTimezoneOptions", {
    timezone,
    ambiguous: option.choice("What to do with a time that the clocks show twice.", CHOICES, "raise"),
    nonexistent: option.choice("What to do with a time that they skip.", CHOICES, "raise"),
  }),
  build([value], { timezone, ambiguous, nonexistent }) {
    const { type } = value;
    if (zoneOf(type)) {
      throw new BroadheadError(
        "invalid",
        `assume_timezone: Timestamps already have a timezone: ${typeName(type)}. To change it, use to_timezone.`,
      );
    }
    const refusal =
      (what: string, remedy: string) =>
      ([, time]: readonly unknown[]): string =>
        `assume_timezone: Timestamp ${what} in timezone ${JSON.stringify(timezone)}: ${formatValues(fromValues([time], type))}. Set ${remedy} to "earliest" or "latest"`;
    const faults = [
      refusal("is ambiguous", "ambiguous"),
      refusal("doesn't exist", "nonexistent"),
      outOfRange("assume_timezone", type),
    ];
    const op = {
      name: "op_assume_timezone",
      shader: "time/zone",
      templates: [ticksIn("s", type)],
      faults,
      heavy: true,
    };
    const choices = [ambiguous, nonexistent].map((choice) => parameter(CHOICES.indexOf(choice), types.uint32));
    return apply(op, [zoneNamed(timezone).table, value, ...choices], inZone(type, timezone));
  },
});

export const zones: Declaration[] = [
  assumeTimezone,
  rowFunction({
    name: "local_timestamp",
    doc: "What the zone's clocks show at each instant, as a timestamp without a zone.",
    args: ["values"],
    signatures,
    build([value]) {
      const { type } = value;
      if (!zoneOf(type)) return value;
      const faults = [outOfRange("local_timestamp", type)];
      const op = { name: "op_local_timestamp", shader: "time/zone", templates: [ticksIn("s", type)], faults };
      return apply(op, [value, zoneOffset(value)], inZone(type));
    },
  }),
  rowFunction({
    name: "to_timezone",
    doc: "The same instants, shown in another zone.",
    args: ["timestamps"],
    signatures,
    options: optionsClass("TimezoneOptions", { timezone }),
    build([value], { timezone }) {
      requiredZone("to_timezone", value.type);
      zoneNamed(timezone);
      return retype(value, inZone(value.type, timezone));
    },
  }),
  rowFunction({
    name: "is_dst",
    doc: "Whether the zone is on daylight saving time.",
    args: ["values"],
    signatures,
    build: ([value]) => ofPeriod("is_dst", value, requiredZone("is_dst", value.type), types.bool),
  }),
  rowFunction({
    name: "utc_offset",
    doc: "The seconds by which the zone's clocks are ahead of UTC.",
    args: ["values"],
    signatures,
    build: ([value]) =>
      converted(ofPeriod("offset", value, requiredZone("utc_offset", value.type), types.int64), types.int32),
  }),
];
