// Writes one JavaScript value as one value of a fixed-width type.

import { types as kinds } from "node:util";
import { fromHalf, toHalf } from "./half.js";
import { isRecord } from "./infer.js";
import { elapsedNanoseconds, INTERVAL_SYNTAX, type Interval, parseInterval } from "./interval-text.js";
import { widthOf } from "./layout.js";
import { NANOSECONDS, parseDecimal, parseInstant, parseTime } from "./scalar-text.js";
import { type DataType, isDecimal, isFloating, isTemporal, isUnsigned } from "./type.js";
import { type Instant, instantUnit } from "./values.js";

/** Thrown for a value that a type does not hold. The caller knows the row, and words the error. */
export class Refusal {
  constructor(
    readonly kind: "type" | "invalid",
    readonly reason: string,
  ) {}
}

export function refuse(reason: string): never {
  throw new Refusal("invalid", reason);
}

export function expected(what: string): never {
  throw new Refusal("type", `expected ${what}`);
}

export type Writer = (view: DataView, at: number, value: unknown) => void;

const isNumeric = (value: unknown): value is number | bigint => typeof value === "number" || typeof value === "bigint";

function integerWriter(width: number, signed: boolean): Writer {
  const bits = BigInt(width * 8);
  const [least, beyond] = signed ? [-(2n ** (bits - 1n)), 2n ** (bits - 1n)] : [0n, 2n ** bits];
  // Powers of two are exact as numbers, which compare much faster.
  const [low, high] = [Number(least), Number(beyond)];
  return (view, at, value) => {
    if (!isNumeric(value)) expected("a number or a bigint");
    if (typeof value === "number" && !Number.isInteger(value)) refuse("it is not a whole number");
    if (value < low || value >= high) refuse(`it is out of the range ${least} to ${beyond - 1n}`);
    if (width === 1) view.setUint8(at, Number(value));
    else if (width === 2) view.setUint16(at, Number(value), true);
    else if (width === 4) view.setUint32(at, Number(value), true);
    else if (width === 8 && typeof value === "number") {
      view.setUint32(at, value, true);
      view.setUint32(at + 4, Math.floor(value / 2 ** 32), true);
    } else for (let i = 0; i < width; i += 8) view.setBigUint64(at + i, BigInt(value) >> BigInt(i * 8), true);
  };
}

function floatWriter(width: number, exact: boolean): Writer {
  return (view, at, value) => {
    if (!isNumeric(value)) expected("a number");
    const wide = Number(value);
    const held = width === 2 ? fromHalf(toHalf(wide)) : width === 4 ? Math.fround(wide) : wide;
    if (!Number.isFinite(held) && (typeof value === "bigint" || Number.isFinite(value))) refuse("it is out of range");
    if (typeof value === "bigint" ? BigInt(held) !== value : exact && !Object.is(held, value)) {
      refuse("it would be rounded");
    }
    if (width === 2) view.setUint16(at, toHalf(wide), true);
    else if (width === 4) view.setFloat32(at, wide, true);
    else view.setFloat64(at, wide, true);
  };
}

function intervalOf(text: string): Interval {
  const interval = parseInterval(text) ?? refuse(`it is not an interval. ${INTERVAL_SYNTAX.slice(0, -1)}`);
  return interval.steps === 0n ? interval : refuse("the unit i is not one of time");
}

function nanosecondsOf(type: DataType, value: unknown): bigint {
  if (type.id === "duration") {
    if (typeof value !== "string") expected(`a count of ${type.unit}, or text such as "1h30m"`);
    return elapsedNanoseconds(intervalOf(value)) ?? refuse("a month has no fixed length");
  }
  if (type.id === "time32" || type.id === "time64") {
    if (typeof value !== "string") expected(`text such as "13:05:00", or a count of ${type.unit}`);
    return parseTime(value) ?? refuse('it is not a time such as "13:05:00"');
  }
  if (kinds.isDate(value)) {
    if (Number.isNaN(value.getTime())) refuse("it is an invalid Date");
    return BigInt(value.getTime()) * NANOSECONDS.ms + BigInt((value as Instant).nanoseconds ?? 0);
  }
  if (typeof value !== "string") expected("a Date, ISO 8601 text or a count since 1970");
  const instant = parseInstant(value) ?? refuse('it is not a date such as "2024-02-29" or "2024-02-29T13:05:00Z"');
  if (type.id === "timestamp" && type.timezone && type.timezone !== "UTC" && !instant.hasOffset) {
    refuse('it needs a time with an offset, such as "Z" or "-05:00"');
  }
  return instant.nanoseconds;
}

function intervalWriter(widths: Readonly<Record<string, number>>): Writer {
  const parts = Object.entries(widths).map(([name, width]) => ({ name, width, write: integerWriter(width, true) }));
  return (view, start, value) => {
    if (!isRecord(value) || Object.keys(value).some((name) => !Object.hasOwn(widths, name))) {
      expected(`{ ${Object.keys(widths).join(", ")} }`);
    }
    let at = start;
    for (const { name, width, write } of parts) {
      write(view, at, value[name] ?? 0);
      at += width;
    }
  };
}

export function bytesOf(value: unknown): Uint8Array {
  if (kinds.isUint8Array(value)) return value;
  return typeof value === "string" ? Buffer.from(textOf(value)) : expected("a Uint8Array or a string");
}

export function textOf(value: unknown): string {
  if (typeof value !== "string") expected("a string");
  return /\p{Surrogate}/u.test(value) ? refuse("it has half a surrogate pair, which UTF-8 cannot hold") : value;
}

/** With `exact`, a float is not rounded to a narrower one, and a bare number is not taken for a count of time. */
export function writerFor(type: DataType, exact: boolean): Writer {
  const width = widthOf(type);
  if (isFloating(type)) return floatWriter(width, exact);
  if (type.id === "day_time_interval") return intervalWriter({ days: 4, milliseconds: 4 });
  if (type.id === "month_day_nano_interval") {
    const writeParts = intervalWriter({ months: 4, days: 4, nanoseconds: 8 });
    return (view, at, value) => {
      if (typeof value !== "string") return writeParts(view, at, value);
      const { months, days, nanoseconds } = intervalOf(value);
      writeParts(view, at, { months, days, nanoseconds });
    };
  }
  if (type.id === "fixed_size_binary") {
    return (view, at, value) => {
      const bytes = bytesOf(value);
      if (bytes.length !== width) refuse(`it has ${bytes.length} bytes`);
      new Uint8Array(view.buffer).set(bytes, at);
    };
  }
  const write = integerWriter(width, !isUnsigned(type));
  if (isDecimal(type)) {
    return (view, at, value) => {
      if (!isNumeric(value) && typeof value !== "string") expected('text such as "19.99", or a number');
      const unscaled = parseDecimal(String(value), type.precision, type.scale);
      write(view, at, unscaled ?? refuse("it is not a number that fits that precision and scale"));
    };
  }
  if (!isTemporal(type)) return write;
  const unit = "unit" in type ? NANOSECONDS[type.unit] : (instantUnit(type) as bigint);
  return (view, at, value) => {
    if (isNumeric(value) && !exact) return write(view, at, value);
    const nanoseconds = nanosecondsOf(type, value);
    if (nanoseconds % unit !== 0n) refuse(type.id === "date32" ? "it is not midnight in UTC" : "it would be rounded");
    write(view, at, nanoseconds / unit);
  };
}
