// The Arrow type that some JavaScript values suggest.

import { types as kinds } from "node:util";
import { BroadheadError, showValue } from "../errors.js";
import { checkHeap } from "./heap.js";
import { type DataType, field, listOf, MAX_DEPTH, mapOf, type PlainId, types } from "./type.js";
import type { Instant } from "./values.js";

const TYPED_ARRAYS: Readonly<Record<string, PlainId>> = {
  Int8Array: "int8",
  Int16Array: "int16",
  Int32Array: "int32",
  BigInt64Array: "int64",
  Uint8Array: "uint8",
  Uint8ClampedArray: "uint8",
  Uint16Array: "uint16",
  Uint32Array: "uint32",
  BigUint64Array: "uint64",
  Float16Array: "float16",
  Float32Array: "float32",
  Float64Array: "float64",
};

// Cells may run in another realm, so nothing here uses `instanceof`.

/** The type of a typed array's elements; undefined for anything else. */
export function elementType(values: unknown): DataType | undefined {
  return kinds.isTypedArray(values) ? types[TYPED_ARRAYS[values[Symbol.toStringTag]]] : undefined;
}

export const isSequence = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || kinds.isTypedArray(value);

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === "[object Object]";

export { showValue };

function familyOf(value: unknown): string | undefined {
  if (typeof value === "number" || typeof value === "bigint") return "number";
  if (typeof value === "boolean" || typeof value === "string") return typeof value;
  if (kinds.isDate(value)) return "date";
  if (kinds.isUint8Array(value)) return "binary";
  if (kinds.isMap(value)) return "map";
  if (isSequence(value)) return "list";
  return isRecord(value) ? "struct" : undefined;
}

function numberType(values: readonly (number | bigint)[]): DataType {
  if (values.some((value) => typeof value === "number" && (!Number.isSafeInteger(value) || Object.is(value, -0)))) {
    return types.float64;
  }
  return values.some((value) => typeof value === "bigint" && value >= 2n ** 63n) ? types.uint64 : types.int64;
}

/** The items of all the lists, in order. */
export function itemsOf(lists: readonly ArrayLike<unknown>[]): unknown[] {
  checkHeap(lists.reduce((count, list) => count + list.length, 0));
  const items: unknown[] = [];
  for (const list of lists) for (let i = 0; i < list.length; i++) items.push(list[i]);
  return items;
}

function checkDepth(depth: number): void {
  if (depth <= MAX_DEPTH) return;
  throw new BroadheadError("invalid", `The values nest more than ${MAX_DEPTH} deep, or contain themselves.`);
}

/** `infer` goes level by level, and a cycle with branches multiplies at each. Going down first meets it at once. */
function probeDepth(values: readonly unknown[]): void {
  let budget = 10_000;
  const visit = (value: unknown, depth: number): void => {
    checkDepth(depth);
    const members = Array.isArray(value)
      ? value
      : kinds.isMap(value)
        ? value.values()
        : isRecord(value) && Object.values(value);
    for (const member of members || []) {
      if (budget-- <= 0) return;
      visit(member, depth + 1);
    }
  };
  visit(values, -1);
}

function infer(all: ArrayLike<unknown>, depth: number): DataType {
  checkDepth(depth);
  checkHeap(all.length, 16 * all.length);
  const values = Array.from(all).filter((value) => value !== null && value !== undefined);
  if (values.length === 0) return types.null;
  const family = familyOf(values[0]);
  for (const value of values) {
    const other = familyOf(value);
    if (!other) throw new BroadheadError("type", `No Arrow type holds ${showValue(value)}.`);
    if (other === family) continue;
    const both = `${showValue(values[0])} and ${showValue(value)}`;
    throw new BroadheadError("type", `No one type holds both ${both}. Convert the values, or name a type.`);
  }
  if (depth === 0 && typeof values[0] === "object") probeDepth(values);
  const inner = (items: unknown[]): DataType => infer(items, depth + 1);
  switch (family) {
    case "boolean":
      return types.bool;
    case "number":
      return numberType(values as number[]);
    case "string":
      return types.string;
    case "binary":
      return types.binary;
    case "date": {
      const fine = (values as Instant[]).some((date) => date.nanoseconds);
      return { id: "timestamp", unit: fine ? "ns" : "ms", timezone: "UTC" };
    }
    case "list": {
      const element = elementType(values[0]);
      if (element && values.every((value) => elementType(value) === element)) return listOf(element);
      return listOf(inner(itemsOf(values as ArrayLike<unknown>[])));
    }
    case "map": {
      const entries = (values as Map<unknown, unknown>[]).flatMap((map) => [...map]);
      const keys = entries.length > 0 ? inner(entries.map(([key]) => key)) : types.string;
      return mapOf(keys, inner(entries.map(([, value]) => value)));
    }
    default: {
      const members = new Map<string, unknown[]>();
      for (const record of values as Record<string, unknown>[]) {
        for (const name of Object.keys(record)) {
          if (!members.has(name)) members.set(name, []);
          members.get(name)?.push(record[name]);
        }
      }
      return { id: "struct", fields: [...members].map(([name, member]) => field(name, inner(member))) };
    }
  }
}

/** As in pyarrow, whole numbers give int64 and any others float64. A typed array keeps its own type. */
export function inferType(values: ArrayLike<unknown>): DataType {
  return elementType(values) ?? infer(values, 0);
}
