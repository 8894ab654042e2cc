// The cast table: which way a value of one type takes to another.

import { retyped } from "../../../arrow/data.js";
import {
  childFields,
  type DataType,
  isBytes,
  isDecimal,
  isFloating,
  isInteger,
  isString,
  isTemporal,
  sameType,
  storageOf,
} from "../../../arrow/type.js";
import { decoded, type RowExpr, retype } from "../../../primitives/rows/row-expr.js";
import { nullOf, stagedFrom } from "../operands.js";
import { castBytes } from "./bytes.js";
import { decimalToFloat, decimalToInteger, floatToDecimal, integerToDecimal, rescaled } from "./decimals.js";
import { castList, castStruct, castToDictionary } from "./nested.js";
import { castNumber } from "./numbers.js";
import { type CastRules, unsupportedCast } from "./rules.js";
import { castTemporal } from "./temporal.js";
import { parsed, printed } from "./text.js";

const isPlainNumber = (type: DataType): boolean => type.id === "bool" || isInteger(type) || isFloating(type);

/** Between an extension type and its storage. */
export function relabelled(value: RowExpr, type: DataType): RowExpr {
  const { id } = storageOf(type);
  const isFlat = childFields(type).length === 0 && id !== "dictionary" && id !== "struct";
  return isFlat || value.type === type ? retype(value, type) : stagedFrom(value, type, (data) => retyped(data, type));
}

/** Neither type is null, encoded or an extension, and they differ. */
function castPlain(value: RowExpr, to: DataType, rules: CastRules): RowExpr {
  const from = value.type;
  if (isBytes(from) && isBytes(to)) return castBytes(value, to, rules);
  if (isBytes(from) && from.id !== "fixed_size_binary") return parsed(value, to, rules);
  if (isString(to)) return printed(value, to, rules);
  if (isPlainNumber(from) && isPlainNumber(to)) return castNumber(value, to, rules);
  if (isDecimal(to) && isDecimal(from)) return rescaled(value, to, rules);
  if (isDecimal(to) && isInteger(from)) return integerToDecimal(value, to, rules);
  if (isDecimal(to) && isFloating(from)) return floatToDecimal(value, to, rules);
  if (isDecimal(from) && isInteger(to)) return decimalToInteger(value, to, rules);
  if (isDecimal(from) && isFloating(to)) return decimalToFloat(value, to, rules);
  if (isTemporal(from) || isTemporal(to)) return castTemporal(value, to, rules);
  if (from.id === "struct" && to.id === "struct") return castStruct(value, to, rules);
  if ("item" in from && "item" in to) return castList(value, to, rules);
  throw unsupportedCast(from, to, rules);
}

/** Throws at once if there is no such cast. A value that it would change is a fault of the expression. */
export function castTo(value: RowExpr, to: DataType, rules: CastRules): RowExpr {
  const from = value.type;
  if (sameType(from, to)) return value;
  if (from.id === "null") return nullOf(to);
  if (from.id === "extension" && to.id === "extension") {
    throw unsupportedCast(from, to, rules, "Go through their storage type.");
  }
  if (from.id === "extension") return castTo(relabelled(value, from.storage), to, rules);
  if (to.id === "extension") return relabelled(castTo(value, to.storage, rules), to);
  if (to.id === "dictionary") return castToDictionary(from.id === "dictionary" ? value : decoded(value), to, rules);
  const plain = decoded(value);
  return plain === value ? castPlain(value, to, rules) : castTo(plain, to, rules);
}
