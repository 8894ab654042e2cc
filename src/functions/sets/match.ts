// Matching the keys of one set of rows to those of another.

import { retyped, sliceArray } from "../../arrow/data.js";
import { type DataType, isBytes, sameType } from "../../arrow/type.js";
import { concatenate } from "../../primitives/columns/concatenate.js";
import { evaluate } from "../../primitives/evaluate.js";
import { group } from "../../primitives/hash/group.js";
import { indexKeys } from "../../primitives/hash/key-index.js";
import { isPlainKey, keysOf } from "../../primitives/hash/keys.js";
import { hasLongKeys } from "../../primitives/hash/long-keys.js";
import { nullUnless } from "../../primitives/rows/basic-ops.js";
import { column, decoded, placeholder, type RowExpr } from "../../primitives/rows/row-expr.js";
import { hasValue } from "../numbers/classify.js";
import { commonType, promoted } from "../numbers/promote.js";

/** Some keys of each of `length` rows. */
export interface Side {
  readonly keys: readonly RowExpr[];
  readonly length: number;
}

/** The type in which keys of these two are compared. */
export function commonKeyType(caller: string, given: readonly DataType[]): DataType {
  const [left, right] = given.map((type) => decoded(placeholder(type)).type);
  if (left.id === "null") return right;
  return right.id === "null" || sameType(left, right) ? left : commonType(caller, [left, right]);
}

/** A key in the form in which it is hashed and compared as `type`. Nested values stay as they are. */
export function comparedKey(caller: string, given: RowExpr, type: DataType, length: number): RowExpr {
  const key = decoded(given);
  // Left as they are, a dictionary's strings are looked up once each.
  if (isBytes(key.type)) return key;
  const inType = promoted(key, type, caller);
  return isPlainKey(type) ? keysOf(inType, length)[0] : inType;
}

/** Several keys, or nested or long ones, become one integer: their group among the rows of both sides. */
function numberedTogether(caller: string, sides: readonly Side[], types: readonly DataType[]): RowExpr[] {
  const length = sides[0].length + sides[1].length;
  const keys = types.map((type, n) => {
    const parts = sides.map((side) => evaluate(promoted(decoded(side.keys[n]), type, caller), side.length));
    return column(concatenate(parts[0].type, [parts[0], retyped(parts[1], parts[0].type)]));
  });
  const ids = keys.reduce((id, key) => nullUnless(id, hasValue(key)), group(keys, { length }).ids);
  const all = evaluate(ids, length);
  return [sliceArray(all, 0, sides[0].length), sliceArray(all, sides[0].length, sides[1].length)].map(column);
}

/** For each probe row, the first build row with its keys, or null. Rows with a null key match nothing. */
export function matchKeys(caller: string, probe: Side, build: Side): RowExpr {
  const sides = [probe, build];
  const types = probe.keys.map(({ type }, n) => commonKeyType(caller, [type, build.keys[n].type]));
  const plain = ({ keys, length }: Side): RowExpr => comparedKey(caller, keys[0], types[0], length);
  const alone = types.length === 1 && isPlainKey(types[0]) ? sides.map(plain) : undefined;
  const [wanted, held] = alone?.every((key, n) => !hasLongKeys(key, sides[n].length))
    ? alone
    : numberedTogether(caller, sides, types);
  return indexKeys(held, build.length, probe.length).find(wanted);
}
