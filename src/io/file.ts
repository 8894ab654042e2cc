// One file, read whole or as a source.

import { closeSync, openSync, readSync, statSync } from "node:fs";
import { basename } from "node:path";
import { batchField, tableOfBatches } from "../arrow/batches.js";
import type { TableData } from "../arrow/data.js";
import { givenType } from "../arrow/parse-type.js";
import { type Field, field, sameType } from "../arrow/type.js";
import { counters } from "../device/counters.js";
import { BYTES_BETWEEN_CHECKS } from "../device/host-limit.js";
import { checkRoom } from "../device/host-memory.js";
import { watchInterrupts } from "../device/interrupt.js";
import { withRoom } from "../device/pressure.js";
import { BroadheadError } from "../errors.js";
import { warn } from "../warnings.js";
import { type FileReader, fileError, fileLink } from "./link.js";
import {
  checkOptions,
  type FileFormat,
  FORMAT_NAMES,
  type FromPython,
  fromName,
  READ_RULES,
  type ReadOptions,
  unknownFormat,
} from "./options.js";
import { openParquet } from "./parquet/index.js";
import { columnsNamed, type ParquetReading, parquetSource, readParquet } from "./parquet/source.js";
import { type Reporter, startReport } from "./progress.js";
import type { ScanBatch, ScanRequest, Source } from "./source.js";

const SIGNATURES: readonly (readonly [string, FileFormat])[] = [
  ["PAR1\x15", "parquet"],
  ["ARROW1\0\0", "arrow"],
  ["\xff\xff\xff\xff", "arrow-stream"],
];

function firstBytes(path: string): string {
  const [descriptor, buffer] = [openSync(path, "r"), Buffer.alloc(8)];
  try {
    return buffer.toString("latin1", 0, readSync(descriptor, buffer));
  } finally {
    closeSync(descriptor);
  }
}

/** It does not yield, which for each of a data set's small files would take longer than reading it does. */
function examine(path: string): { size: number; format?: FileFormat } {
  const refuse = (why: string): never => {
    throw new BroadheadError("io", `Cannot read ${path}: ${why}.`);
  };
  const status = statSync(path);
  if (!status.isFile()) refuse("it is not a regular file");
  const start = firstBytes(path);
  if (start.startsWith("PK\x03\x04")) refuse("it is a ZIP archive or a spreadsheet. Unpack it, or save it as CSV");
  return { size: status.size, format: SIGNATURES.find(([signature]) => start.startsWith(signature))?.[1] };
}

/** Types reach Python as a table without rows. */
function typesAsTable(types: NonNullable<ReadOptions["types"]>): TableData {
  const fields = Object.entries(types).map(([name, type]) => field(name, givenType(type)));
  return tableOfBatches(batchField({ fields }), []);
}

export type Options = ReadOptions & FromPython;

/** How a file is read: all of it at once, in batches, or only until its columns are known. */
type Extent = "whole" | "batches" | "schema";

/** A file whose format is known, with options that have been checked. */
export interface Examined {
  readonly path: string;
  readonly size: number;
  readonly format: FileFormat;
  readonly options: Options;
  /** Set for a file of a data set, which gives those of the wanted `columns` that it has. */
  readonly mayLackColumns?: boolean;
}

export function examined(caller: "read" | "scan", path: string, given: Options): Examined {
  let found: ReturnType<typeof examine>;
  try {
    found = examine(path);
  } catch (error) {
    throw fileError(`Cannot read ${path}`, error);
  }
  const format = given?.format ?? found.format ?? fromName(path).format;
  if (!format) throw unknownFormat(path);
  return { path, size: found.size, format, options: checkOptions(caller, given, READ_RULES, format) };
}

/** A file as a source. A reading can be told to report its progress elsewhere than the file's options say. */
export interface FileSource extends Omit<Source, "name" | "read"> {
  read(request: ScanRequest, progress?: Options["progress"]): AsyncIterable<ScanBatch>;
  /** For Parquet, the file as it is now. */
  parquet?(): ParquetReading;
}

const reporterFor = ({ path, size, options }: Examined, progress = options.progress): Reporter =>
  startReport(basename(path), size, { ...options, progress });

/** Through Python. Each batch is valid until the next is asked for. The first may have no rows. */
async function* readFile(file: Examined, extent: Extent): AsyncGenerator<TableData, void, undefined> {
  const { path, size, format, mayLackColumns } = file;
  const { progress, showLine, types, unifySchemas, ...options } = file.options;
  const whole = extent === "whole";
  const settings = {
    ...options,
    format,
    mayLackColumns,
    codec: fromName(path).codec,
    whole,
    types: types && typesAsTable(types),
  };
  const report = reporterFor(file);
  let reader: FileReader | undefined;
  let checkInterrupts = watchInterrupts();
  try {
    reader = await fileLink().openReader(path, settings);
    let [rows, counted] = [0, 0];
    for (let step = await reader.next(); step; step = await reader.next()) {
      const { batch, bytesRead: bytes, bytesHeld } = step;
      rows += batch?.length ?? 0;
      // For Parquet, the position is only an estimate from the rows.
      if (format !== "parquet" && bytes > counted) counters.bytesRead += bytes - counted;
      counted = Math.max(counted, bytes);
      if (batch) {
        yield batch;
        checkInterrupts = watchInterrupts();
      }
      checkInterrupts();
      if (whole) withRoom(() => checkRoom(BYTES_BETWEEN_CHECKS, bytesHeld));
      await report({ rows, bytes });
    }
    if (progress) await report({ rows, bytes: size });
  } catch (error) {
    const hint = format === "csv" || format === "jsonl" ? "" : " The file may be truncated or damaged.";
    throw fileError(`Cannot read ${path} as ${FORMAT_NAMES[format]}`, error, hint);
  } finally {
    report();
    // If Python cannot be asked, it closes the file when it drops the reader.
    const notes = (await reader?.close().catch(() => undefined)) ?? [];
    if (notes.length > 0 && extent !== "schema") warn(`In ${path}, ${notes.join("\nAlso, ")}`);
  }
}

export function parquetReading(file: Examined, extent: Extent): ParquetReading {
  try {
    const parquet = openParquet(file.path);
    const isRead = (name: string): boolean => !file.mayLackColumns || parquet.fields.some((own) => own.name === name);
    return {
      file: parquet,
      columns: columnsNamed(parquet, file.options.columns?.filter(isRead)),
      others: (columns) => readFile({ ...file, options: { ...file.options, columns, progress: false } }, extent),
      reporter: (progress) => reporterFor(file, progress),
    };
  } catch (error) {
    throw fileError(`Cannot read ${file.path}`, error);
  }
}

/** Each batch is valid until the next is asked for. */
export async function* readWholeFile(file: Examined): AsyncGenerator<TableData> {
  yield* file.format === "parquet" ? readParquet(parquetReading(file, "whole")) : readFile(file, "whole");
}

/** The file is opened now to learn its columns, and is then closed until a query reads it. */
async function pythonSource(file: Examined): Promise<FileSource> {
  let schema: TableData | undefined;
  for await (schema of readFile({ ...file, options: { ...file.options, progress: false } }, "schema")) break;
  if (!schema) throw new BroadheadError("io", `Cannot read ${file.path}: it has no columns.`);
  const { fields, metadata } = schema;
  return {
    fields,
    metadata,
    sharesBuffers: true,
    async *read({ columns }, progress = file.options.progress) {
      const now = { ...file, ...examined("scan", file.path, { ...file.options, progress }) };
      for await (const batch of readFile(now, "batches")) {
        checkUnchanged(file.path, fields, batch.fields);
        yield { columns: columns.map((i) => batch.columns[i]), length: batch.length };
      }
    },
  };
}

function checkUnchanged(path: string, before: readonly Field[], now: readonly Field[]): void {
  const changed = before.find(({ name, type }, i) => now[i]?.name !== name || !sameType(now[i].type, type));
  if (!changed) return;
  throw new BroadheadError(
    "io",
    `Cannot read ${path}: its column ${JSON.stringify(changed.name)} has changed since it was scanned. Scan it again.`,
  );
}

/** Each reading takes the file as it is then, which may have been written again since it was scanned. */
function reopenedParquet(file: Examined): FileSource {
  let [version, reading] = [versionAt(file.path), parquetReading(file, "batches")];
  let source = parquetSource(reading);
  const { fields } = source;
  const isUnchanged = (): boolean => versionAt(file.path) === version;
  const parquet = (): ParquetReading => {
    if (isUnchanged()) return reading;
    const now = parquetReading({ ...file, ...examined("scan", file.path, file.options) }, "batches");
    const reopened = parquetSource(now);
    checkUnchanged(file.path, fields, reopened.fields);
    [version, reading, source] = [versionAt(file.path), now, reopened];
    return now;
  };
  return {
    ...source,
    parquet,
    sample: (column) => (isUnchanged() ? source.sample?.(column) : undefined),
    prefetch: (request, bytes) => source.prefetch?.(request, bytes),
    async *read(request, progress) {
      parquet();
      yield* source.read(request, progress);
    },
  };
}

/** It differs once the file has been written or replaced. */
export function versionAt(path: string): string {
  const status = statSync(path, { bigint: true, throwIfNoEntry: false });
  return `${status?.dev} ${status?.ino} ${status?.size} ${status?.mtimeNs} ${status?.ctimeNs}`;
}

export async function fileSource(file: Examined): Promise<FileSource> {
  return file.format === "parquet" ? reopenedParquet(file) : pythonSource(file);
}
