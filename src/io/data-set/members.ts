// Opens the files of a data set, each with the options that concern it.

import { basename } from "node:path";
import { type Field, isString } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { type Examined, examined, type Options } from "../file.js";
import { type FileFormat, FORMAT_NAMES, fromName } from "../options.js";
import { type Reporter, startReport } from "../progress.js";
import type { FileList } from "./file-list.js";
import { placesOf } from "./unify.js";

export const isText = (format: FileFormat | undefined): boolean => format === "csv" || format === "jsonl";

const familyOf = (format: FileFormat): FileFormat => (format === "arrow-stream" ? "arrow" : format);

export class Members {
  /** How messages and plans name the data set. */
  readonly name: string;
  /** The numbers of the files in the list, without the empty text files that some writers leave. */
  readonly numbers: readonly number[];
  #first?: Examined;

  constructor(
    private readonly caller: "read" | "scan",
    private readonly sources: string | readonly string[],
    readonly list: FileList,
    readonly options: Options,
  ) {
    const { files } = list;
    this.name = typeof sources === "string" ? sources : `a list of ${files.length} files`;
    const isBlank = (i: number): boolean =>
      files[i].size === 0 && isText(options.format ?? fromName(files[i].path).format);
    const numbers = [...files.keys()].filter((i) => !isBlank(i));
    this.numbers = numbers.length > 0 ? numbers : [0];
  }

  /** The file, with options by which the columns in `asText` are read as text. */
  open(number: number, asText: readonly string[] = []): Examined {
    const { options: given, list } = this;
    const keys = new Set(list.partitions.fields.map(({ name }) => name));
    const types = [
      ...Object.entries(given.types ?? {}).filter(([name]) => !keys.has(name)),
      ...asText.map((name) => [name, "string"]),
    ];
    const options = {
      ...given,
      columns: given.columns && [...new Set(given.columns)],
      types: types.length > 0 ? Object.fromEntries(types) : undefined,
    };
    const file = examined(this.caller, list.files[number].path, options);
    this.#checkFormat(file);
    return { ...file, mayLackColumns: true };
  }

  /** Reports on these files as one. The report on each run of them goes to `of(run)`. */
  report(numbers: readonly number[]): { of(run: readonly number[]): Options["progress"] } & Disposable {
    const sizeOf = (some: readonly number[]): number =>
      some.reduce((bytes, number) => bytes + this.list.files[number].size, 0);
    const report: Reporter = startReport(basename(this.name), sizeOf(numbers), this.options);
    const before = { rows: 0, bytes: 0 };
    let last = { rows: 0, bytes: 0 };
    return {
      of: (run) => {
        before.rows += last.rows;
        before.bytes += last.bytes;
        const own = { rows: 0, bytes: sizeOf(run) };
        last = own;
        return ({ rows, bytes }) => {
          own.rows = rows;
          return report({ rows: before.rows + rows, bytes: before.bytes + bytes });
        };
      },
      [Symbol.dispose]: () => void report(),
    };
  }

  /** A folder that holds a table in two formats would otherwise give each row twice. */
  #checkFormat(file: Examined): void {
    this.#first ??= file;
    const first = this.#first;
    if (typeof this.sources !== "string" || familyOf(file.format) === familyOf(first.format)) return;
    throw new BroadheadError(
      "invalid",
      `Cannot read ${this.name}: ${first.path} is ${FORMAT_NAMES[first.format]}, but ${file.path} is ` +
        `${FORMAT_NAMES[file.format]}. Pick the files with a glob, such as **/*${fromName(first.path).extension}.`,
    );
  }
}

/** The columns that a text file has read as numbers or dates, but that are text in the data set. */
export function misreadAsValues(fields: readonly Field[], own: readonly Field[]): string[] {
  const places = placesOf(own, fields);
  return own
    .filter(
      ({ type }, i) => places[i] >= 0 && isString(fields[places[i]].type) && !isString(type) && type.id !== "null",
    )
    .map(({ name }) => name);
}
