// Summary statistics of each column.

import { fromValues } from "../arrow/build.js";
import { type ChunkedData, oneChunk, type ScalarData, type TableData } from "../arrow/data.js";
import { formatValues } from "../arrow/format.js";
import { field, isDecimal, isFloating, isInteger, types } from "../arrow/type.js";
import { toValues } from "../arrow/values.js";
import { scoped } from "../device/buffer.js";
import { kindOf } from "../errors.js";
import { callFunction } from "../functions/index.js";

const STATISTICS = ["count", "nulls", "mean", "std", "min", "25%", "50%", "75%", "max"];

/** The column without its dictionary, if it has one. */
function decoded(data: ChunkedData): ChunkedData {
  if (data.type.id !== "dictionary") return data;
  return callFunction("cast", [data], { targetType: data.type.value }) as ChunkedData;
}

/** Numbers, unless float64 would not give the least and greatest values exactly. */
function statisticsOf(given: ChunkedData): number[] | (string | null)[] {
  const data = decoded(given);
  const { type } = data;
  const aggregate = (name: string, of: ChunkedData, options?: Record<string, unknown>): ScalarData["scalar"] =>
    (callFunction(name, [of], options) as ScalarData).scalar;
  const count = Number(toValues(aggregate("count", data))[0]);
  const numeric = isInteger(type) || isFloating(type) || isDecimal(type);
  let [mean, deviation, ...quartiles]: unknown[] = [null, null, null, null, null];
  let [least, greatest]: (string | null)[] = [null, null];

  const floats = (): ChunkedData =>
    callFunction("cast", [data], { targetType: types.float64, allowFloatTruncate: true }) as ChunkedData;
  if (numeric && count > 0) {
    const values = floats();
    [mean] = toValues(aggregate("mean", values));
    [deviation] = toValues(aggregate("stddev", values, { ddof: 1 }));
    // Integers are ranked sooner than their floats, and in the same order.
    const ranked = isInteger(type) ? data : values;
    quartiles = (callFunction("quantile", [ranked], { q: [0.25, 0.5, 0.75] }) as ChunkedData).chunks.flatMap(toValues);
  }
  try {
    const comparable = type.id === "float16" ? floats() : data;
    [least, greatest] = ["min", "max"].map((name) => formatValues(aggregate(name, comparable))[0]);
  } catch (error) {
    // Some types have no order.
    if (kindOf(error) !== "unsupported") throw error;
  }

  const all = [count, data.length - count, mean, deviation, least, ...quartiles, greatest];
  const exact = (text: string | null): boolean => isFloating(type) || (text ?? "").replace(/\D/g, "").length <= 15;
  const convert = numeric && exact(least) && exact(greatest) ? Number : String;
  return all.map((value) => (value === null ? null : convert(value))) as number[] | (string | null)[];
}

export function describe({ fields, columns }: TableData): TableData {
  const summaries = columns.map((column) => {
    const values = scoped(() => statisticsOf(column));
    return oneChunk(fromValues(values, typeof values[0] === "number" ? types.float64 : types.string));
  });
  let heading = "statistic";
  while (fields.some(({ name }) => name === heading)) heading += "_";
  return {
    fields: [field(heading, types.string), ...fields.map(({ name }, i) => field(name, summaries[i].type))],
    columns: [oneChunk(fromValues(STATISTICS, types.string)), ...summaries],
    length: STATISTICS.length,
  };
}
