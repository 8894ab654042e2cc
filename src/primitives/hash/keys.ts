// Values of any type as keys: expressions of plain values that are all equal exactly where the values are.

import { type ArrayData, arrayData, checkRows, sliceArray } from "../../arrow/data.js";
import { layoutOf } from "../../arrow/layout.js";
import { type DataType, storageOf, types, type UnionType } from "../../arrow/type.js";
import { scoped } from "../../device/buffer.js";
import { BroadheadError } from "../../errors.js";
import { checked, MOST_VALUE_BYTES } from "../columns/checked.js";
import { evaluate } from "../evaluate.js";
import { reduceToHost } from "../reduce.js";
import { nullsOf } from "../rows/accessors.js";
import { converted, isValid, nullUnless } from "../rows/basic-ops.js";
import { asCoded } from "../rows/codes.js";
import { lower } from "../rows/lower.js";
import {
  apply,
  canFail,
  column,
  contains,
  decoded,
  lookup,
  parameter,
  position,
  type RowExpr,
  retype,
  table,
} from "../rows/row-expr.js";
import { type Grouping, groupPlain } from "./group-plain.js";
import { shortKeys } from "./long-keys.js";
import { asCodeBelow } from "./slots.js";

const shader = "keys/keys";
/** As a key, a list is a string with four bytes for each item. */
const MOST_KEY_ITEMS = Math.floor(MOST_VALUE_BYTES / 4);

function checkListKeys(lists: ArrayData): void {
  if (lists.children[0].length <= MOST_KEY_ITEMS) return;
  const value = apply(
    { name: "op_list_size", shader: "core/lists", templates: ["long"] },
    [column(lists)],
    types.int64,
  );
  const [longest] = scoped(() => reduceToHost([{ op: "max", value }], { length: lists.length }));
  if (longest <= MOST_KEY_ITEMS) return;
  const message = `A list that is used as a key has ${longest} items, but the limit is ${MOST_KEY_ITEMS}.`;
  throw new BroadheadError("capacity", message);
}

function groupValues(data: ArrayData): Grouping {
  checkRows(data.length, "A column");
  return groupPlain(shortKeysOf([column(data)], data.length), { length: data.length });
}

/** A uint32 for each row, which is the same for equal values. Under a null, which it keeps, that holds too. */
function numbered(data: ArrayData, { ids } = groupValues(data)): ArrayData {
  return evaluate(nullUnless(ids, isValid(decoded(column(data)))), data.length);
}

/** The codes, or where the dictionary repeats a value or has a null, one code for each value and null for null. */
function dictionaryKeys(expr: RowExpr, rows: number): RowExpr[] {
  const codes = lower(expr, rows);
  const values = checked("data" in codes ? codes.data.dictionary : undefined);
  if (values.length > rows) return keysOf(decoded(codes), rows);
  const distinct = groupValues(values);
  const mayBeNull = nullsOf(values) || values.type.id === "null" || decoded(column(values)).kind === "decode";
  const areCodesKeys = distinct.count === values.length && !mayBeNull;
  const key = areCodesKeys ? converted(codes, types.int64) : lookup(numbered(values, distinct), codes);
  return [contains(codes, canFail) ? key : asCodeBelow(key, distinct.count)];
}

/** A key for each member, which is null in the other members' rows. So the nulls of all members are alike. */
function unionKeys(data: ArrayData, type: UnionType): RowExpr[] {
  const own = (buffer: number, id: "int8" | "int32"): RowExpr =>
    column({ ...arrayData(types[id], data.length, [data.buffers[buffer]]), offset: data.offset });
  const code = own(0, "int8");
  const isDense = type.id === "dense_union";
  return data.children.map((child, n) => {
    const members = numbered(isDense ? child : sliceArray(child, data.offset, data.length));
    const wanted = parameter(type.codes[n], types.int8);
    const isMember = apply({ name: "op_has_code", shader: "core/take" }, [code, wanted], types.bool);
    return nullUnless(lookup(members, isDense ? own(1, "int32") : position), isMember);
  });
}

function nestedKeys(data: ArrayData): RowExpr[] {
  const type = storageOf(data.type);
  const whole = column(data);
  if ("codes" in type) return [isValid(whole), ...unionKeys(data, type)];
  if (type.id !== "struct") {
    checkListKeys(data);
    const items = numbered(data.children[0]).buffers[0];
    return [apply({ name: "op_list_key", shader }, [whole, table("uint", () => items)], types.binary)];
  }
  const fields = data.children.flatMap((child) =>
    keysOf(column(sliceArray(child, data.offset, data.length)), data.length),
  );
  if (!nullsOf(data) && fields.length > 0) return fields;
  const valid = isValid(whole);
  return [valid, ...fields.map((key) => nullUnless(key, valid))];
}

/** Whether a row of this type holds its whole value, and not codes or rows of other arrays. */
export function isPlainKey(type: DataType): boolean {
  return ["null", "bits", "fixed", "bytes", "views"].includes(layoutOf(type).kind);
}

/** At least one key. Those of dictionaries and nested values mean nothing outside this expression's `rows` rows. */
export function keysOf(given: RowExpr, rows: number): RowExpr[] {
  const type = storageOf(given.type);
  if (type.id === "dictionary" || type.id === "run_end_encoded") {
    const expr = given.type === type ? given : retype(column(evaluate(given, rows)), type);
    return type.id === "dictionary" ? dictionaryKeys(expr, rows) : keysOf(decoded(expr), rows);
  }
  if (type.id === "float16") return [apply({ name: "op_float16_key", shader }, [given], types.uint16)];
  return isPlainKey(type) ? [given] : nestedKeys(evaluate(given, rows));
}

/** For strings that are few, a number for each, so that each is hashed only once. */
function codedKey(key: RowExpr, rows: number): RowExpr | undefined {
  const coded = asCoded(key, rows);
  if (!coded) return undefined;
  const { values, index } = coded;
  const distinct = groupValues(values);
  const areCodesKeys = coded.isInRange && distinct.count === values.length && !nullsOf(values);
  const code = areCodesKeys ? index : lookup(numbered(values, distinct), index);
  // A key that can fail is left to the pass over its range, which raises that.
  return contains(index, canFail) ? code : asCodeBelow(code, distinct.count);
}

/** Keys of any types as the hash table takes them: plain, and on a GPU without long strings. */
export function shortKeysOf(keys: readonly RowExpr[], rows: number): RowExpr[] {
  return keys.flatMap((key) => codedKey(key, rows) ?? keysOf(key, rows)).flatMap((key) => shortKeys(key, rows));
}
