// Reading an interval that is given as an argument.

import { fromValues } from "../../arrow/build.js";
import { scalarOf } from "../../arrow/data.js";
import { showValue } from "../../arrow/infer.js";
import { INTERVAL_SYNTAX, type Interval, parseInterval } from "../../arrow/interval-text.js";
import { NANOSECONDS } from "../../arrow/scalar-text.js";
import { types } from "../../arrow/type.js";
import { toValues } from "../../arrow/values.js";
import { lasting } from "../../device/buffer.js";
import { BroadheadError } from "../../errors.js";
import { TypedValue } from "../operands.js";

/** Text such as "90d", or one of Python's `timedelta`s, whose whole days count as days of the calendar, as in Polars. */
export function readInterval(caller: string, given: unknown): Interval {
  if (given instanceof TypedValue && given.data.type.id === "duration") {
    const [count] = toValues(given.data.scalar) as (bigint | null)[];
    const length = (count ?? 0n) * NANOSECONDS[given.data.type.unit];
    return { months: 0, days: Number(length / NANOSECONDS.day), nanoseconds: length % NANOSECONDS.day, steps: 0n };
  }
  const interval = typeof given === "string" ? parseInterval(given) : undefined;
  if (interval) return interval;
  throw new BroadheadError("invalid", `${caller}: ${showValue(given)} is not an interval. ${INTERVAL_SYNTAX}`);
}

/** The same as a constant of type month_day_nano_interval. */
export function intervalValue(caller: string, given: unknown): TypedValue {
  const { steps, ...parts } = readInterval(caller, given);
  if (steps !== 0n)
    throw new BroadheadError("invalid", `${caller} moves dates and times, so the unit i does not apply.`);
  return new TypedValue(lasting(() => scalarOf(fromValues([parts], types.month_day_nano_interval))));
}
