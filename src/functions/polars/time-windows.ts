// Finds each row's window of time, as a range of rows.

import { fromValues } from "../../arrow/build.js";
import { type ArrayData, arrayData } from "../../arrow/data.js";
import { elapsedNanoseconds, type Interval } from "../../arrow/interval-text.js";
import { type DataType, isInteger, typeName, types } from "../../arrow/type.js";
import { at } from "../../device/arguments.js";
import { DataBuffer } from "../../device/buffer.js";
import { Shader } from "../../device/shader.js";
import { BroadheadError } from "../../errors.js";
import { evaluate } from "../../primitives/evaluate.js";
import type { Partition } from "../../primitives/hash/partition.js";
import { reduceToHost } from "../../primitives/reduce.js";
import { nullsOf } from "../../primitives/rows/accessors.js";
import { converted, valueOr } from "../../primitives/rows/basic-ops.js";
import { apply, column, lookup, type RowExpr, retype, scalar } from "../../primitives/rows/row-expr.js";
import { RowProgram } from "../../primitives/rows/row-program.js";
import { signed, tickOf, zoneOf } from "../temporal/clock.js";
import { movedByInterval } from "../temporal/differences.js";
import { zoneNamed } from "../temporal/zone-table.js";
import { rowCall } from "../windows/declare.js";
import type { Ranges } from "./ranges.js";

/** Which ends belong to an interval. */
export type Closed = "both" | "left" | "right" | "none";

/** As in shaders/common/time_windows.metal. */
const RUN_WINDOWS = 128;
/** Nulls take this time, which puts them after the rows of their group, where no other row's window reaches. */
const LATEST = 2n ** 63n - 1n;

/** Throws unless windows of this size can be laid over a column of this type. */
export function checkWindow(caller: string, type: DataType, { months, days, nanoseconds, steps }: Interval): void {
  const refuse = (why: string): never => {
    throw new BroadheadError("invalid", `${caller}: ${why}`);
  };
  const isTime = months !== 0 || days !== 0 || nanoseconds !== 0n;
  if (months < 0 || days < 0 || nanoseconds < 0n || steps < 0n || (!isTime && steps === 0n))
    refuse("the window must be longer than zero.");
  if (isInteger(type) && isTime)
    refuse(`\`by\` has type ${typeName(type)}, so give the window in its steps, as in "7i".`);
  if (!isInteger(type) && steps !== 0n)
    refuse(`\`by\` has type ${typeName(type)}, so give the window as a time, as in "7d".`);
}

/** The times in 64 bits, as an int64 or a timestamp. */
export function widened(by: RowExpr): RowExpr {
  if (by.type.id === "timestamp") return by;
  return rowCall("cast", [by], { targetType: isInteger(by.type) ? types.int64 : { id: "timestamp", unit: "ms" } });
}

const ticksOf = (times: RowExpr): RowExpr => valueOr(retype(times, types.int64), LATEST);

/** Whether the times ascend within each group, with any nulls at its end. */
export function isAscending(times: ArrayData, partition: Partition): boolean {
  const before = retype(lookup(times, partition.earlier(1)), types.int64);
  const hasEarlier = rowCall("is_valid", [partition.earlier(1)]);
  const descends = rowCall("and", [hasEarlier, rowCall("greater", [valueOr(before, LATEST), ticksOf(column(times))])]);
  return reduceToHost([{ op: "or", value: converted(descends, types.uint64) }], { length: times.length })[0] === 0n;
}

/** The time at which each row's window opens, and whether that had to be rounded up to a whole tick. */
function openings(times: ArrayData, size: Interval): [ticks: RowExpr, isRounded: boolean] {
  const { type, length } = times;
  const earlier = (ticks: RowExpr, by: bigint): RowExpr =>
    apply(
      { name: "op_time_before", shader: "aggregates/windows" },
      [ticks, signed(by < LATEST ? by : LATEST)],
      types.int64,
    );
  if (isInteger(type)) return [earlier(ticksOf(column(times)), size.steps), false];
  const tick = tickOf(type);
  const hasEqualDays = size.days === 0 || zoneNamed(zoneOf(type) ?? "UTC").fixed;
  let [from, elapsed] = [times, hasEqualDays ? elapsedNanoseconds(size) : undefined];
  if (elapsed === undefined) {
    const back = fromValues([{ months: -size.months, days: -size.days }], types.month_day_nano_interval);
    [from, elapsed] = [evaluate(movedByInterval(column(times), scalar(back)), length), size.nanoseconds];
  }
  return [earlier(ticksOf(column(from)), elapsed / tick), elapsed % tick !== 0n];
}

/** Each row's window, which ends at its own time. The times must be `widened` and ascending. */
export function timeWindows(times: ArrayData, size: Interval, closed: Closed, partition: Partition): Ranges {
  const rows = times.length;
  const ticks = nullsOf(times) ? evaluate(ticksOf(column(times)), rows) : times;
  const [opening, isRounded] = openings(times, size);
  const program = new RowProgram({ length: rows }, [opening, partition.start, partition.end]);
  const [starts, ends] = [DataBuffer.allocate(rows * 4), DataBuffer.allocate(rows * 4)];
  const args = {
    times: at(ticks.buffers[0], ticks.offset * 8),
    starts,
    ends,
    has_left: isRounded || closed === "both" || closed === "left",
    has_right: closed === "both" || closed === "right",
    rows,
  };
  new Shader("common/time_windows", {}, program).run("find_windows", Math.ceil(rows / RUN_WINDOWS), args, RUN_WINDOWS);
  return { starts: arrayData(types.uint32, rows, [starts]), ends: arrayData(types.uint32, rows, [ends]) };
}
