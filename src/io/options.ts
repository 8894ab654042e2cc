// Paths, formats and options, checked before Python hears of them.

import { homedir } from "node:os";
import { extname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { isRecord, showValue } from "../arrow/infer.js";
import type { DataType } from "../arrow/type.js";
import { BroadheadError, suggest } from "../errors.js";
import type { Progress } from "./progress.js";

export type FileFormat = "arrow" | "arrow-stream" | "parquet" | "csv" | "jsonl";

export interface ReadOptions {
  /** By default the file's first bytes or its extension tell. */
  readonly format?: FileFormat;
  /** Only these columns, in this order. */
  readonly columns?: readonly string[];
  /** The types of some partition keys, or of some columns of CSV or JSON, as in `{ zip: "string" }`. */
  readonly types?: Readonly<Record<string, DataType | string>>;
  /** CSV: by default a comma, semicolon, tab or bar, whichever the first lines have. */
  readonly separator?: string;
  /** CSV: whether 1,5 is one and a half. By default the numbers tell. */
  readonly decimalComma?: boolean;
  /** CSV: such as "windows-1252" or "utf-16". The default is UTF-8. */
  readonly encoding?: string;
  /** CSV: lines to skip before the header. */
  readonly skipRows?: number;
  /** CSV: false if the first line is a row. The columns are then column_1, column_2 and so on. */
  readonly header?: boolean;
  /** CSV and JSON: how dates are spelled, as in "%d/%m/%Y". */
  readonly dateFormat?: string;
  /** CSV: whether a line of only separators is a row of nulls. By default those that a spreadsheet wrote are skipped. */
  readonly keepEmptyRows?: boolean;
  /** Arrow: false copies the file instead of mapping it, so that other programs may change it meanwhile. */
  readonly map?: boolean;
  /** Whether `scan` looks at every file to settle the columns, or only at the first. By default, all unless partitioned. */
  readonly unifySchemas?: boolean;
  /** Is told how far the reading is. By default that is shown once it has taken a second; false shows nothing. */
  readonly progress?: ((progress: Progress) => unknown) | false;
}

export interface WriteOptions {
  /** By default the extension tells. */
  readonly format?: FileFormat;
  /** Arrow: "none" (the default), "lz4" or "zstd". Parquet: "zstd" (the default), "snappy", "gzip", "lz4" or "none". */
  readonly compression?: string;
  /** Makes the path a folder of Hive partitions, such as `year=2024`, by these columns. The default format is then Parquet. */
  readonly partitionBy?: string | readonly string[];
  /** CSV: the default is a comma, or in a .tsv file a tab. */
  readonly separator?: string;
  /** CSV: writes one and a half as 1,5. The separator is then a semicolon by default. */
  readonly decimalComma?: boolean;
  /** CSV: false leaves out the names. */
  readonly header?: boolean;
  /** CSV: puts an apostrophe before text that a spreadsheet would run as a formula. */
  readonly escapeFormulas?: boolean;
}

/** What Python adds to the options, so that the engine starts no second Python, and progress shows where it is. */
export interface FromPython {
  readonly opener?: (path: string, options: object) => Promise<unknown>;
  readonly showLine?: (text: string) => Promise<unknown>;
}

export const FORMAT_NAMES: Readonly<Record<FileFormat, string>> = {
  arrow: "Arrow IPC",
  "arrow-stream": "an Arrow IPC stream",
  parquet: "Parquet",
  csv: "CSV",
  jsonl: "JSON Lines",
};

const EXTENSIONS: Readonly<Record<FileFormat, readonly string[]>> = {
  arrow: [".arrow", ".feather", ".ipc"],
  "arrow-stream": [".arrows", ".stream"],
  parquet: [".parquet", ".pq"],
  csv: [".csv", ".tsv", ".txt"],
  jsonl: [".jsonl", ".ndjson", ".json"],
};
const CODECS: Readonly<Record<string, string>> = { ".gz": "gzip", ".zst": "zstd", ".bz2": "bz2" };
const FORMATS = Object.keys(EXTENSIONS) as FileFormat[];
const ARROW: readonly FileFormat[] = ["arrow", "arrow-stream"];

/** What it must be, the test for that, and the formats that have it. */
type Rule = readonly [wanted: string, test: (value: unknown) => boolean, formats?: readonly FileFormat[]];

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";
const isNames = (value: unknown): boolean =>
  Array.isArray(value) && value.length > 0 && value.every((name) => typeof name === "string");
const flag = (formats: readonly FileFormat[]): Rule => [
  "true or false",
  (value) => typeof value === "boolean",
  formats,
];
const oneOf = (names: readonly string[], formats?: readonly FileFormat[]): Rule => [
  `one of ${names.join(", ")}`,
  (value) => names.includes(value as string),
  formats,
];

const COMMON: Readonly<Record<string, Rule>> = {
  format: oneOf(FORMATS),
  separator: ["one ASCII character", (value) => isText(value) && /^[\t !#-~]$/.test(value), ["csv"]],
  header: flag(["csv"]),
  decimalComma: flag(["csv"]),
};

export const READ_RULES: Readonly<Record<string, Rule>> = {
  ...COMMON,
  columns: ["an array of names", isNames],
  types: ["an object of types by column name", isRecord, ["csv", "jsonl"]],
  encoding: ["an encoding's name", isText, ["csv"]],
  skipRows: ["a whole number", (value) => Number.isSafeInteger(value) && Number(value) >= 0, ["csv"]],
  dateFormat: ['text such as "%d/%m/%Y"', isText, ["csv", "jsonl"]],
  keepEmptyRows: flag(["csv"]),
  map: flag(ARROW),
  unifySchemas: flag(FORMATS),
  progress: ["a function or false", (value) => typeof value === "function" || value === false],
};

export function writeRules(format: FileFormat | undefined): Readonly<Record<string, Rule>> {
  const compressions = ["none", "lz4", "zstd", ...(format === "parquet" ? ["snappy", "gzip"] : [])];
  return {
    ...COMMON,
    compression: oneOf(compressions, [...ARROW, "parquet"]),
    escapeFormulas: flag(["csv"]),
    partitionBy: ["a name or an array of names", (value) => isNames([value].flat())],
  };
}

/** The options that were given a value. Without a format, those of any format pass. */
export function checkOptions<O extends object>(
  caller: string,
  options: O,
  rules: Readonly<Record<string, Rule>>,
  format?: FileFormat,
): O {
  if (!isRecord(options))
    throw new BroadheadError("type", `${caller} takes an object of options, not ${showValue(options)}.`);
  const given = Object.entries(options).filter(([, value]) => value !== undefined && value !== null);
  for (const [name, value] of given) {
    if (name === "opener" || name === "showLine") continue;
    if (!Object.hasOwn(rules, name)) {
      throw new BroadheadError("invalid", `${caller} has no option "${name}". ${suggest(name, Object.keys(rules))}`);
    }
    const [wanted, test, formats = FORMATS] = rules[name];
    if (format && FORMATS.includes(format) && !formats.includes(format)) {
      throw new BroadheadError("invalid", `${caller}: ${FORMAT_NAMES[format]} has no option "${name}".`);
    }
    if (!test(value))
      throw new BroadheadError("invalid", `${caller}: ${name} must be ${wanted}, not ${showValue(value)}.`);
  }
  return Object.fromEntries(given) as O;
}

export function pathOf(caller: string, path: unknown): string {
  if (path instanceof URL ? path.protocol !== "file:" : /^(?!file:)[a-z]\w+:\/\//i.test(String(path))) {
    throw new BroadheadError("unsupported", `${caller} takes a file on this machine, not ${path}.`);
  }
  if (path instanceof URL || String(path).startsWith("file://")) return fileURLToPath(path as string);
  if (!isText(path)) throw new BroadheadError("type", `${caller} takes a file's path, not ${showValue(path)}.`);
  return resolve(path.replace(/^~(?=\/)/, homedir));
}

export function pathsOf(caller: string, paths: unknown): string | string[] {
  return Array.isArray(paths) ? paths.map((path) => pathOf(caller, path)) : pathOf(caller, paths);
}

/** What a file's name says of it. `codec` is for text that is compressed as a whole. */
export function fromName(path: string): { format?: FileFormat; codec?: string; extension: string } {
  const name = path.toLowerCase();
  const codec = CODECS[extname(name)];
  const extension = extname(codec ? name.slice(0, -extname(name).length) : name);
  const format = FORMATS.find((candidate) => EXTENSIONS[candidate].includes(extension));
  return {
    format,
    codec: format === undefined || format === "csv" || format === "jsonl" ? codec : undefined,
    extension,
  };
}

export function unknownFormat(path: string): BroadheadError {
  return new BroadheadError(
    "unsupported",
    `The name ${path} does not tell its format. Set \`format\` to ${oneOf(FORMATS)[0]}.`,
  );
}
