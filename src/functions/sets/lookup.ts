// Whether, and where, values occur in a set.

import { fromExactValues, fromValues } from "../../arrow/build.js";
import { type ChunkedData, type Datum, isScalar, oneChunk } from "../../arrow/data.js";
import { type DataType, isBytes, sameType, typeName, types } from "../../arrow/type.js";
import { lasting } from "../../device/buffer.js";
import { BroadheadError, kindOf } from "../../errors.js";
import { sourceOf } from "../../primitives/columns/ready.js";
import { evaluate } from "../../primitives/evaluate.js";
import { isPlainKey } from "../../primitives/hash/keys.js";
import { reduceToHost } from "../../primitives/reduce.js";
import { converted, nullUnless } from "../../primitives/rows/basic-ops.js";
import {
  apply,
  column,
  decoded,
  deferred,
  materialised,
  parameter,
  placeholder,
  position,
  type RowExpr,
} from "../../primitives/rows/row-expr.js";
import { lacksValue } from "../aggregates/nulls.js";
import { commonLength, datumOf } from "../call.js";
import { type Declaration, rowFunction, vectorFunction } from "../declaration.js";
import { hasValue } from "../numbers/classify.js";
import { promoted } from "../numbers/promote.js";
import { option, optionsClass } from "../options.js";
import { columnArgument } from "../selections/filter-take.js";
import { zoneOf } from "../temporal/clock.js";
import { matchKeys } from "./match.js";

type ValueSet = ChunkedData | ArrayLike<unknown>;

const isData = (value: unknown): value is ChunkedData =>
  typeof value === "object" && value !== null && "chunks" in value;

/** Plain values are copied, since a query may run after the caller has changed them. */
function readSet(value: unknown): ValueSet | undefined {
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return (value as unknown[]).slice();
  return isData(value) ? value : undefined;
}

const lookupOptions = optionsClass("SetLookupOptions", {
  valueSet: option.other("The values to look among.", "Column | ArrayLike<unknown>", readSet),
  skipNulls: option.bool("Whether a null is never found, even if the set has one.", false),
});

/** An expression is bound for each check and each batch, so its plain values are converted only once. */
const convertedSets = new WeakMap<object, readonly [DataType, ChunkedData]>();

/** Plain values take the column's type if it holds them all. */
function dataOf(set: ValueSet, type: DataType): ChunkedData {
  if (isData(set)) return set;
  const known = convertedSets.get(set);
  if (known && sameType(known[0], type)) return known[1];
  const data = lasting(() => oneChunk(fromExactValues(set, type) ?? fromValues(set)));
  convertedSets.set(set, [type, data]);
  return data;
}

const NO_SUCH_CAST = ["type", "unsupported"];

/** The cast's result, or undefined for these kinds of error: by default, no such cast or one that changes a value. */
function tryCast<T>(cast: () => T, kinds = [...NO_SUCH_CAST, "invalid"]): T | undefined {
  try {
    return cast();
  } catch (error) {
    if (kinds.includes(kindOf(error) ?? "")) return undefined;
    throw error;
  }
}

function mismatch(name: string, type: DataType, setType: DataType): BroadheadError {
  const both = `${typeName(type)} vs ${typeName(setType)}`;
  return new BroadheadError("type", `${name}: the values' type doesn't match that of the value set: ${both}.`);
}

function checkTypes(name: string, type: DataType, setType: DataType): void {
  const casts = (from: DataType, to: DataType): unknown => tryCast(() => promoted(placeholder(from), to, name));
  const zonesDiffer = type.id === setType.id && !zoneOf(type) !== !zoneOf(setType);
  const textOfOthers = isBytes(type) && !isBytes(setType) && setType.id !== "null";
  if (zonesDiffer || textOfOthers || !(casts(setType, type) || casts(type, setType)))
    throw mismatch(name, type, setType);
}

/** As in pyarrow, the set is cast to the values' type or, failing that, the values to the set's. */
function inOneType(name: string, values: RowExpr, set: RowExpr, setRows: number): [values: RowExpr, set: RowExpr] {
  if (isBytes(values.type) && isBytes(set.type)) return [values, set];
  const cast = tryCast(() => evaluate(promoted(set, values.type, name), setRows));
  if (cast) return [values, column(cast)];
  const other = !isBytes(set.type) && tryCast(() => promoted(values, set.type, name), NO_SUCH_CAST);
  if (!other) throw mismatch(name, values.type, set.type);
  return [other, set];
}

export function lookUp(name: string, given: RowExpr, valueSet: ValueSet, skipNulls: boolean): RowExpr {
  const type = name === "is_in" ? types.bool : types.int32;
  const values = decoded(given);
  const data = dataOf(valueSet, values.type);
  const set = decoded(sourceOf(data));
  checkTypes(name, values.type, set.type);
  if (data.length > 2 ** 31) throw new BroadheadError("capacity", `${name}: the set has ${data.length} rows.`);

  const find = (length: number): RowExpr => {
    const [wanted, held] = inOneType(name, values, set, data.length);
    const ofProbe = matchKeys(name, { keys: [wanted], length }, { keys: [held], length: data.length });
    const nulls = nullUnless(converted(position, types.int64), lacksValue(held));
    const [firstNull] = skipNulls ? [data.length] : reduceToHost([{ op: "min", value: nulls }], data);
    const forNull = parameter(firstNull < data.length ? firstNull : -1, types.int32);
    const op = { name: `op_${name}`, shader: "keys/slots", nulls: name === "is_in" ? "absorb" : "handle" } as const;
    return apply(op, [ofProbe, hasValue(wanted), forNull], type);
  };
  const needsNoCast = sameType(values.type, set.type) || (isBytes(values.type) && isBytes(set.type));
  if (needsNoCast && isPlainKey(values.type)) return deferred(type, [values], find);
  return materialised(type, (length) => evaluate(find(length), length));
}

function setLookup(name: string, doc: string): Declaration[] {
  const binary = `${name}_meta_binary`;
  return [
    rowFunction({
      name,
      doc,
      args: ["values"],
      signatures: [["any"]],
      options: lookupOptions,
      build: ([values], { valueSet, skipNulls }) => lookUp(name, values, valueSet, skipNulls),
    }),
    vectorFunction({
      name: binary,
      doc: `${name}, with the set as an argument.`,
      args: ["values", "value_set"],
      signatures: [["any", "any"]],
      run([values, set]): Datum {
        const source = sourceOf(isScalar(values) ? values : columnArgument(binary, values));
        if (isScalar(set)) throw new BroadheadError("invalid", `${binary}: the set must be a column, not a scalar.`);
        return datumOf(lookUp(name, source, columnArgument(binary, set), false), commonLength(binary, [values]));
      },
    }),
  ];
}

export const lookups: Declaration[] = [
  ...setLookup("is_in", "Whether the value is in the set."),
  ...setLookup("index_in", "Where the value first occurs in the set, or null."),
];
