// Tables with a column of each common type, on which everyday work is rehearsed.

import { oneChunk } from "../../arrow/data.js";
import { columnData, wrapColumn } from "../../frame/column.js";
import { tableData, wrapTable } from "../../frame/table.js";
import { array, type Column, concat, type Table, table } from "../../index.js";
import { decodedWithCodes } from "../../primitives/columns/with-codes.js";
import { operation } from "../../primitives/routing/operation.js";

export const INTEGERS = ["int64", "int32", "int16", "int8", "uint8", "uint32", "uint64"];
export const FLOATS = ["float64", "float32"];
export const DECIMALS = ["decimal128(15, 2)", "decimal128(38, 4)"];
export const NUMBERS = [...INTEGERS, ...FLOATS, ...DECIMALS];
/** Strings with their codes beside them, as Parquet's dictionary pages give them. */
export const CODED = ["coded string", "coded large_string", "coded string_view"];
export const TEXTS = [
  "string",
  "large_string",
  "string_view",
  "dictionary<string, int32>",
  "dictionary<string_view, uint32>",
  ...CODED,
];
export const TIMES = [
  "date32",
  "timestamp[us]",
  "timestamp[ns]",
  "timestamp[ms]",
  "timestamp[us, tz=America/New_York]",
];
export const TYPES = [...NUMBERS, "bool", ...TEXTS, ...TIMES];

/** A type for each way in which kernels hold a key or a value. */
export const MAIN_TYPES = [
  "int64",
  "int32",
  "float64",
  DECIMALS[0],
  "bool",
  "string",
  "string_view",
  TEXTS[3],
  "date32",
];

const ENCODED = "dictionary<string_view, uint32>";
const DAY = 86_400_000;

function nthValue(type: string, n: number): unknown {
  if (TEXTS.includes(type)) return `${"a text that is too long for a view ".repeat(n % 2)}${n}`;
  if (TIMES.includes(type)) return new Date((10_000 + (n % 20_000)) * DAY);
  if (type === "bool") return n % 2 === 0;
  // Kernels take a decimal as an int64 where its values allow, so the second type's values do not.
  if (DECIMALS.includes(type)) return `${n}${type === DECIMALS[0] ? "" : "0".repeat(15)}.25`;
  return FLOATS.includes(type) ? n / 7 : /int8$/.test(type) ? n % 100 : type === "int16" ? n % 30_000 : n;
}

function withCodes(encoded: Column): Column {
  const data = operation({ name: "take" }, [], () => decodedWithCodes(columnData(encoded).chunks[0]));
  return wrapColumn(oneChunk(data));
}

/** `valueAt` numbers each row's value. The last row is null. */
function sample(types: readonly string[], rows: number, valueAt: (row: number) => number): Table {
  const columnOf = (type: string): Column => {
    const values = Array.from({ length: rows }, (_, row) => (row === rows - 1 ? null : nthValue(type, valueAt(row))));
    return CODED.includes(type)
      ? withCodes(array(values, `dictionary<${type.split(" ")[1]}, uint32>`))
      : array(values, type);
  };
  return table(Object.fromEntries(types.map((type) => [type, columnOf(type)])));
}

/** Each column is named for its type. */
export interface Samples {
  /** Few enough rows for the kernels that take them all in one launch. */
  readonly short: Table;
  /** Too many for those, in several chunks, with few distinct values. */
  readonly chunked: Table;
  /** Distinct values that lie far apart, in no order. */
  readonly scattered: Table;
  /** Enough rows for every algorithm, with few distinct values and with many. Only the main types are there. */
  long(distinct: "few" | "many"): Table;
}

/** Enough for the algorithms that long columns take, even after a filter. */
export const LONG_ROWS = 2 ** 19;

export function samples(): Samples {
  const part = sample(TYPES, 1200, (row) => 1 + ((row * 7) % 23));
  const scattered = sample(TYPES, 6000, (row) => 1 + ((row * 7919) % 6007) * 101);
  const repeated = (rows: Table): Table => {
    const indices = Uint32Array.from({ length: LONG_ROWS }, (_, row) => (row * 7) % rows.numRows);
    const taken = rows.select(...MAIN_TYPES, ENCODED).take(array(indices));
    return wrapTable(tableData(taken.withColumns({ [CODED[0]]: withCodes(taken.column(ENCODED)) })));
  };
  const long = new Map<string, Table>();
  return {
    short: sample(TYPES, 40, (row) => 1 + (row % 9)),
    chunked: concat([part, part, part, part]),
    scattered,
    long(distinct) {
      const made = long.get(distinct) ?? repeated(distinct === "few" ? part : scattered);
      long.set(distinct, made);
      return made;
    },
  };
}
