// Rounding dates and times. The grids are those of shaders/rows/time/round_time.metal.

import { NANOSECONDS } from "../../arrow/scalar-text.js";
import { type DataType, typeName, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { ctypeOf } from "../../primitives/rows/ctype.js";
import { apply, parameter, type RowExpr } from "../../primitives/rows/row-expr.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { castTo } from "../numbers/cast/cast-to.js";
import { type OptionsOf, option, optionsClass } from "../options.js";
import { alike, inClass } from "../type-class.js";
import { outOfRange, signed, tickOf, ticksIn, zoneOf } from "./clock.js";
import { zoneNamed } from "./zone-table.js";

const UNITS = [
  "nanosecond",
  "microsecond",
  "millisecond",
  "second",
  "minute",
  "hour",
  "day",
  "week",
  "month",
  "quarter",
  "year",
] as const;
/** In nanoseconds, up to a week. */
const LENGTHS = [1, 1e3, 1e6, 1e9, 60e9, 3600e9, 86400e9, 604800e9].map(BigInt);
const MONTHS: Readonly<Record<string, bigint>> = { month: 1n, quarter: 3n, year: 12n };

const roundOptions = optionsClass("RoundTemporalOptions", {
  multiple: option.integer("How many units lie between the points of the grid.", 1),
  unit: option.choice("The unit.", UNITS, "day"),
  weekStartsMonday: option.bool("Whether weeks start on Monday, or else on Sunday.", true),
  ceilIsStrictlyGreater: option.bool("Whether the ceiling of a point on the grid is the next one.", false),
  calendarBasedOrigin: option.bool(
    "Whether the grid starts afresh with each next larger unit, or else in 1970.",
    false,
  ),
});

type Grid = [name: string, step: bigint, origin: bigint];

function gridOf(type: DataType, options: OptionsOf<typeof roundOptions>): Grid {
  const { unit, weekStartsMonday } = options;
  const multiple = BigInt(options.multiple);
  const afresh = options.calendarBasedOrigin && multiple > 1n;
  if (unit === "year") return ["MONTHS", 12n * multiple, 0n];
  if (unit in MONTHS) return [afresh ? "MONTHS_IN_YEAR" : "MONTHS", MONTHS[unit] * multiple, 1970n * 12n];

  const tick = tickOf(type);
  const [length, larger] = LENGTHS.slice(UNITS.indexOf(unit));
  if (length < tick) return ["FINE", afresh ? 1n : multiple, tick / length];
  const step = (multiple * length) / tick;
  if (unit === "week" && !inClass(type, "duration")) {
    if (afresh) return ["IN_WEEK_YEAR", step, weekStartsMonday ? 1n : 7n];
    return ["EVEN", step, step - ((weekStartsMonday ? 3n : 4n) * NANOSECONDS.day) / tick];
  }
  if (!afresh) return ["EVEN", step, 0n];
  return unit === "day" ? ["IN_MONTH", step, 0n] : ["IN_UNIT", step, larger / tick];
}

type Mode = "floor" | "ceil" | "round";

function rounded(mode: Mode, value: RowExpr, options: OptionsOf<typeof roundOptions>): RowExpr {
  const name = `${mode}_temporal`;
  const rules = { caller: name, allowTimeTruncate: true };
  const { type } = value;
  // A date64 must stay a whole number of days.
  if (type.id === "date64") return castTo(rounded(mode, castTo(value, types.date32, rules), options), type, rules);
  const { multiple, unit } = options;
  if (multiple < 1 || multiple >= 2 ** 31) {
    throw new BroadheadError("invalid", `${name}: multiple must be from 1 to 2^31 - 1, not ${multiple}.`);
  }
  if (inClass(type, "duration") && (unit in MONTHS || options.calendarBasedOrigin)) {
    const what = unit in MONTHS ? `the unit ${unit}` : "a calendar-based origin";
    throw new BroadheadError("invalid", `${name}: a duration has no place in the calendar, so ${what} does not apply.`);
  }
  const [grid, step, origin] = gridOf(type, options);
  const span = unit in MONTHS ? (step * 31n * NANOSECONDS.day) / tickOf(type) : step;
  if (span >= 2n ** 62n || (unit in MONTHS && step > 120_000n)) {
    throw new BroadheadError("invalid", `${name}: ${multiple} ${unit}s is too long a step for ${typeName(type)}.`);
  }
  // Arrow's ceiling always moves on in these units.
  const strict = options.ceilIsStrictlyGreater || unit in MONTHS;
  const args = [value, signed(step), signed(origin), parameter(strict, types.bool)];
  const templates = [`TIME_${mode.toUpperCase()}`, `GRID_${grid}`, ticksIn("day", type)];
  const op = { shader: "time/round_time", faults: [outOfRange(name, type)], heavy: true };
  const zone = zoneNamed(zoneOf(type) ?? "UTC");
  return zone.fixed?.offset === 0
    ? apply(
        { ...op, name: "op_round_time", templates: [ctypeOf(type), ...templates] },
        [...args, parameter(inClass(type, "time"), types.bool)],
        type,
      )
    : apply({ ...op, name: "op_round_zoned", templates, guarded: true }, [zone.table, ...args], type);
}

function rounding(mode: Mode, doc: string): Declaration {
  return rowFunction({
    name: `${mode}_temporal`,
    doc,
    args: ["timestamps"],
    signatures: alike(1, "date", "time", "timestamp", "duration"),
    options: roundOptions,
    build: ([value], options) => rounded(mode, value, options),
  });
}

export const roundings: Declaration[] = [
  rounding("floor", "The last point of a grid on the zone's clock that is not later."),
  rounding("ceil", "The first point of a grid on the zone's clock that is not earlier."),
  rounding("round", "The nearest point of a grid on the zone's clock; the later one at a tie."),
];
