// Arrow data from plain JavaScript values: the inverse of values.ts.

import { isDeepStrictEqual, types as kinds } from "node:util";
import { serialize } from "node:v8";
import { DataBuffer } from "../device/buffer.js";
import { BroadheadError } from "../errors.js";
import type { ArrayData } from "./data.js";
import { INLINE_BYTES } from "./decode.js";
import { bytesOf, expected, Refusal, refuse, textOf, writerFor } from "./encode.js";
import { checkHeap } from "./heap.js";
import { elementType, inferType, isRecord, isSequence, itemsOf, showValue } from "./infer.js";
import { bitmapBytes, layoutOf, widthOf } from "./layout.js";
import {
  childFields,
  type DataType,
  type DictionaryType,
  type Field,
  integerType,
  isString,
  isUnsigned,
  type RunEndType,
  storageOf,
  typeName,
  types,
  type UnionType,
} from "./type.js";
import { toValues } from "./values.js";

export { inferType };

type Values = ArrayLike<unknown>;
type Parts = Partial<Pick<ArrayData, "buffers" | "children" | "dictionary">>;

const LARGEST_INT32 = 2 ** 31 - 1;

const isNull = (value: unknown): value is null | undefined => value === null || value === undefined;

/** Visits the values that are not null, and words a refusal as an error. */
function each(values: Values, type: DataType, visit: (value: unknown, row: number) => void): void {
  let row = 0;
  try {
    for (; row < values.length; row++) if (!isNull(values[row])) visit(values[row], row);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const place = values.length > 1 ? ` (at index ${row})` : "";
    const message = `Cannot store ${showValue(values[row])}${place} as ${typeName(type)}: ${error.reason}.`;
    throw new BroadheadError(error.kind, message);
  }
}

function bitmap(values: Values, type: DataType, isSet: (value: unknown) => boolean): DataBuffer {
  const bits = new Uint8Array(bitmapBytes(values.length));
  each(values, type, (value, row) => {
    if (isSet(value)) bits[row >>> 3] |= 1 << (row & 7);
  });
  return DataBuffer.of(bits);
}

function fixed(values: Values, type: DataType, exact = false): DataBuffer {
  const width = widthOf(type);
  const view = new DataView(new ArrayBuffer(values.length * width));
  const write = writerFor(type, exact);
  each(values, type, (value, row) => write(view, row * width, value));
  return DataBuffer.of(view);
}

/** Where each row starts, and the last one ends. */
function offsetsOf(sizes: ArrayLike<number>, type: DataType): number[] {
  const offsets = [0];
  for (let row = 0; row < sizes.length; row++) offsets.push(offsets[row] + sizes[row]);
  if (widthOf(type) === 4 && offsets[sizes.length] > LARGEST_INT32) {
    throw new BroadheadError("capacity", `The values are too long for ${typeName(type)}. Use its large form.`);
  }
  return offsets;
}

const positions = (values: Values, type: DataType): DataBuffer => fixed(values, integerType(widthOf(type), true));

function bytesParts(values: Values, type: DataType): Parts {
  const sizes = new Float64Array(values.length);
  const text = isString(type);
  each(values, type, (value, row) => {
    sizes[row] = text ? Buffer.byteLength(textOf(value)) : bytesOf(value).length;
  });
  const offsets = offsetsOf(sizes, type);
  const bytes = Buffer.alloc(offsets[values.length]);
  each(values, type, (value, row) => {
    if (typeof value === "string") bytes.write(value, offsets[row], sizes[row]);
    else bytes.set(value as Uint8Array, offsets[row]);
  });
  return { buffers: [positions(offsets, type), DataBuffer.of(bytes)] };
}

function viewParts(values: Values, type: DataType): Parts {
  const views = Buffer.alloc(values.length * 16);
  const heaps: Uint8Array[][] = [];
  let used = Number.POSITIVE_INFINITY;
  each(values, type, (value, row) => {
    const bytes = bytesOf(isString(type) ? textOf(value) : value);
    views.writeInt32LE(bytes.length, row * 16);
    views.set(bytes.subarray(0, INLINE_BYTES), row * 16 + 4);
    if (bytes.length <= INLINE_BYTES) return;
    if (used + bytes.length > LARGEST_INT32) {
      heaps.push([]);
      used = 0;
    }
    views.writeInt32LE(heaps.length - 1, row * 16 + 8);
    views.writeInt32LE(used, row * 16 + 12);
    heaps[heaps.length - 1].push(bytes);
    used += bytes.length;
  });
  return { buffers: [views, ...heaps.map((heap) => new Uint8Array(Buffer.concat(heap)))].map(DataBuffer.of) };
}

function entriesOf(value: unknown): Values {
  if (kinds.isMap(value)) return [...value];
  if (isRecord(value)) return Object.entries(value);
  return Array.isArray(value) ? value : expected("a Map, an object or [key, value] pairs");
}

/** Stands under a null parent, where a child that is not nullable still needs a value. */
function filler(member: Field): unknown {
  if (member.nullable) return null;
  const type = storageOf(member.type);
  const layout = layoutOf(type);
  if (type.id === "dictionary") return filler({ ...member, type: type.value });
  if (type.id === "run_end_encoded") return filler({ ...member, type: type.values.type });
  if (type.id === "struct") return type.fields.map(filler);
  if (type.id === "fixed_size_list") return Array(type.size).fill(filler(type.item));
  if (type.id === "fixed_size_binary") return new Uint8Array(type.width);
  if (type.id === "day_time_interval" || type.id === "month_day_nano_interval") return {};
  if ("codes" in type) return filler({ ...type.fields[0], nullable: false });
  const byLayout: Record<string, unknown> = { bits: false, fixed: 0, bytes: "", views: "", list: [], list_view: [] };
  return byLayout[layout.kind];
}

/** A key that equal values share. */
function keyOf(value: unknown): unknown {
  if (typeof value === "string") return `"${value}`;
  if (Object.is(value, -0)) return "-0";
  if (isNull(value) || typeof value !== "object") return value ?? null;
  return `${(value as { nanoseconds?: number }).nanoseconds}:${serialize(value).toString("latin1")}`;
}

class Builder {
  constructor(readonly exact: boolean) {}

  array(values: Values, logical: DataType): ArrayData {
    const type = storageOf(logical);
    const data = { type: logical, length: values.length, offset: 0, buffers: [], children: [] };
    if (kinds.isTypedArray(values) && elementType(values)?.id === type.id) {
      return { ...data, nullCount: 0, buffers: [DataBuffer.copyOf(values)] };
    }
    if (!kinds.isTypedArray(values)) checkHeap(values.length);
    const parts = this.#parts(values, type);
    // These three have no validity bitmap.
    if (type.id === "null") return { ...data, nullCount: values.length };
    if (type.id === "run_end_encoded" || "codes" in type) return { ...data, ...parts, nullCount: 0 };
    let nullCount = 0;
    for (let row = 0; row < values.length; row++) if (isNull(values[row])) nullCount++;
    return { ...data, ...parts, nullCount, validity: nullCount > 0 ? bitmap(values, type, () => true) : undefined };
  }

  #child(values: Values, member: Field): ArrayData {
    const child = this.array(values, member.type);
    if (!member.nullable && child.validity) {
      throw new BroadheadError("invalid", `Cannot store null in the field "${member.name}", which is not nullable.`);
    }
    return child;
  }

  #parts(values: Values, type: DataType): Parts {
    switch (layoutOf(type).kind) {
      case "null":
        each(values, type, () => expected("null"));
        return {};
      case "bits":
        return {
          buffers: [bitmap(values, type, (value) => (typeof value === "boolean" ? value : expected("a boolean")))],
        };
      case "fixed":
        return { buffers: [fixed(values, type, this.exact)] };
      case "bytes":
        return bytesParts(values, type);
      case "views":
        return viewParts(values, type);
      case "list":
      case "list_view":
      case "fixed_list":
        return this.#lists(values, type);
      case "struct":
        return this.#structs(values, type);
      case "sparse_union":
      case "dense_union":
        return this.#unions(values, type as UnionType);
      case "dictionary":
        return this.#dictionary(values, type as DictionaryType);
      case "run_end":
        return this.#runs(values, type as RunEndType);
    }
  }

  #lists(values: Values, type: DataType): Parts {
    const [item] = childFields(type);
    const size = type.id === "fixed_size_list" ? type.size : undefined;
    checkHeap(values.length * (size ?? 0));
    const lists: Values[] = Array(values.length).fill(size ? Array(size).fill(filler(item)) : []);
    each(values, type, (value, row) => {
      const list = type.id === "map" ? entriesOf(value) : isSequence(value) ? value : expected("an array");
      if (size !== undefined && list.length !== size) refuse(`it has ${list.length} items`);
      lists[row] = list;
    });
    const children = [this.#child(itemsOf(lists), item)];
    if (size !== undefined) return { children };
    const sizes = lists.map((list) => list.length);
    const offsets = offsetsOf(sizes, type);
    const buffers = layoutOf(type).kind === "list" ? [offsets] : [offsets.slice(0, -1), sizes];
    return { children, buffers: buffers.map((numbers) => positions(numbers, type)) };
  }

  #structs(values: Values, type: DataType): Parts {
    const fields = childFields(type);
    const names = new Set(fields.map(({ name }) => name));
    checkHeap(values.length, values.length * fields.length * 8);
    const members = fields.map((member) => Array(values.length).fill(filler(member)));
    each(values, type, (value, row) => {
      if (Array.isArray(value) && value.length === fields.length) {
        for (let i = 0; i < fields.length; i++) members[i][row] = value[i];
        return;
      }
      if (!isRecord(value)) expected(`an object, or an array of ${fields.length}`);
      for (const name of Object.keys(value)) if (!names.has(name)) refuse(`there is no field "${name}"`);
      fields.forEach(({ name }, i) => {
        members[i][row] = Object.hasOwn(value, name) ? value[name] : null;
      });
    });
    return { children: fields.map((member, i) => this.#child(members[i], member)) };
  }

  #unions(values: Values, type: UnionType): Parts {
    const forNull = Math.max(
      0,
      type.fields.findIndex((member) => member.nullable),
    );
    const chosen: number[] = Array(values.length).fill(forNull);
    each(values, type, (value, row) => {
      const tries = type.fields.map((member) => attempt([value], member.type, this.exact));
      // Best is a member that gives the value back as it came: int32 rather than int64 for a number.
      chosen[row] = tries.findIndex((data) => data && isDeepStrictEqual(toValues(data)[0], value));
      if (chosen[row] < 0) chosen[row] = tries.findIndex((data) => data);
      if (chosen[row] < 0) refuse("none of its members holds it");
    });
    const buffers = [
      fixed(
        chosen.map((member) => type.codes[member]),
        types.int8,
      ),
    ];
    const members = type.fields.map((member) =>
      type.id === "dense_union" ? [] : Array(values.length).fill(filler(member)),
    );
    if (type.id === "dense_union") {
      buffers.push(
        fixed(
          chosen.map((member, row) => members[member].push(values[row]) - 1),
          types.int32,
        ),
      );
    } else for (const [row, member] of chosen.entries()) members[member][row] = values[row];
    return { buffers, children: type.fields.map((member, i) => this.#child(members[i], member)) };
  }

  #dictionary(values: Values, type: DictionaryType): Parts {
    const most = 2 ** (widthOf(type) * 8 - (isUnsigned(type.index) ? 0 : 1));
    const known = new Map<unknown, number>();
    const distinct: unknown[] = [];
    const indices: unknown[] = Array(values.length);
    each(values, type, (value, row) => {
      const key = keyOf(value);
      if (!known.has(key)) known.set(key, distinct.push(value) - 1);
      if (distinct.length > most) refuse(`the indices reach only ${most} distinct values`);
      indices[row] = known.get(key);
    });
    return { buffers: [fixed(indices, type.index)], dictionary: this.array(distinct, type.value) };
  }

  #runs(values: Values, type: RunEndType): Parts {
    const keys = Array.from(values, keyOf);
    const ends = keys.flatMap((key, row) => (row + 1 < keys.length && Object.is(key, keys[row + 1]) ? [] : [row + 1]));
    const runs = ends.map((end) => values[end - 1]);
    return { children: [this.#child(ends, type.runEnds), this.#child(runs, type.values)] };
  }
}

function attempt(values: ArrayLike<unknown>, type: DataType, exact: boolean): ArrayData | undefined {
  try {
    return new Builder(exact).array(values, type);
  } catch (error) {
    if (error instanceof BroadheadError) return undefined;
    throw error;
  }
}

/**
 * Copies the values. `undefined` counts as null. A number becomes the nearest float16 or float32; any other value that
 * the type does not hold exactly is an error.
 */
export function fromValues(values: ArrayLike<unknown>, type: DataType = inferType(values)): ArrayData {
  return new Builder(false).array(values, type);
}

/**
 * Whether `value` can stand beside a column of `type` as one of its own. Stricter than `fromValues`: float32 does not
 * hold 0.1, and no date, time or duration holds a bare number.
 */
export function holdsExactly(type: DataType, value: unknown): boolean {
  return attempt([value], type, true) !== undefined;
}

/** The values in `type`, if it holds each of them exactly. */
export function fromExactValues(values: ArrayLike<unknown>, type: DataType): ArrayData | undefined {
  return attempt(values, type, true);
}
