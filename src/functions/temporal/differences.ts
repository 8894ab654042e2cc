// Differences between dates and times, and moving them by intervals.

import { NANOSECONDS } from "../../arrow/scalar-text.js";
import { type DataType, typeName, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { ctypeOf } from "../../primitives/rows/ctype.js";
import { apply, type RowExpr } from "../../primitives/rows/row-expr.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { alike, type Signature } from "../type-class.js";
import { clockTime, ofClock, outOfRange, signed, tickOf, ticksIn, zoneOf } from "./clock.js";
import { checkedWeekStart, dayOfWeekOptions } from "./parts.js";
import { zoneNamed } from "./zone-table.js";

const DATED = alike(2, "date", "timestamp");
const DATED_OR_TIMED: Signature[] = [...DATED, ["time", "time"]];
const args = ["start", "end"];

function clocksOf(caller: string, [start, end]: readonly RowExpr[]): RowExpr[] {
  if (zoneOf(start.type) === zoneOf(end.type)) return [clockTime(start), clockTime(end)];
  throw new BroadheadError(
    "type",
    `${caller} counts on one zone's clock, but got ${typeName(start.type)} and ${typeName(end.type)}. Give both the same zone.`,
  );
}

function difference(
  name: string,
  doc: string,
  signatures: Signature[],
  op: string,
  type: DataType,
  templates?: string[],
): Declaration {
  return rowFunction({
    name,
    doc,
    args,
    signatures,
    build: (given) => ofClock(op, clocksOf(name, given), type, templates),
  });
}

const crossed = (unit: string): string =>
  `How many ${unit} boundaries lie between start and end, on their zone's clock.`;

function inMonths(unit: string, months: number): Declaration {
  return difference(`${unit}s_between`, crossed(unit), DATED, "months_between", types.int64, ["long", `${months}l`]);
}

function inUnits(unit: string, nanoseconds: number, signatures = DATED_OR_TIMED): Declaration {
  return difference(`${unit}s_between`, crossed(unit), signatures, "units_between", types.int64, [`${nanoseconds}l`]);
}

export function movedByInterval(value: RowExpr, interval: RowExpr): RowExpr {
  const { type } = value;
  const step = type.id === "timestamp" ? tickOf(type) : NANOSECONDS.day;
  const tooFine = (): string => `add_interval: the interval has a part finer than ${typeName(type)} holds`;
  const op = {
    name: "op_add_interval",
    shader: "time/clock",
    templates: [ctypeOf(type), ticksIn("day", type), `${step}l`],
    faults: [tooFine, outOfRange("add_interval", type)],
    guarded: true,
  };
  return apply(op, [zoneNamed(zoneOf(type) ?? "UTC").table, value, interval], type);
}

const addInterval = rowFunction({
  name: "add_interval",
  doc: "Moves by months, to a shorter month's last day if need be, and by days on the zone's clock; then by elapsed time.",
  args: ["values", "interval"],
  signatures: [
    ["date", "interval"],
    ["timestamp", "interval"],
  ],
  build: ([value, interval]) => movedByInterval(value, interval),
});

export const differences: Declaration[] = [
  inMonths("year", 12),
  inMonths("quarter", 3),
  inMonths("month", 1),
  rowFunction({
    name: "weeks_between",
    doc: crossed("week"),
    args,
    signatures: DATED,
    options: dayOfWeekOptions,
    build: (given, { weekStart }) =>
      ofClock("weeks_between", [
        ...clocksOf("weeks_between", given),
        signed(checkedWeekStart("weeks_between", weekStart)),
      ]),
  }),
  inUnits("day", 86400e9, DATED),
  inUnits("hour", 3600e9),
  inUnits("minute", 60e9),
  inUnits("second", 1e9),
  inUnits("millisecond", 1e6),
  inUnits("microsecond", 1e3),
  inUnits("nanosecond", 1),
  difference(
    "month_interval_between",
    "The difference of the months, as an interval.",
    DATED,
    "months_between",
    types.month_interval,
    ["int", "1l"],
  ),
  difference(
    "day_time_interval_between",
    "The differences of the days and of the times of day, as an interval.",
    DATED_OR_TIMED,
    "day_time_between",
    types.day_time_interval,
  ),
  difference(
    "month_day_nano_interval_between",
    "The differences of the months, the days of the month and the times of day, as an interval.",
    DATED_OR_TIMED,
    "month_day_nano_between",
    types.month_day_nano_interval,
  ),
  addInterval,
];
