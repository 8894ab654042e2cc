// The functions behind `groupByDynamic`. Its windows are numbered from an origin, and start at even steps from it.

import { arrayData, checkRows } from "../../arrow/data.js";
import { NANOSECONDS } from "../../arrow/scalar-text.js";
import { type DataType, listOf, types } from "../../arrow/type.js";
import { parentRows } from "../../primitives/expand.js";
import { mapValues } from "../../primitives/map.js";
import { isValid } from "../../primitives/rows/basic-ops.js";
import { apply, column, lookup, materialised, position, type RowExpr } from "../../primitives/rows/row-expr.js";
import { scan } from "../../primitives/scan.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { outOfRange, signed, tickOf, ticksIn, zoneOf } from "../temporal/clock.js";
import { zoneNamed } from "../temporal/zone-table.js";

/** Months and days on a zone's calendar, and then ticks of the column's own unit. */
export type Span = readonly [months: bigint, days: bigint, ticks: bigint];

export const NO_SPAN: Span = [0n, 0n, 0n];

/** A twelfth of the Gregorian calendar's mean year. */
const MEAN_MONTH = 2_629_746n * NANOSECONDS.s;

export const meanTicksOf = ([months, days, ticks]: Span, type: DataType): bigint =>
  (months * MEAN_MONTH + days * NANOSECONDS.day) / tickOf(type) + ticks;

const span = (doc: string) => option.other<Span>(doc, "Span", (value) => value as Span, NO_SPAN);
const spans = {
  every: span("The step between the periods' starts."),
  after: span("How far past a start the bound is."),
};

function onCalendar(name: string, type: DataType, args: readonly RowExpr[], result: DataType): RowExpr {
  const faults = [outOfRange("groupByDynamic", type)];
  const op = { name, shader: "time/periods", templates: [ticksIn("day", type)], faults, guarded: true };
  return apply(op, [zoneNamed(zoneOf(type) ?? "UTC").table, ...args], result);
}

const periodBound = rowFunction({
  name: "period_bound",
  doc: "The time that lies `after` the start of the period of this number.",
  args: ["origin", "number"],
  signatures: [
    ["timestamp", "integer"],
    ["integer", "integer"],
  ],
  options: optionsClass("PeriodBoundOptions", spans),
  build: ([origin, number], { every, after }) =>
    onCalendar("op_period_bound", origin.type, [origin, number, ...[...every, ...after].map(signed)], origin.type),
});

const periodNumber = rowFunction({
  name: "period_number",
  doc: "The number of the last period whose bound is not later than the time, or with `strict`, is earlier.",
  args: ["time", "origin"],
  signatures: [
    ["timestamp", "timestamp"],
    ["integer", "integer"],
  ],
  options: optionsClass("PeriodNumberOptions", { ...spans, strict: option.bool("Whether it must be earlier.", false) }),
  build([time, origin], { every, after, strict }) {
    const means = [every, after].map((each) => meanTicksOf(each, time.type));
    const numbers = [...every, ...after, ...means, Number(strict)].map(signed);
    return onCalendar("op_period_number", time.type, [time, origin, ...numbers], types.int64);
  },
});

const naturalsBetween = rowFunction({
  name: "naturals_between",
  doc: "A list of the whole numbers from the first to the last that are not negative.",
  args: ["first", "last"],
  signatures: [["integer", "integer"]],
  build(args) {
    const [type, shader] = [listOf(types.int64, "large_list"), "keys/reshape"];
    return materialised(type, (length) => {
      const ends = args.map((end) => mapValues(end, { length }));
      const count = apply({ name: "op_naturals_between", shader, nulls: "absorb" }, ends.map(column), types.uint32);
      const counts = mapValues(count, { length });
      const { offsets, total } = scan(counts, types.uint32);
      const items = total();
      checkRows(items, "The rows of all windows of groupByDynamic");
      const row = column(parentRows(offsets, items));
      const parts = [lookup({ ...ends[0], validity: undefined }, row), position, lookup(offsets, row)];
      const numbers = mapValues(apply({ name: "op_nth_natural", shader }, parts, types.int64), { length: items });
      const validity = ends[0].validity && mapValues(isValid(column(ends[0])), { length }).buffers[0];
      return arrayData(type, length, scan(counts, types.int64).offsets.buffers, validity, [numbers]);
    });
  },
});

export const periods: readonly Declaration[] = [periodBound, periodNumber, naturalsBetween];
