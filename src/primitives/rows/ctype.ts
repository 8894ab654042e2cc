import { layoutOf } from "../../arrow/layout.js";
import { type DataType, isUnsigned, storageOf, types } from "../../arrow/type.js";

const SIGNED: Readonly<Record<number, string>> = { 1: "int8_t", 2: "short", 4: "int", 8: "long" };
const UNSIGNED: Readonly<Record<number, string>> = { 1: "uchar", 2: "ushort", 4: "uint", 8: "ulong" };

/**
 * The shader type of a row's value. A float16 is its bits, a dictionary's value is its index, and a list's is a `Range`.
 * Types whose rows hold no value of their own, such as structs, read as a zero `uchar`.
 */
export function ctypeOf(logical: DataType): string {
  const type = storageOf(logical);
  switch (type.id) {
    case "float16":
      return "ushort";
    case "float32":
      return "float";
    case "float64":
      return "f64";
    case "fixed_size_binary":
      return "Bytes";
    case "dictionary":
      return ctypeOf(type.index);
  }
  const layout = layoutOf(type);
  switch (layout.kind) {
    case "bits":
      return "bool";
    case "fixed":
      return layout.width > 8 ? `Wide<${layout.width / 8}>` : (isUnsigned(type) ? UNSIGNED : SIGNED)[layout.width];
    case "bytes":
    case "views":
      return "Bytes";
    case "list":
    case "list_view":
    case "fixed_list":
      return "Range";
    default:
      return "uchar";
  }
}

const CARRIERS: Readonly<Record<number, DataType>> = {
  1: types.uint8,
  2: types.uint16,
  4: types.uint32,
  8: types.uint64,
  16: { id: "decimal128", precision: 38, scale: 0 },
  32: { id: "decimal256", precision: 76, scale: 0 },
};

/** One type for each width, so that kernels which only move values are compiled once for all types of that width. */
export function carrierOf(width: number): DataType {
  return CARRIERS[width];
}
