// Values to and from what messages carry. Null, booleans, strings, finite numbers and lists are themselves. Everything
// else is an object, known by one of its keys:
//
//   int, float, bytes, date   a big integer, NaN or an infinity, base64, milliseconds
//   dict                      pairs of key and value
//   ref                       something that the engine holds for Python
//   function                  a function that Python holds for the engine
//   arrow, columns            Arrow data from Python: see crossing.ts
//   labelled                  a pandas Series with labels: see labelled.ts
//   typed                     a plain value and its Arrow type, as pyarrow would infer it
//   expr                      a `col` expression from Python: see expressions.ts

import { types as kinds } from "node:util";
import { Column, Expr, GroupBy, Table, table } from "../api.js";
import { fromArrowJs } from "../arrow/apache-arrow.js";
import { fromValues } from "../arrow/build.js";
import { isScalar, isTable, scalarOf } from "../arrow/data.js";
import { parseType } from "../arrow/parse-type.js";
import { buffersIn, scoped } from "../device/buffer.js";
import { BroadheadError } from "../errors.js";
import { paddedData, wrapColumn } from "../frame/column.js";
import { TypedValue } from "../frame/operands.js";
import { BatchReader, Stream, StreamGroups } from "../frame/stream.js";
import { wrapTable } from "../frame/table.js";
import { asCount, asList, asText, type Message, malformed } from "./channel.js";
import { crossedInPlace, receive, receiveField } from "./crossing.js";
import { buildExpression } from "./expressions.js";
import { attachLabels } from "./labelled.js";
import type { Peer } from "./peer.js";

export const DISPLAY: unique symbol = Symbol.for("Jupyter.display");
const MAX_NESTING = 600;

export type DataHandle = Column | Table;

export const isDataHandle = (value: unknown): value is DataHandle => value instanceof Column || value instanceof Table;

/** Each side has a handle of its own on the same data, so that either may dispose of it. */
const secondHandle = (handle: DataHandle): DataHandle => (handle instanceof Column ? handle.slice() : table(handle));

/** Python's functions, as TypeScript has them. */
const pythonFunctions = new WeakMap<object, { peer: Peer; number: number }>();
const collected = new FinalizationRegistry<{ peer: Peer; number: number }>(({ peer, number }) => peer.drop(number));

function checkNesting(depth: number): void {
  if (depth <= MAX_NESTING) return;
  throw new BroadheadError("capacity", `This value holds itself, or nests more than ${MAX_NESTING} deep.`);
}

/** Gives the handle to Python, which disposes of it. */
export function handOver(handle: DataHandle, peer: Peer): Message {
  const ref = peer.hold(handle, () => handle.dispose());
  if (handle instanceof Table) return { ref, kind: "table" };
  const { data, count } = paddedData(handle);
  return { ref, kind: "column", length: count ? null : data.length, chunks: data.chunks.length };
}

function isPlainObject(value: object): boolean {
  // Each `vm` context has an Object.prototype of its own.
  const prototype = Object.getPrototypeOf(value);
  return (prototype === null || Object.getPrototypeOf(prototype) === null) && !(DISPLAY in value);
}

function encodeObject(value: object, peer: Peer, depth: number): unknown {
  checkNesting(depth);
  const inner = (item: unknown): unknown => encode(item, peer, depth + 1);
  const pairs = (entries: Iterable<[unknown, unknown]>): Message => ({
    dict: Array.from(entries, (pair) => pair.map(inner)),
  });
  if (kinds.isUint8Array(value)) {
    return { bytes: Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("base64") };
  }
  if (Array.isArray(value) || kinds.isSet(value) || kinds.isTypedArray(value)) {
    return Array.from(value as Iterable<unknown>, inner);
  }
  if (kinds.isDate(value)) return Number.isNaN(value.getTime()) ? null : { date: value.getTime() };
  if (kinds.isMap(value)) return pairs(value as Map<unknown, unknown>);
  if (isDataHandle(value)) return handOver(secondHandle(value), peer);
  const own = pythonFunctions.get(value);
  if (own?.peer === peer) return { function: own.number };
  if (typeof value === "function") return { ref: peer.hold(value), kind: "function" };
  if (isPlainObject(value)) return pairs(Object.entries(value));
  const arrow = scoped(() => {
    const data = fromArrowJs(value);
    return data && (isTable(data) ? wrapTable(data) : wrapColumn(data));
  });
  if (arrow) return handOver(arrow, peer);
  const streaming = [Stream, StreamGroups, BatchReader].find((kind) => value instanceof kind);
  if (streaming) return { ref: peer.hold(value), kind: streaming.name };
  return {
    ref: peer.hold(value),
    kind: value instanceof Expr ? "expr" : value instanceof GroupBy ? "groups" : "object",
  };
}

export function encode(value: unknown, peer: Peer, depth = 0): unknown {
  switch (typeof value) {
    case "number":
      if (Object.is(value, -0)) return { float: "-0" };
      // JSON would give a large float the digits of an integer.
      return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : { float: String(value) };
    case "bigint":
      return { int: String(value) };
    case "symbol":
      throw new BroadheadError("type", `${String(value)} cannot cross to Python.`);
    case "object":
    case "function":
      return value && encodeObject(value, peer, depth);
    default:
      return value ?? null;
  }
}

/** Decodes the values of one message. */
export class Decoder {
  readonly #imported: { dispose(): void }[] = [];

  /** Values that are `lent` serve one call of the engine: handles are Python's own, and `finish` ends the imports. */
  constructor(
    readonly peer: Peer,
    readonly lent = false,
  ) {}

  finish(): void {
    for (const handle of this.#imported.splice(0)) handle.dispose();
  }

  decode(wire: unknown, depth = 0): unknown {
    if (typeof wire !== "object" || wire === null) return wire;
    checkNesting(depth);
    if (Array.isArray(wire)) return wire.map((item) => this.decode(item, depth + 1));
    const form = wire as Message;
    if ("arrow" in form || "columns" in form) return this.#arrow(form);
    if ("ref" in form) {
      const held = this.peer.held(form.ref);
      return isDataHandle(held) && !this.lent ? secondHandle(held) : held;
    }
    if ("typed" in form) {
      const type = parseType(asText(form.type, "a type"));
      return new TypedValue(scalarOf(fromValues([this.decode(form.typed, depth + 1)], type)));
    }
    if ("labelled" in form) {
      const [column, labels, name] = asList(this.decode(form.labelled, depth + 1), "a labelled column");
      if (!(column instanceof Column && labels instanceof Table)) throw malformed("labels belong to no column");
      return attachLabels(column, labels, asText(name, "a column's name"));
    }
    if ("dict" in form) return this.#dict(form.dict, depth);
    if ("expr" in form) return buildExpression(form, (part) => this.decode(part, depth + 1));
    if ("function" in form) return this.#function(asCount(form.function, "a function"));
    if ("bytes" in form) return new Uint8Array(Buffer.from(asText(form.bytes, "bytes"), "base64"));
    if ("float" in form) return Number(asText(form.float, "a float").replace("nan", "NaN"));
    if (typeof form.date === "number") return new Date(form.date);
    if (typeof form.int === "string" && /^-?\d+$/.test(form.int)) return BigInt(form.int);
    throw malformed("a value has no known form");
  }

  #dict(wire: unknown, depth: number): unknown {
    const entries = asList(wire, "a dict").map((pair) => {
      const [key, value] = asList(pair, "a dict's item");
      return [this.decode(key, depth + 1), this.decode(value, depth + 1)] as const;
    });
    return entries.every(([key]) => typeof key === "string") ? Object.fromEntries(entries) : new Map(entries);
  }

  #arrow(wire: Message): unknown {
    const { peer } = this;
    if (wire.arrow === "type") return receiveField(wire, peer).type;
    const value = scoped(() => {
      const { datum, field } = receive(wire, peer);
      const inPlace = (data: unknown): boolean => !wire.converted && crossedInPlace(data, peer);
      if (isScalar(datum)) return new TypedValue(datum);
      if (!isTable(datum)) return wrapColumn(datum, { field, zeroCopy: inPlace(datum) });
      return wrapTable(datum, datum.columns.map(inPlace));
    });
    if (value instanceof TypedValue) {
      const buffers = [...buffersIn(value.data)].map((buffer) => buffer.retain());
      this.#imported.push({ dispose: () => buffers.forEach((buffer) => void buffer.release()) });
    } else this.#imported.push(value);
    return value;
  }

  #function(number: number): (...args: unknown[]) => Promise<unknown> {
    const { peer } = this;
    const call = (...args: unknown[]): Promise<unknown> =>
      peer.request(
        () => ({ op: "apply", function: number, args: encode(args, peer) }),
        (value) => decode(value, peer),
      );
    pythonFunctions.set(call, { peer, number });
    collected.register(call, { peer, number });
    return call;
  }
}

/** A value for TypeScript to keep. */
export function decode(wire: unknown, peer: Peer): unknown {
  const decoder = new Decoder(peer);
  try {
    return decoder.decode(wire);
  } catch (error) {
    decoder.finish();
    throw error;
  }
}
