// Sort keys of every ordered type, as words and strings.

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
import { ready } from "../columns/ready.js";
import { evaluate } from "../map.js";
import { reduceToHost } from "../reduce.js";
import { converted, isValid, nullUnless } from "../rows/basic-ops.js";
import { apply, column, decoded, lookup, parameter, position, type RowExpr } from "../rows/row-expr.js";
import { denseRanks } from "./sort.js";
import type { WordKey } from "./sort-words.js";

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

/** A key as a column of int32, int64, float64, wide decimals or bytes. Few types mean few kernels. */
export interface StoredKey extends Omit<SortKey, "value"> {
  readonly data: ArrayData;
}

/** The values, except that a float16, which kernels see as its bits, becomes a float32 of the same order. */
export function comparable(given: RowExpr): RowExpr {
  if (storageOf(given.type).id !== "float16") return given;
  return apply({ name: "op_float16_order", shader }, [given], types.float32);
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

  const whole = evaluate(value, length);
  const data = retyped(whole, storageOf(whole.type));
  const stored = column(data);
  if (type.id === "struct") return membersOf(data).flatMap(through);
  if (type.id === "run_end_encoded") return through(decoded(stored));
  if (type.id === "dictionary") {
    // Ranking the dictionary once turns the column into small integers.
    const values = ready(data.dictionary);
    if (values.length > length || !isBytes(values.type)) return through(decoded(stored));
    const ranks = denseRanks([{ value: column(values) }], values.length);
    return through(converted(nullUnless(lookup(ranks, stored), isValid(decoded(stored))), types.int64));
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

/** The exponents below all but the zeros, as float64 bits. Finding them takes a pass, which only a large sort repays. */
export function gapOf({ data }: StoredKey): bigint {
  if (data.type.id !== "float64" || data.length < 2 ** 17) return 0n;
  const value = apply({ name: "op_magnitude_less_one", shader }, [column(data)], types.uint64);
  const exponent = reduceToHost([{ op: "min", value }], { length: data.length })[0] >> 52n;
  return exponent > 0n ? (exponent - 1n) << 52n : 0n;
}

export function wordKey({ data, descending, nullsFirst }: StoredKey, gap = 0n): WordKey {
  const value = column(data);
  const flip = parameter(descending ? -1n : 0n);
  const classArgs = [value, parameter(nullsFirst ? 3 : 0)];
  const words = [apply({ name: "op_order_class", shader, nulls: "absorb" }, classArgs, types.uint64)];
  if (isBytes(data.type)) return { words, text: value, flip, nullsFirst };
  const count = widthOf(data.type) / 8;
  if (data.type.id === "float64") {
    words.push(
      apply({ name: "op_float_order_word", shader, nulls: "make" }, [value, flip, parameter(gap)], types.uint64),
    );
  } else if (count <= 1) words.push(apply({ name: "op_order_word", shader }, [value, flip], types.uint64));
  for (let place = count - 1; count > 1 && place >= 0; place--) {
    words.push(apply({ name: "op_wide_order_word", shader, templates: [place] }, [value, flip], types.uint64));
  }
  return { words, flip, nullsFirst };
}

/** The outputs of a program whose rows `compare_parts` can compare. */
export function comparedParts(keys: readonly WordKey[]): RowExpr[] {
  return keys.flatMap(({ words, text, flip }) =>
    text ? [...words, apply({ name: "op_directed_text", shader }, [text, flip], types.null, "DirectedText")] : words,
  );
}
