// What the statistics of a row group or a page prove about its values. Whatever is in doubt proves nothing.

import { retyped } from "../../../arrow/data.js";
import { decode, type Style } from "../../../arrow/decode.js";
import { fromHalf } from "../../../arrow/half.js";
import { type DataType, isFloating, isUnsigned, sameType, storageOf, types } from "../../../arrow/type.js";
import type { ScanHint } from "../../source.js";
import type { ColumnChunk, Footer, RowGroup } from "../footer/footer.js";
import type { Leaf, SchemaNode } from "../footer/schema.js";
import { Converted, Physical } from "../format.js";

/** A value as Arrow stores it: a date is its count of days, a decimal its unscaled integer and a string its bytes. */
export type Bound = number | bigint | Uint8Array;

/** Of some rows. The bounds leave out NaN, and need not be values that occur. */
export interface Summary {
  readonly min?: Bound;
  readonly max?: Bound;
  readonly hasNoNulls: boolean;
  readonly hasOnlyNulls: boolean;
}

/** The members of the union ColumnOrder. */
const [TYPE_ORDER, TOTAL_FLOAT_ORDER] = [1, 2];
/** Before version 4, Arrow's writer compared the bytes of decimals wrongly. */
const MISORDERS_DECIMALS = /^parquet-cpp(-arrow)? version [0-3]\./;
/** The rules by which some types are ordered are known only for these members of the union LogicalType. */
const LAST_ORDERED_ANNOTATION = 15;

export function compareBounds(x: Bound, y: Bound): number {
  if (typeof x === "object") return Buffer.compare(x, y as Uint8Array);
  return x < (y as number) ? -1 : Number(x > (y as number));
}

function valueType(logical: DataType): DataType {
  const type = storageOf(logical);
  return type.id === "dictionary" ? type.value : type;
}

function boundOf({ physical, element }: Leaf, type: DataType, bytes: Buffer): Bound | undefined {
  const { length } = bytes;
  switch (physical) {
    case Physical.boolean:
      return length === 1 ? bytes[0] & 1 : undefined;
    case Physical.int32:
      return length !== 4 ? undefined : isUnsigned(type) ? bytes.readUInt32LE() : bytes.readInt32LE();
    case Physical.int64:
      return length !== 8 ? undefined : isUnsigned(type) ? bytes.readBigUInt64LE() : bytes.readBigInt64LE();
    case Physical.float:
      return length === 4 ? bytes.readFloatLE() : undefined;
    case Physical.double:
      return length === 8 ? bytes.readDoubleLE() : undefined;
    case Physical.int96:
      return undefined;
  }
  if (type.id !== "float16" && !("scale" in type)) return bytes;
  // A truncated number is no bound.
  if (length === 0 || length > 32 || (physical === Physical.fixedBytes && length !== element.length)) return undefined;
  if (type.id === "float16") return fromHalf(bytes.readUInt16LE());
  return BigInt.asIntN(length * 8, BigInt(`0x${bytes.toString("hex")}`));
}

const summaries = new WeakMap<ColumnChunk, Summary>();

/** The statistics of one flat column. */
export class ColumnStatistics {
  readonly #type: DataType;
  /** Whether bounds in the type's own order can be trusted. */
  readonly #isOrdered: boolean;
  /** Ordered categories compare by their place in the dictionary, but their bounds are by spelling. */
  readonly #hasOwnOrder: boolean;

  private constructor(
    readonly leaf: Leaf,
    type: DataType,
    { orders, writer }: Footer,
  ) {
    const storage = storageOf(type);
    this.#type = valueType(type);
    this.#hasOwnOrder = storage.id === "dictionary" && storage.ordered;
    const { logical, converted } = leaf.element;
    const order = orders[leaf.index];
    const isMisordered =
      "scale" in this.#type && leaf.physical >= Physical.byteArray && MISORDERS_DECIMALS.test(writer);
    this.#isOrdered =
      (order === TYPE_ORDER || (order === TOTAL_FLOAT_ORDER && isFloating(this.#type))) &&
      converted !== Converted.interval &&
      (logical?.member ?? 0) <= LAST_ORDERED_ANNOTATION &&
      !isMisordered;
  }

  /** Undefined for a nested column, whose statistics are not those of its rows, and for one of the type null. */
  static of({ leaf, field }: SchemaNode, footer: Footer): ColumnStatistics | undefined {
    return leaf && storageOf(field.type).id !== "null" ? new ColumnStatistics(leaf, field.type, footer) : undefined;
  }

  /** Bounds in the type's own order, as newer statistics and the page index have them. */
  bounds(min?: Buffer, max?: Buffer): Pick<Summary, "min" | "max"> {
    return this.#isOrdered ? this.#parsed(min, max) : {};
  }

  summaryOf({ chunks, rows }: RowGroup): Summary {
    const chunk = chunks[this.leaf.index];
    const summary = summaries.get(chunk) ?? this.#summarised(chunk, rows);
    summaries.set(chunk, summary);
    return summary;
  }

  #summarised({ statistics }: ColumnChunk, rows: number): Summary {
    const { leaf } = this;
    const nulls = leaf.definition === 0 ? 0 : statistics?.integer(3);
    let bounds = this.bounds(statistics?.bytes(6), statistics?.bytes(5));
    // The older fields were compared as signed numbers, whatever the type.
    if (bounds.min === undefined && leaf.physical < Physical.byteArray && !isUnsigned(this.#type)) {
      bounds = { ...this.#parsed(statistics?.bytes(2), statistics?.bytes(1)), ...bounds };
    }
    return { ...bounds, hasNoNulls: nulls === 0, hasOnlyNulls: nulls === rows };
  }

  /** A test that fails only where no row can be as the hint says. */
  testFor(hint: ScanHint): (summary: Summary) => boolean {
    if (!("values" in hint)) return (summary) => !(hint.test === "is_null" ? summary.hasNoNulls : summary.hasOnlyNulls);
    const values = this.#valuesOf(hint);
    const test = hint.test;
    if (!values || (test !== "is_in" && values.length !== 1)) return () => true;
    if (this.#hasOwnOrder && test !== "equal" && test !== "is_in") return () => true;
    values.sort(compareBounds);
    return ({ min, max, hasOnlyNulls }) => {
      if (hasOnlyNulls) return false;
      if (test === "less" || test === "less_equal") {
        return min === undefined || compareBounds(min, values[0]) < Number(test === "less_equal");
      }
      if (test === "greater" || test === "greater_equal") {
        return max === undefined || compareBounds(values[0], max) < Number(test === "greater_equal");
      }
      const first = values[min === undefined ? 0 : countBelow(values, min)];
      return first !== undefined && (max === undefined || compareBounds(first, max) <= 0);
    };
  }

  #parsed(minBytes?: Buffer, maxBytes?: Buffer): Pick<Summary, "min" | "max"> {
    const [min, max] = [minBytes, maxBytes].map((bytes) => bytes && boundOf(this.leaf, this.#type, bytes));
    // A writer that has let NaN into one bound may have compared other values with it, so neither bound holds.
    if (Number.isNaN(min) || Number.isNaN(max)) return {};
    if (min !== undefined && max !== undefined && compareBounds(min, max) > 0) return {};
    return { ...(min !== undefined && { min }), ...(max !== undefined && { max }) };
  }

  /** Undefined if bounds say nothing about them. */
  #valuesOf({ values }: Extract<ScanHint, { values: unknown }>): Bound[] | undefined {
    const type = valueType(values.type);
    const isText = (each: DataType): boolean => /string|binary/.test(each.id);
    if (values.dictionary || !(sameType(type, this.#type) || (isText(type) && isText(this.#type)))) return undefined;
    const asBytes = types[type.id.replace("string", "binary") as "binary"];
    const stored = decode(isText(type) && asBytes ? retyped(values, asBytes) : values, STORED);
    return stored.some((value) => value === null || Number.isNaN(value)) ? undefined : (stored as Bound[]);
  }
}

const STORED = {
  leaf: () => (stored: Bound | boolean) => (typeof stored === "boolean" ? Number(stored) : stored),
} as unknown as Style<Bound>;

function countBelow(sorted: readonly Bound[], bound: Bound): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (compareBounds(sorted[middle], bound) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A hint, ready to be held against the statistics of its column. */
export interface HintTest {
  readonly statistics: ColumnStatistics;
  mayHold(summary: Summary): boolean;
}

export function hintTests(hints: readonly ScanHint[], nodes: readonly SchemaNode[], footer: Footer): HintTest[] {
  return hints.flatMap((hint) => {
    const statistics = ColumnStatistics.of(nodes[hint.column], footer);
    return statistics ? [{ statistics, mayHold: statistics.testFor(hint) }] : [];
  });
}
