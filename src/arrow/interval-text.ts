// Intervals written as in Polars: "90d", "1h30m", "-1mo".

import { NANOSECONDS } from "./scalar-text.js";

/** Months and days move a zone's clock, and nanoseconds are elapsed time. `steps` count the values of an integer column. */
export interface Interval {
  readonly months: number;
  readonly days: number;
  readonly nanoseconds: bigint;
  readonly steps: bigint;
}

export const INTERVAL_SYNTAX: string =
  'Write whole numbers with the units ns, us, ms, s, m, h, d, w, mo, q or y, as in "90d" or "1h30m". ' +
  "The unit i counts the values of an integer column.";

const UNITS: Readonly<Record<string, readonly [keyof Interval, bigint]>> = {
  ns: ["nanoseconds", 1n],
  us: ["nanoseconds", NANOSECONDS.us],
  ms: ["nanoseconds", NANOSECONDS.ms],
  s: ["nanoseconds", NANOSECONDS.s],
  m: ["nanoseconds", 60n * NANOSECONDS.s],
  h: ["nanoseconds", 3600n * NANOSECONDS.s],
  d: ["days", 1n],
  w: ["days", 7n],
  mo: ["months", 1n],
  q: ["months", 3n],
  y: ["months", 12n],
  i: ["steps", 1n],
};

/** Undefined if the text is not an interval, or is too long for Arrow's. A sign at the start applies to all its parts. */
export function parseInterval(text: string): Interval | undefined {
  if (!/^[+-]?(\d+[a-z]+)+$/.test(text)) return undefined;
  const parts = { months: 0n, days: 0n, nanoseconds: 0n, steps: 0n };
  for (const [, count, unit] of text.matchAll(/(\d+)([a-z]+)/g)) {
    if (!Object.hasOwn(UNITS, unit)) return undefined;
    const [part, size] = UNITS[unit];
    parts[part] += BigInt(count) * (text.startsWith("-") ? -size : size);
  }
  const fits = (value: bigint, bits: number): boolean => BigInt.asIntN(bits, value) === value;
  if (!fits(parts.months, 32) || !fits(parts.days, 32) || !fits(parts.nanoseconds, 64) || !fits(parts.steps, 64))
    return undefined;
  return { ...parts, months: Number(parts.months), days: Number(parts.days) };
}

/** Its length where a day has 24 hours. Undefined if it has months or steps, which have no fixed length. */
export function elapsedNanoseconds({ months, days, nanoseconds, steps }: Interval): bigint | undefined {
  return months === 0 && steps === 0n ? BigInt(days) * NANOSECONDS.day + nanoseconds : undefined;
}
