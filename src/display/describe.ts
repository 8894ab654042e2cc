// Summary statistics of each column.

import { fromValues } from "../arrow/build.js";
import { type ArrayData, type ChunkedData, oneChunk, type TableData } from "../arrow/data.js";
import { formatValues } from "../arrow/format.js";
import { field, isDecimal, isFloating, isInteger, types } from "../arrow/type.js";
import { toValues } from "../arrow/values.js";
import { scoped } from "../device/buffer.js";
import { kindOf } from "../errors.js";
import { callAggregates } from "../functions/call.js";
import type { AggregateFunction } from "../functions/declaration.js";
import { callFunction, declarationOf } from "../functions/index.js";
import type { GivenOptions } from "../functions/options.js";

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
  const aggregates = (of: ChunkedData, ...calls: [name: string, options?: GivenOptions][]): ArrayData[] =>
    callAggregates(
      calls.map(([name, options]) => [declarationOf(name) as AggregateFunction, options]),
      of,
    );
  const numeric = isInteger(type) || isFloating(type) || isDecimal(type);
  const toFloats = { targetType: types.float64, allowFloatTruncate: true };
  const values = numeric ? (callFunction("cast", [data], toFloats) as ChunkedData) : data;
  const moments: [string, GivenOptions?][] = numeric ? [["mean"], ["stddev", { ddof: 1 }]] : [];
  const [valid, mean = null, deviation = null] = aggregates(values, ["count"], ...moments).flatMap(toValues);
  const count = Number(valid);
  let quartiles: unknown[] = [null, null, null];
  let [least, greatest]: (string | null)[] = [null, null];

  if (numeric && count > 0) {
    // Integers are ranked sooner than their floats, and in the same order.
    const ranked = isInteger(type) ? data : values;
    quartiles = (callFunction("quantile", [ranked], { q: [0.25, 0.5, 0.75] }) as ChunkedData).chunks.flatMap(toValues);
  }
  try {
    const comparable = type.id === "float16" ? values : data;
    [least, greatest] = aggregates(comparable, ["min"], ["max"]).map((extreme) => formatValues(extreme)[0]);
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
