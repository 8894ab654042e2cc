// The nodes of `groupByDynamic`. Each row is given its window, or is repeated for each of its windows, and is then grouped
// like any other.

import { NANOSECONDS } from "../../arrow/scalar-text.js";
import { type DataType, isInteger, types } from "../../arrow/type.js";
import { meanTicksOf, NO_SPAN, type Span } from "../../functions/polars/periods.js";
import { tickOf, zoneOf } from "../../functions/temporal/clock.js";
import type { PlanNode } from "../node.js";
import { overTerm, type PlanColumn, type Term } from "../term.js";
import { typeOf } from "../traits.js";
import { aggregated } from "./aggregate.js";
import { exploded } from "./reshape.js";
import { checkDistinct, type Named, resolver } from "./resolve.js";
import { sorted } from "./rows.js";
import { computed, projected, withColumnsFor } from "./select.js";
import { called, constant, valueTypeOf, widened } from "./terms.js";

export const WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"] as const;

export interface Windows {
  /** The name and the values of the column that places each row. */
  readonly index: Named;
  readonly keys: readonly Named[];
  /** The spans are in ticks of `timeTypeOf` the index. `every` has only one part. */
  readonly every: Span;
  /** Set if `every` was written in weeks, which start on a Monday. */
  readonly isWeekly: boolean;
  readonly period: Span;
  readonly offset: Span;
  readonly closed: "left" | "right" | "both" | "none";
  readonly label: "left" | "right" | "datapoint";
  readonly startBy: "window" | "datapoint" | (typeof WEEKDAYS)[number];
  readonly includeBoundaries: boolean;
}

/** The type in which the windows of an index are worked out. */
export function timeTypeOf(index: DataType): DataType {
  return isInteger(index) ? types.int64 : index.id === "timestamp" ? index : { id: "timestamp", unit: "us" };
}

const isSame = (one: Span, other: Span): boolean => one.every((part, i) => part === other[i]);
const int = (value: number | bigint): Term => constant(BigInt(value), types.int64);

/** Without a zone, days all have one length, which spares the kernels the calendar. */
function onClockOf(time: Term, span: Span): Span {
  const type = typeOf(time);
  return zoneOf(type) ? span : [span[0], 0n, meanTicksOf([0n, span[1], span[2]], type)];
}

function boundOf(origin: Term, number: Term, every: Span, after = NO_SPAN): Term {
  return called("period_bound", [origin, number], { every: onClockOf(origin, every), after: onClockOf(origin, after) });
}

function numberOf(time: Term, origin: Term, strict: boolean, every: Span, after = NO_SPAN): Term {
  const spans = { every: onClockOf(time, every), after: onClockOf(time, after) };
  return called("period_number", [time, origin], { ...spans, strict });
}

const moved = (time: Term, span: Span): Term => (isSame(span, NO_SPAN) ? time : boundOf(time, int(1), span));
const movedDays = (time: Term, days: number): Term => moved(time, [0n, BigInt(days), 0n]);

const UNITS = [
  ["hour", 3600n * NANOSECONDS.s],
  ["second", NANOSECONDS.s],
  ["millisecond", NANOSECONDS.ms],
  ["microsecond", NANOSECONDS.us],
  ["nanosecond", 1n],
] as const;

/** The last multiple of `every` that is not later. Multiples count from 1970, and weeks from its first Monday. */
function truncated(time: Term, { every, isWeekly }: Windows): Term {
  const [months, days, ticks] = every;
  const type = typeOf(time);
  if (isInteger(type)) return called("multiply", [called("floordiv", [time, int(ticks)]), int(ticks)]);
  const floor = (value: Term, unit: string, multiple: bigint): Term =>
    called("floor_temporal", [value], { unit, multiple });
  if (months > 0n) return floor(time, "month", months);
  // Arrow counts weeks from the Monday before that one.
  if (isWeekly)
    return days === 7n ? floor(time, "week", 1n) : movedDays(floor(movedDays(time, -7), "week", days / 7n), 7);
  if (days > 0n) return floor(time, "day", days);
  const nanoseconds = ticks * tickOf(type);
  const [unit, size] = UNITS.find(([, size]) => nanoseconds % size === 0n) as (typeof UNITS)[number];
  return floor(time, unit, nanoseconds / size);
}

/** Rows with columns that identify their windows, and a window's bounds from such columns. */
interface Placed {
  readonly rows: PlanNode;
  readonly window: readonly Term[];
  boundsOf(window: readonly Term[]): [lower: Term, upper: Term];
}

/** Whether a row's one window follows from its own time, so that a stream's rows need not be held. */
function isTruncation({ every, period, offset, closed, startBy }: Windows, type: DataType): boolean {
  // Longer steps of elapsed time leave the hours of a zone's clock when that is changed.
  const staysOnClock = !zoneOf(type) || every[2] === 0n || UNITS[0][1] % (every[2] * tickOf(type)) === 0n;
  return isSame(every, period) && isSame(offset, NO_SPAN) && closed === "left" && startBy === "window" && staysOnClock;
}

function byTruncation(rows: PlanNode, time: Term, windows: Windows): Placed {
  const { every } = windows;
  // A day whose midnight the clocks skip starts late, but still ends at a midnight.
  const upper = (lower: Term): Term => (every[2] > 0n ? moved(lower, every) : truncated(moved(lower, every), windows));
  return { rows, window: [truncated(time, windows)], boundsOf: ([lower]) => [lower, upper(lower)] };
}

/** The start of the first window, which depends on the earliest time of the row's group. */
function originOf(earliest: Term, windows: Windows, isOpenLeft: boolean): Term {
  const { startBy, every, offset } = windows;
  if (startBy === "datapoint") return earliest;
  const start =
    startBy === "window"
      ? truncated(earliest, windows)
      : movedDays(called("floor_temporal", [earliest], { unit: "week" }), WEEKDAYS.indexOf(startBy));
  const shifted = moved(start, offset);
  const stepsBack = called("min_element_wise", [numberOf(earliest, shifted, isOpenLeft, every), int(0)]);
  return boundOf(shifted, stepsBack, every);
}

function fromOrigin(input: PlanNode, time: Term, keys: readonly PlanColumn[], windows: Windows): Placed {
  const { every, period, closed } = windows;
  const [isOpenLeft, isClosedRight] = [
    closed === "right" || closed === "none",
    closed === "right" || closed === "both",
  ];
  const least = called("min", [time]);
  const [withEarliest, [earliest]] = withColumnsFor(input, [keys.length > 0 ? overTerm(least, keys, [], []) : least]);
  const [withOrigin, [origin]] = withColumnsFor(withEarliest, [originOf(earliest, windows, isOpenLeft)]);
  // A window as long as the step ends where the next starts, even after a short month.
  const [ahead, after] = isSame(every, period) ? [1, NO_SPAN] : [0, period];
  const first = called("add", [numberOf(time, origin, isClosedRight, every, after), int(1 - ahead)]);
  const last = numberOf(time, origin, isOpenLeft, every);
  const [withLists, lists] = withColumnsFor(withOrigin, [called("naturals_between", [first, last])]);
  const rows = exploded(withLists, lists, { emptyAsNull: false, keepNulls: true });
  return {
    rows,
    window: [rows.columns[withLists.columns.indexOf(lists[0])], origin],
    boundsOf: ([number, start]) => [
      boundOf(start, number, every),
      boundOf(start, called("add", [number, int(ahead)]), every, after),
    ],
  };
}

export function aggregatedByWindows(input: PlanNode, windows: Windows, given: readonly Named[]): PlanNode {
  const { index, label, includeBoundaries } = windows;
  const boundNames = includeBoundaries ? ["_lower_boundary", "_upper_boundary"] : [];
  checkDistinct("groupByDynamic", [...boundNames, ...[...windows.keys, index, ...given].map(([name]) => name)]);
  const resolve = resolver(input.columns);
  const values = given.map(([name, term]): Named => [name, resolve(term)]);
  const [withKeys, [own, ...keys]] = withColumnsFor(
    input,
    [index, ...windows.keys].map(([, term]) => resolve(term)),
  );
  const indexType = valueTypeOf(own.field.type);
  const time = widened(own, timeTypeOf(indexType));
  const { rows, window, boundsOf } = isTruncation(windows, typeOf(time))
    ? byTruncation(withKeys, time, windows)
    : fromOrigin(withKeys, time, keys, windows);

  const earliest: Named[] = label === "datapoint" ? [["", called("min", [time])]] : [];
  const grouping = [...keys, ...window].map((term): Named => ["", term]);
  const groups = aggregated(rows, grouping, [...values, ...earliest]);
  const rest = [...groups.columns];
  const [ofKeys, ofWindow, ofValues] = [keys, window, values].map(({ length }) => rest.splice(0, length));
  const terms = [...ofKeys, ofWindow[0]];
  const inOrder = sorted(groups, { terms, directions: terms.map(() => ({ descending: false, nullsFirst: true })) });
  const bounds = boundsOf(ofWindow);
  const inType = (term: Term): Term => called("cast", [term], { targetType: indexType, allowTimeTruncate: true });
  return projected(inOrder, [
    ...windows.keys.map(([name], i) => computed(name, ofKeys[i])),
    ...boundNames.map((name, i) => computed(name, isInteger(indexType) ? inType(bounds[i]) : bounds[i])),
    computed(index[0], inType(rest[0] ?? bounds[Number(label === "right")])),
    ...ofValues,
  ]);
}
