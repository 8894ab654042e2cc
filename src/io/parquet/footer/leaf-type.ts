// The Arrow type of a leaf of the schema, from its physical type and its annotation. These are pyarrow's choices.

import { type DataType, integerType, type TimeUnit, types } from "../../../arrow/type.js";
import { damaged } from "../faults.js";
import { Converted, Logical, Physical } from "../format.js";
import type { SchemaElement } from "./footer.js";

/** By member of the union TimeUnit. */
const UNITS: Readonly<Record<number, TimeUnit>> = { 1: "ms", 2: "us", 3: "ns" };

function plainType({ physical, length = 0, name }: SchemaElement): DataType {
  const type: DataType | undefined = {
    [Physical.boolean]: types.bool,
    [Physical.int32]: types.int32,
    [Physical.int64]: types.int64,
    [Physical.int96]: { id: "timestamp", unit: "ns" } as const,
    [Physical.float]: types.float32,
    [Physical.double]: types.float64,
    [Physical.byteArray]: types.binary,
    [Physical.fixedBytes]: length > 0 ? ({ id: "fixed_size_binary", width: length } as const) : undefined,
  }[physical as number];
  if (!type) throw damaged(`the column ${JSON.stringify(name)} has no valid type`);
  return type;
}

// Each of these gives undefined for a physical type that its annotation does not apply to.

function integer({ physical }: SchemaElement, bits: number, signed: boolean): DataType | undefined {
  const fits = physical === Physical.int64 ? bits === 64 : physical === Physical.int32 && [8, 16, 32].includes(bits);
  return fits ? integerType(bits / 8, signed) : undefined;
}

function decimal({ physical }: SchemaElement, precision = 0, scale = 0): DataType | undefined {
  const holders: unknown[] = [Physical.int32, Physical.int64, Physical.byteArray, Physical.fixedBytes];
  return holders.includes(physical)
    ? { id: precision > 38 ? "decimal256" : "decimal128", precision, scale }
    : undefined;
}

function time({ physical }: SchemaElement, unit?: TimeUnit): DataType | undefined {
  if (!unit || physical !== (unit === "ms" ? Physical.int32 : Physical.int64)) return undefined;
  return { id: unit === "ms" ? "time32" : "time64", unit };
}

function timestamp({ physical }: SchemaElement, unit: TimeUnit | undefined, isUtc: boolean): DataType | undefined {
  if (!unit || physical !== Physical.int64) return undefined;
  return isUtc ? { id: "timestamp", unit, timezone: "UTC" } : { id: "timestamp", unit };
}

const date = ({ physical }: SchemaElement): DataType | undefined =>
  physical === Physical.int32 ? types.date32 : undefined;

const text = ({ physical }: SchemaElement): DataType | undefined =>
  physical === Physical.byteArray ? types.string : undefined;

const extension = (name: string, storage?: DataType): DataType | undefined =>
  storage && { id: "extension", name, storage, metadata: "" };

function logicalType(element: SchemaElement): DataType | undefined {
  const member = element.logical?.member ?? 0;
  const details = element.logical?.struct(member);
  const unit = UNITS[details?.struct(2)?.member ?? 0];
  const hasWidth = (bytes: number): boolean => element.physical === Physical.fixedBytes && element.length === bytes;
  switch (member) {
    case Logical.string:
      return text(element);
    case Logical.decimal:
      return decimal(element, details?.integer(2), details?.integer(1));
    case Logical.date:
      return date(element);
    case Logical.time:
      return time(element, unit);
    case Logical.timestamp:
      return timestamp(element, unit, details?.boolean(1) === true);
    case Logical.integer:
      return integer(element, details?.integer(1) ?? 0, details?.boolean(2) === true);
    case Logical.null:
      return types.null;
    case Logical.json:
      return extension("arrow.json", text(element));
    case Logical.uuid:
      return hasWidth(16) ? extension("arrow.uuid", plainType(element)) : undefined;
    case Logical.float16:
      return hasWidth(2) ? types.float16 : undefined;
    default:
      return undefined;
  }
}

function convertedType(element: SchemaElement): DataType | undefined {
  const { converted = -1 } = element;
  if (converted >= Converted.uint8 && converted <= Converted.int64) {
    return integer(element, 8 << ((converted - Converted.uint8) % 4), converted >= Converted.int8);
  }
  switch (converted) {
    case Converted.string:
      return text(element);
    case Converted.decimal:
      return decimal(element, element.precision, element.scale);
    case Converted.date:
      return date(element);
    case Converted.timeMillis:
    case Converted.timeMicros:
      return time(element, converted === Converted.timeMillis ? "ms" : "us");
    case Converted.timestampMillis:
    case Converted.timestampMicros:
      return timestamp(element, converted === Converted.timestampMillis ? "ms" : "us", true);
    case Converted.json:
      return extension("arrow.json", text(element));
    default:
      return undefined;
  }
}

/** An annotation that is unknown, or that does not apply, leaves the physical type. */
export function leafType(element: SchemaElement): DataType {
  const plain = plainType(element);
  return (element.logical ? logicalType(element) : convertedType(element)) ?? plain;
}
