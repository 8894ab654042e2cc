// Reduces sort keys of every ordered type to columns of a few plain types.

import { type ArrayData, retyped, sliceArray } from "../../arrow/data.js";
import { widthOf } from "../../arrow/layout.js";
import {
  type DataType,
  isBytes,
  isDecimal,
  isFloating,
  isInteger,
  isTemporal,
  storageOf,
  typeName,
  types,
} from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { checked } from "../columns/checked.js";
import { evaluate } from "../evaluate.js";
import { reduceToHost } from "../reduce.js";
import { converted, isValid, nullUnless } from "../rows/basic-ops.js";
import { asCoded, type Coded } from "../rows/codes.js";
import { apply, column, decoded, lookup, position, type RowExpr } from "../rows/row-expr.js";
import { denseRanksOf, sortStored } from "./sort-stored.js";
import type { StoredKey } from "./stored-keys.js";

/** NaNs lie between the values and the nulls, whichever the direction. */
export interface SortKey {
  readonly value: RowExpr;
  readonly descending?: boolean;
  readonly nullsFirst?: boolean;
}

const shader = "keys/order";

export function isOrdered(logical: DataType): boolean {
  const type = storageOf(logical);
  if (type.id === "dictionary") return isOrdered(type.value);
  if (type.id === "run_end_encoded") return isOrdered(type.values.type);
  if (type.id === "struct") return type.fields.every((member) => isOrdered(member.type));
  return (
    ["null", "bool", "month_interval"].includes(type.id) ||
    [isInteger, isFloating, isDecimal, isTemporal, isBytes].some((is) => is(type))
  );
}

export function checkOrdered(caller: string, type: DataType): void {
  if (isOrdered(type)) return;
  throw new BroadheadError("type", `${caller} cannot order values of type ${typeName(type)}.`);
}

/** The members of a struct, null where it is. */
export function membersOf(data: ArrayData): RowExpr[] {
  return data.children.map((child) => {
    const member = column(sliceArray(child, data.offset, data.length));
    if (!data.validity) return member;
    const plain = decoded(member);
    if (storageOf(plain.type).id !== "struct") return nullUnless(plain, isValid(column(data)));
    const inner = evaluate(plain, data.length);
    return column(evaluate(lookup(inner, nullUnless(position, isValid(column(data)))), data.length));
  });
}

/** The values, except that a float16, which kernels see as its bits, becomes a float32 of the same order. */
export function comparable(given: RowExpr): RowExpr {
  if (storageOf(given.type).id !== "float16") return given;
  return apply({ name: "op_float16_order", shader }, [given], types.float32);
}

/** Each row's place among the distinct values, as uint32, or null where its value is. Only those values are sorted. */
export function rankOf({ values, index }: Coded, descending = false): RowExpr {
  const ranks = denseRanksOf(sortStored([{ data: values, descending }], values.length));
  return lookup(evaluate(nullUnless(column(ranks), isValid(column(values))), values.length), index);
}

function storeKey({ value, ...direction }: SortKey, length: number): StoredKey[] {
  const type = storageOf(value.type);
  const through = (simpler: RowExpr): StoredKey[] => storeKey({ ...direction, value: simpler }, length);
  if (type.id === "null") return [];
  if (type.id === "float16") return through(comparable(value));
  if (type.id === "float32") return through(apply({ name: "op_float32_order", shader }, [value], types.float64));
  if (type.id === "uint64") return through(apply({ name: "op_unsigned_order", shader }, [value], types.int64));
  if (type.id === "uint32") return through(converted(value, types.int64));
  if (type.id === "bool" || (isInteger(type) && widthOf(type) < 4)) return through(converted(value, types.int32));

  const coded = asCoded(value, length);
  if (coded) return through(converted(rankOf(coded), types.int32));

  const whole = evaluate(value, length);
  const data = retyped(whole, storageOf(whole.type));
  const stored = column(data);
  if (type.id === "struct") return membersOf(data).flatMap(through);
  if (type.id === "run_end_encoded") return through(decoded(stored));
  if (type.id === "dictionary") {
    const values = checked(data.dictionary);
    if (values.length > length || !isBytes(values.type)) return through(decoded(stored));
    return through(converted(rankOf({ values, index: stored }), types.int64));
  }
  if (isDecimal(type) && widthOf(type) > 8) {
    // Most decimals fit one word, where their range is narrow even if their signs differ.
    const excess = apply({ name: "op_passes_long", shader }, [stored], types.uint64);
    if (reduceToHost([{ op: "or", value: excess }], { length })[0] === 0n) {
      return through(apply({ name: "op_lowest_long", shader }, [stored], types.int64));
    }
  }
  return [{ ...direction, data }];
}

export function storeKeys(keys: readonly SortKey[], length: number): StoredKey[] {
  return keys.flatMap((key) => storeKey(key, length));
}
