// From a temporal value to what a clock in its zone shows.

import { NANOSECONDS } from "../../arrow/scalar-text.js";
import { type DataType, typeName, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { apply, parameter, type RowExpr } from "../../primitives/rows/row-expr.js";
import { zoneNamed } from "./zone-table.js";

/** The nanoseconds in one step of a temporal type. */
export function tickOf(type: DataType): bigint {
  return NANOSECONDS["unit" in type ? type.unit : type.id === "date32" ? "day" : "ms"];
}

/** The type's ticks in a day or a second, as a template argument. */
export function ticksIn(span: "day" | "s", type: DataType): string {
  return `${NANOSECONDS[span] / tickOf(type)}l`;
}

export const zoneOf = (type: DataType): string | undefined => (type.id === "timestamp" && type.timezone) || undefined;

export function requiredZone(caller: string, type: DataType): string {
  const zone = zoneOf(type);
  if (zone) return zone;
  throw new BroadheadError(
    "invalid",
    `${caller}: Timezone not present in ${typeName(type)}. Give it one with assume_timezone.`,
  );
}

export const signed = (value: number | bigint): RowExpr => parameter(value, types.int64);

/** A member of the zone's period at each instant. */
export function ofPeriod(
  member: "offset" | "is_dst" | "abbreviation",
  value: RowExpr,
  zone: string,
  type: DataType,
): RowExpr {
  const find = { name: "op_zone_period", shader: "time/zone", templates: [ticksIn("s", value.type)], heavy: true };
  const period = apply(find, [zoneNamed(zone).table, value], types.null, "ZonePeriod");
  return apply({ name: `op_period_${member}`, shader: "time/zone" }, [period], type);
}

/** The seconds by which the clocks of the value's zone are ahead of UTC at each instant; 0 without a zone. */
export function zoneOffset(value: RowExpr): RowExpr {
  const zone = zoneOf(value.type) ?? "UTC";
  const { fixed } = zoneNamed(zone);
  return fixed ? signed(fixed.offset) : ofPeriod("offset", value, zone, types.int64);
}

/** A date, time or timestamp as a `ClockTime` of shaders/rows/time/clock.metal. */
export function clockTime(value: RowExpr, offset: RowExpr = zoneOffset(value)): RowExpr {
  const op = { name: "op_clock_time", shader: "time/clock", templates: [ticksIn("day", value.type)], heavy: true };
  return apply(op, [value, offset], types.null, "ClockTime");
}

/** A function of shaders/rows/time/clock.metal. */
export function ofClock(
  name: string,
  args: readonly RowExpr[],
  type: DataType = types.int64,
  templates?: readonly string[],
): RowExpr {
  return apply({ name: `op_${name}`, shader: "time/clock", templates }, args, type);
}

export function outOfRange(caller: string, type: DataType): (values: readonly unknown[]) => string {
  return () => `${caller}: the result lies outside the range of ${typeName(type)}`;
}
