import { open, stat } from "node:fs/promises";
import { basename } from "node:path";
import { batchField, tableOfBatches } from "../arrow/batches.js";
import { givenType } from "../arrow/parse-type.js";
import { field } from "../arrow/type.js";
import { BYTES_BETWEEN_CHECKS } from "../device/host-limit.js";
import { checkRoom } from "../device/host-memory.js";
import { watchInterrupts } from "../device/interrupt.js";
import { withRoom } from "../device/pressure.js";
import { BroadheadError } from "../errors.js";
import { type Table, wrapTable } from "../frame/table.js";
import { warn } from "../warnings.js";
import {
  checkOptions,
  type FileFormat,
  FORMAT_NAMES,
  type FromPython,
  fromName,
  pathOf,
  READ_RULES,
  type ReadOptions,
  unknownFormat,
} from "./options.js";
import { progressShower } from "./progress.js";
import { fileError, openInPython } from "./python-files.js";
import { type Batches, openStream, type Stream } from "./stream.js";

interface Reader {
  /** A table, unless there is only progress to report, the bytes read, and the memory taken so far. Null at the end. */
  next(): Promise<[Table | null, number, number] | null>;
  /** Gives what the user should know of how the file was read. */
  close(): Promise<string[]>;
}

const SIGNATURES: readonly (readonly [string, FileFormat])[] = [
  ["PAR1\x15", "parquet"],
  ["ARROW1\0\0", "arrow"],
  ["\xff\xff\xff\xff", "arrow-stream"],
];

async function firstBytes(path: string): Promise<string> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(8));
    return buffer.toString("latin1", 0, bytesRead);
  } finally {
    await file.close();
  }
}

async function examine(path: string): Promise<{ size: number; format?: FileFormat }> {
  const refuse = (why: string): never => {
    throw new BroadheadError("io", `Cannot read ${path}: ${why}.`);
  };
  const status = await stat(path);
  if (!status.isFile())
    refuse(status.isDirectory() ? "it is a folder. Read its files, and concat them" : "it is not a regular file");
  const start = await firstBytes(path);
  if (start.startsWith("PK\x03\x04")) refuse("it is a ZIP archive or a spreadsheet. Unpack it, or save it as CSV");
  return { size: status.size, format: SIGNATURES.find(([signature]) => start.startsWith(signature))?.[1] };
}

/** Types reach Python as a table without rows. */
function typesAsTable(types: NonNullable<ReadOptions["types"]>): Table {
  const fields = Object.entries(types).map(([name, type]) => field(name, givenType(type)));
  return wrapTable(tableOfBatches(batchField({ fields }), []));
}

async function* readFile(caller: "read" | "scan", path: string, given: ReadOptions & FromPython): Batches {
  const { size, format: signed } = await examine(path).catch((error) =>
    Promise.reject(fileError(`Cannot read ${path}`, error)),
  );
  const named = fromName(path);
  const format = given?.format ?? signed ?? named.format;
  if (!format) throw unknownFormat(path);
  const { progress, showLine, types, ...options } = checkOptions(caller, given, READ_RULES, format);
  const settings = {
    ...options,
    format,
    codec: named.codec,
    whole: caller === "read",
    types: types && typesAsTable(types),
  };
  const line = showLine && (() => (text: string) => void showLine(text).catch(() => undefined));
  const shower = progress === undefined ? progressShower(basename(path), line) : undefined;
  let reader: Reader | undefined;
  let checkInterrupts = watchInterrupts();
  try {
    reader = await openInPython<Reader>("open_reader", path, settings);
    let rows = 0;
    for (let step = await reader.next(); step; step = await reader.next()) {
      const [batch, bytes, held] = step;
      rows += batch?.numRows ?? 0;
      if (batch) {
        yield batch;
        checkInterrupts = watchInterrupts();
      }
      checkInterrupts();
      if (caller === "read") withRoom(() => checkRoom(BYTES_BETWEEN_CHECKS, held));
      await (progress || shower)?.({ rows, bytes, totalBytes: size });
    }
    if (progress) await progress({ rows, bytes: size, totalBytes: size });
  } catch (error) {
    const hint = format === "csv" || format === "jsonl" ? "" : " The file may be truncated or damaged.";
    throw fileError(`Cannot read ${path} as ${FORMAT_NAMES[format]}`, error, hint);
  } finally {
    shower?.();
    // If Python cannot be asked, it closes the file when it drops the reader.
    const notes = (await reader?.close().catch(() => undefined)) ?? [];
    if (notes.length > 0) warn(`In ${path}, ${notes.join("\nAlso, ")}`);
  }
}

/** Reads an Arrow IPC, Parquet, CSV or JSON Lines file. */
export async function read(path: string | URL, options: ReadOptions = {}): Promise<Table> {
  const file = pathOf("read", path);
  return (await openStream(() => readFile("read", file, options))).collect();
}

/** A file as a stream of batches, for one that is larger than memory. Each reading of the stream opens it again. */
export async function scan(path: string | URL, options: ReadOptions = {}): Promise<Stream> {
  const file = pathOf("scan", path);
  return openStream(() => readFile("scan", file, options));
}
