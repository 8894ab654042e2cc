// Hive partitions: folders named `key=value`, which give every row below them that value in a column.

import { unescape as percentDecoded } from "node:querystring";
import { fromValues } from "../../arrow/build.js";
import { type ArrayData, type ChunkedData, oneChunk, type TableData } from "../../arrow/data.js";
import { givenType } from "../../arrow/parse-type.js";
import { type DataType, field, types } from "../../arrow/type.js";
import { lasting } from "../../device/buffer.js";
import { BroadheadError, kindOf, messageOf } from "../../errors.js";
import { callFunction } from "../../functions/index.js";

export type KeyTypes = Readonly<Record<string, DataType | string>>;

const NULL = "__HIVE_DEFAULT_PARTITION__";

function instant(text: string, pattern: RegExp): Date | undefined {
  const iso = text.replace(" ", "T");
  const date = new Date(iso.includes("T") ? `${iso}Z` : iso);
  // JavaScript rolls 31 February over into March.
  return pattern.test(text) && date.toJSON()?.startsWith(iso.slice(0, 19)) ? date : undefined;
}

/**
 * In order of preference. Each gives undefined for text that its type would not write in that way, so that `007` and
 * `1.10` stay text and two folders never become one value.
 */
const READINGS: readonly (readonly [DataType, (text: string) => unknown])[] = [
  [
    types.int64,
    (text) => (/^-?\d+$/.test(text) && String(BigInt.asIntN(64, BigInt(text))) === text ? BigInt(text) : undefined),
  ],
  [
    types.float64,
    (text) => (/^-?[\d.]+$/.test(text) && String(Number(text)) === text.replace(/\.0$/, "") ? Number(text) : undefined),
  ],
  [types.bool, (text) => (text === "true" || text === "false" ? text === "true" : undefined)],
  [types.date32, (text) => instant(text, /^\d{4}-\d\d-\d\d$/)],
  [{ id: "timestamp", unit: "us" }, (text) => instant(text, /^\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d{1,3}0*)?$/)],
];

function typedColumn(texts: readonly (string | null)[]): ArrayData {
  for (const [type, read] of texts.some((text) => text !== null) ? READINGS : []) {
    const values = texts.map((text) => (text === null ? null : read(text)));
    if (!values.includes(undefined)) return fromValues(values, type);
  }
  return fromValues(texts, types.string);
}

function castColumn(key: string, texts: readonly (string | null)[], targetType: DataType): ChunkedData {
  try {
    return callFunction("cast", [oneChunk(fromValues(texts, types.string))], { targetType }) as ChunkedData;
  } catch (error) {
    const kind = kindOf(error);
    throw kind
      ? new BroadheadError(kind, `Cannot read the partition key ${JSON.stringify(key)}: ${messageOf(error)}`)
      : error;
  }
}

/** Where a key repeats, the folder nearest to the file counts. */
function pairsIn(path: string): Map<string, string | null> {
  const pairs = new Map<string, string | null>();
  for (const folder of path.split("/").slice(0, -1)) {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(folder) ?? [];
    if (key) pairs.set(percentDecoded(key), value === NULL ? null : percentDecoded(value));
  }
  return pairs;
}

/** A row for each path. All must have the same keys. Unless it is given, a key's type is one that holds all its values. */
export function partitionsOf(paths: readonly string[], given: KeyTypes = {}): TableData {
  const rows = paths.map(pairsIn);
  const keys = [...rows[0].keys()];
  const odd = rows.findIndex((row) => row.size !== keys.length || !keys.every((key) => row.has(key)));
  if (odd >= 0) {
    const described = (i: number): string =>
      `${paths[i]} is partitioned by ${[...rows[i].keys()].join(", ") || "nothing"}`;
    throw new BroadheadError("invalid", `${described(0)}, but ${described(odd)}. Read them apart, or use a glob.`);
  }
  const columnOf = (key: string): ChunkedData => {
    const texts = rows.map((row) => row.get(key) ?? null);
    return Object.hasOwn(given, key) ? castColumn(key, texts, givenType(given[key])) : oneChunk(typedColumn(texts));
  };
  const columns = lasting(() => keys.map(columnOf));
  return { fields: keys.map((key, i) => field(key, columns[i].type)), columns, length: paths.length };
}
