// A column's distinct values, in order of first appearance.

import { type ArrayData, arrayData, type ChunkedData, type Datum, isScalar, oneChunk } from "../../arrow/data.js";
import { type DataType, type DictionaryType, structOf, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { narrowed } from "../../primitives/columns/narrow.js";
import { ready } from "../../primitives/columns/ready.js";
import { evaluate } from "../../primitives/evaluate.js";
import { firstValues, type Grouping, group } from "../../primitives/hash/group.js";
import { isPlainKey } from "../../primitives/hash/keys.js";
import { mapValues } from "../../primitives/map.js";
import { nullsOf } from "../../primitives/rows/accessors.js";
import { converted, nullUnless } from "../../primitives/rows/basic-ops.js";
import { column, type RowExpr } from "../../primitives/rows/row-expr.js";
import type { Rows } from "../../primitives/rows/row-program.js";
import { countOfRows, Groups } from "../aggregation.js";
import { type Declaration, rowFunction, vectorFunction } from "../declaration.js";
import { hasValue } from "../numbers/classify.js";
import { option, optionsClass } from "../options.js";
import { columnArgument } from "../selections/filter-take.js";

const common = { args: ["array"], signatures: [["any"] as const] };

/** A scalar counts as a column of one row. */
const columnOf = (name: string, datum: Datum): ChunkedData =>
  isScalar(datum) ? oneChunk(datum.scalar) : columnArgument(name, datum);

function distinctOf(given: ChunkedData, rows: Rows = given, data = ready(given)): [ArrayData, Grouping] {
  const grouping = group([column(data)], rows);
  return [narrowed(firstValues(column(data), data.length, grouping), given.type), grouping];
}

/** The distinct values of a column, and how many kept rows have each, as int64. */
export function countedValues(given: ChunkedData, rows: Rows = given): [values: ArrayData, counts: ArrayData] {
  const [values, grouping] = distinctOf(given, rows);
  const [counts] = new Groups(rows, grouping).fold([countOfRows]);
  return [values, evaluate(converted(counts, types.int64), grouping.count)];
}

const encodedType = (value: DataType): DictionaryType =>
  value.id === "dictionary" ? value : { id: "dictionary", index: types.int32, value, ordered: false };

function encoded(given: ChunkedData, maskNulls: boolean): ArrayData {
  const data = ready(given);
  const valid = hasValue(column(data));
  const masks = maskNulls && (nullsOf(data) || data.type.id === "null" || !isPlainKey(data.type));
  const rows = { length: data.length, predicates: masks ? [valid] : [] };
  const [dictionary, { count, ids }] = distinctOf(given, rows, data);
  if (count > 2 ** 31) {
    throw new BroadheadError("capacity", `dictionary_encode: int32 indices cannot number ${count} distinct values.`);
  }
  const codes: RowExpr = masks ? nullUnless(ids, valid) : ids;
  const indices = codes.kind === "column" ? ready(codes.data) : mapValues(codes, { length: data.length });
  return { ...indices, type: encodedType(dictionary.type), dictionary };
}

export const distinct: Declaration[] = [
  vectorFunction({
    ...common,
    name: "unique",
    doc: "The distinct values, in order of first appearance. Null is one of them.",
    run: ([data]) => oneChunk(distinctOf(columnOf("unique", data))[0]),
  }),
  vectorFunction({
    ...common,
    name: "value_counts",
    doc: "The distinct values and how often each occurs, as structs in order of first appearance.",
    run([data]) {
      const [values, counts] = countedValues(columnOf("value_counts", data));
      const type = structOf({ values: values.type, counts: counts.type });
      return oneChunk(arrayData(type, values.length, [], undefined, [values, counts]));
    },
  }),
  vectorFunction({
    ...common,
    name: "dictionary_encode",
    doc: "The column as int32 indices into its distinct values. A dictionary column stays as it is.",
    options: optionsClass("DictionaryEncodeOptions", {
      nullEncoding: {
        ...option.choice(
          "Whether a null becomes a value of the dictionary or a null index.",
          ["encode", "mask"],
          "mask",
        ),
        serializedAs: "null_encoding_behavior",
      },
    }),
    rowType: ([type]) => encodedType(type),
    run([given], { nullEncoding }) {
      const data = columnOf("dictionary_encode", given);
      return data.type.id === "dictionary" ? data : oneChunk(encoded(data, nullEncoding === "mask"));
    },
  }),
  rowFunction({
    name: "dictionary_decode",
    doc: "The values that a dictionary column's indices stand for. Other columns stay as they are.",
    args: ["dictionary_array"],
    signatures: [["any"]],
    build: ([value]) =>
      value.type.id === "dictionary" ? { kind: "decode", type: value.type.value, args: [value] } : value,
  }),
];
