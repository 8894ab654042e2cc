// Values of any type as keys: expressions of plain values that are all equal exactly where the values are.

import { type ArrayData, arrayData, sliceArray } from "../../arrow/data.js";
import { layoutOf } from "../../arrow/layout.js";
import { type DataType, storageOf, types, type UnionType } from "../../arrow/type.js";
import { ready } from "../columns/ready.js";
import { checkListKeys } from "../columns/value-sizes.js";
import { evaluate } from "../map.js";
import { nullsOf } from "../rows/accessors.js";
import { converted, isValid, nullUnless } from "../rows/basic-ops.js";
import { lower } from "../rows/lower.js";
import { apply, column, decoded, lookup, parameter, position, type RowExpr, retype, table } from "../rows/row-expr.js";
import { group } from "./group.js";

const shader = "keys/keys";

/** A uint32 for each row, which is the same for equal values. Under a null, which it keeps, that holds too. */
function numbered(data: ArrayData, { ids } = group([column(data)], { length: data.length })): ArrayData {
  return evaluate(nullUnless(ids, isValid(decoded(column(data)))), data.length);
}

/** The codes, or where the dictionary repeats a value or has a null, one code for each value and null for null. */
function dictionaryKeys(expr: RowExpr, rows: number): RowExpr[] {
  const codes = lower(expr, rows);
  const values = ready("data" in codes ? ready(codes.data).dictionary : undefined);
  if (values.length > rows) return keysOf(decoded(codes), rows);
  const distinct = group([column(values)], { length: values.length });
  const mayBeNull = nullsOf(values) || values.type.id === "null" || decoded(column(values)).kind === "decode";
  if (distinct.count === values.length && !mayBeNull) return [converted(codes, types.int64)];
  return [lookup(numbered(values, distinct), codes)];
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
