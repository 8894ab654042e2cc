// The parts of dates and times, on the clock of their zone.

import { arrayData } from "../../arrow/data.js";
import { type DataType, structOf, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { evaluate } from "../../primitives/evaluate.js";
import { materialised, parameter, type RowExpr } from "../../primitives/rows/row-expr.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { alike, type Signature } from "../type-class.js";
import { clockTime, ofClock, signed } from "./clock.js";

const DATED: Signature[] = alike(1, "date", "timestamp");
const TIMED = alike(1, "time", "timestamp");
const [MONDAY, SUNDAY] = [1, 7];

type Part = (clock: RowExpr) => RowExpr;

function part(name: string, doc: string, signatures: Signature[], compute: Part): Declaration {
  return rowFunction({ name, doc, args: ["values"], signatures, build: ([value]) => compute(clockTime(value)) });
}

const plain =
  (name: string, type?: DataType): Part =>
  (clock) =>
    ofClock(name, [clock], type);
const weekYear =
  (first: number): Part =>
  (clock) =>
    ofClock("week_year", [clock, signed(first)]);
const week =
  (first: number, pivot = 3, ownYear = false): Part =>
  (clock) =>
    ofClock("week", [clock, signed(first), signed(pivot), parameter(ownYear, types.bool)]);
const weekday =
  (first: number, lowest: number): Part =>
  (clock) =>
    ofClock("day_of_week", [clock, signed(first), signed(lowest)]);
const timePart =
  (nanoseconds: number, count: number): Part =>
  (clock) =>
    ofClock("time_part", [clock], types.int64, [`${nanoseconds}l`, `${count}l`]);

function struct(members: Readonly<Record<string, Part>>): Part {
  const type = structOf(Object.fromEntries(Object.keys(members).map((name) => [name, types.int64])));
  return (clock) =>
    materialised(type, (rows) => {
      const children = Object.values(members).map((member) => evaluate(member(clock), rows));
      return arrayData(type, rows, [], children[0].validity, children);
    });
}

export const dayOfWeekOptions = optionsClass("DayOfWeekOptions", {
  countFromZero: option.bool("Whether the week's first day is 0, or else 1.", true),
  weekStart: option.count("The week's first day, from 1 for Monday to 7 for Sunday.", MONDAY),
});

export function checkedWeekStart(caller: string, weekStart: number): number {
  if (weekStart >= MONDAY && weekStart <= SUNDAY) return weekStart;
  throw new BroadheadError("invalid", `${caller}: week_start must be from 1 (Monday) to 7 (Sunday), not ${weekStart}.`);
}

export const parts: Declaration[] = [
  part("year", "The year.", DATED, plain("year")),
  part("quarter", "The quarter, from 1 to 4.", DATED, plain("quarter")),
  part("month", "The month, from 1 to 12.", DATED, plain("month")),
  part("day", "The day of the month.", DATED, plain("day")),
  part("day_of_year", "The day of the year, from 1.", DATED, plain("day_of_year")),
  part("is_leap_year", "Whether the year has 366 days.", DATED, plain("is_leap_year", types.bool)),
  part("iso_year", "The year of the week's Thursday.", DATED, weekYear(MONDAY)),
  part("us_year", "The year of the Wednesday of a week that starts on Sunday.", DATED, weekYear(SUNDAY)),
  part("iso_week", "The week of the ISO year, from 1 to 53.", DATED, week(MONDAY)),
  part("us_week", "The week of the US year, from 1 to 53.", DATED, week(SUNDAY)),
  part("hour", "The hour, from 0 to 23.", TIMED, timePart(3600e9, 24)),
  part("minute", "The minute of the hour.", TIMED, timePart(60e9, 60)),
  part("second", "The second of the minute.", TIMED, timePart(1e9, 60)),
  part("millisecond", "The millisecond of the second.", TIMED, timePart(1e6, 1000)),
  part("microsecond", "The microsecond of the millisecond.", TIMED, timePart(1e3, 1000)),
  part("nanosecond", "The nanosecond of the microsecond.", TIMED, timePart(1, 1000)),
  part("subsecond", "The fraction of the second.", TIMED, plain("subsecond", types.float64)),
  part(
    "year_month_day",
    "A struct of year, month and day.",
    DATED,
    struct({ year: plain("year"), month: plain("month"), day: plain("day") }),
  ),
  part(
    "iso_calendar",
    "A struct of the ISO year, week and day of the week.",
    DATED,
    struct({ iso_year: weekYear(MONDAY), iso_week: week(MONDAY), iso_day_of_week: weekday(MONDAY, 1) }),
  ),
  rowFunction({
    name: "day_of_week",
    doc: "The day of the week, by default from 0 for Monday.",
    args: ["values"],
    signatures: DATED,
    options: dayOfWeekOptions,
    build: ([value], { countFromZero, weekStart }) =>
      weekday(checkedWeekStart("day_of_week", weekStart), countFromZero ? 0 : 1)(clockTime(value)),
  }),
  rowFunction({
    name: "week",
    doc: "The week of the year, by default the ISO one.",
    args: ["values"],
    signatures: DATED,
    options: optionsClass("WeekOptions", {
      weekStartsMonday: option.bool("Whether weeks start on Monday, or else on Sunday.", true),
      countFromZero: option.bool("Whether days before the first week are in week 0, or else in last year's.", false),
      firstWeekIsFullyInYear: option.bool("Whether the first week has all its days in January, or else most.", false),
    }),
    build: ([value], { weekStartsMonday, countFromZero, firstWeekIsFullyInYear }) =>
      week(weekStartsMonday ? MONDAY : SUNDAY, firstWeekIsFullyInYear ? 0 : 3, countFromZero)(clockTime(value)),
  }),
];
