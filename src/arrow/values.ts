// Arrow data as plain JavaScript values. docs/types.md lists them.

import type { ArrayData } from "./data.js";
import { decode, type Style } from "./decode.js";
import { isRecord } from "./infer.js";
import { decimalText, floorDivide, LAST_DATE_MS, NANOSECONDS } from "./scalar-text.js";
import { type DataType, isDecimal, storageOf } from "./type.js";

/** A date or timestamp. `nanoseconds`, from 1 to 999,999, is present when it lies past the Date's millisecond. */
export type Instant = Date & { nanoseconds?: number };

/** Nanoseconds in one count of a date or timestamp; undefined for any other type. */
export function instantUnit(type: DataType): bigint | undefined {
  if (type.id === "timestamp") return NANOSECONDS[type.unit];
  if (type.id === "date32") return NANOSECONDS.day;
  return type.id === "date64" ? NANOSECONDS.ms : undefined;
}

function toInstant(count: number | bigint, unit: bigint): Instant | number | bigint {
  const [milliseconds, rest] = floorDivide(BigInt(count) * unit, NANOSECONDS.ms);
  if (milliseconds > LAST_DATE_MS || milliseconds < -LAST_DATE_MS) return count;
  const date: Instant = new Date(Number(milliseconds));
  if (rest !== 0n) date.nanoseconds = Number(rest);
  return date;
}

/** Makes an object of named values, or keeps them as an array when names repeat and an object would lose some. */
export function recordMaker(names: readonly string[]): (members: unknown[]) => unknown {
  if (new Set(names).size < names.length) return (members) => members;
  // Copying a template gives every row one shape, and makes `__proto__` an ordinary key.
  const template = Object.fromEntries(names.map((name) => [name, null as unknown]));
  return (members) => {
    const record = { ...template };
    for (let i = 0; i < names.length; i++) record[names[i]] = members[i];
    return record;
  };
}

const PLAIN: Style<unknown> = {
  leaf(logical) {
    const type = storageOf(logical);
    if (isDecimal(type)) return (unscaled: number | bigint) => decimalText(BigInt(unscaled), type.scale);
    const unit = instantUnit(type);
    return unit ? (count: number | bigint) => toInstant(count, unit) : (stored) => stored;
  },
  list: (items) => items,
  map: (entries) => entries,
  struct: (fields) => recordMaker(fields.map(({ name }) => name)),
};

/** The plain values, with each one that is no list, map or struct passed through `change`. */
function changed(change: (value: unknown) => unknown): Style<unknown> {
  return {
    ...PLAIN,
    leaf(type) {
      const plain = PLAIN.leaf(type);
      return (stored) => change(plain(stored));
    },
  };
}

function asNumber(value: unknown): unknown {
  return typeof value === "bigint" && Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** JSON has no bigint and no bytes. */
function forJson(value: unknown): unknown {
  if (typeof value === "bigint") return asNumber(value) === value ? String(value) : Number(value);
  if (value instanceof Uint8Array) return [...value];
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).map(([name, part]) => [name, forJson(part)]))
    : value;
}

const STYLES = { exact: PLAIN, numbers: changed(asNumber), json: changed(forJson) };

/** In `numbers`, safe integers are numbers. In `json` the others are text, too. */
export type ValueForm = keyof typeof STYLES;

export const toValuesAs = (data: ArrayData, form: ValueForm): unknown[] => decode(data, STYLES[form]);

/** One value for each row. None of them shares memory with the data. */
export function toValues(data: ArrayData): unknown[] {
  return decode(data, PLAIN);
}
