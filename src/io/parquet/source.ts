// A Parquet file as a source. The engine's kernels decode what they can, and pyarrow reads any other column beside them.

import { setImmediate } from "node:timers/promises";
import { type ChunkedData, sliceChunked, type TableData } from "../../arrow/data.js";
import { watchInterrupts } from "../../device/interrupt.js";
import { BroadheadError } from "../../errors.js";
import { Held } from "../held.js";
import type { ProgressSettings, Reporter } from "../progress.js";
import { isDecoded, type ScanBatch, type ScanRequest, type Source } from "../source.js";
import type { ParquetFile } from "./index.js";

/** A whole file is read about so many stored bytes at a time, with a turn of the event loop between. */
const BYTES_AT_ONCE = 2 ** 25;
/** A batch ends once one column has this much, since its pages must fit one buffer to be read in their lighter forms. */
const MOST_COLUMN_BYTES = 2 ** 30;
/** Decoding a larger row group for a sample would cost more than planning can save. */
const MOST_SAMPLED_ROWS = 2 ** 20;

export interface ParquetReading {
  readonly file: ParquetFile;
  /** The positions in the file of the columns that the user asked for, in order. */
  readonly columns: readonly number[];
  /** Reads the columns of these names through pyarrow. */
  others(names: readonly string[]): AsyncIterable<TableData>;
  /** Starts a report of progress, by default to where the options of the file say. */
  reporter(progress?: ProgressSettings["progress"]): Reporter;
}

export function columnsNamed({ fields, path }: ParquetFile, names: readonly string[] | undefined): number[] {
  const known = fields.map(({ name }) => name);
  const positionOf = (name: string): number => {
    if (known.includes(name)) return known.indexOf(name);
    const first = known.slice(0, 30).map((each) => `'${each}'`);
    throw new BroadheadError(
      "key",
      `Cannot read ${path} as Parquet: it has no column '${name}'. Its columns are ${first.join(", ")}.`,
    );
  };
  return names?.map(positionOf) ?? [...fields.keys()];
}

const storedBytes = (file: ParquetFile, groups: readonly number[], columns: readonly number[]): number =>
  groups.reduce(
    (bytes, group) => columns.reduce((sum, column) => sum + file.rowGroups[group].storedBytes[column], bytes),
    0,
  );

/** The items in runs, each of which ends once its sizes add up to `enough`. */
function runsOf<T>(items: readonly T[], sizeOf: (item: T) => number, enough: number): T[][] {
  const runs: T[][] = [];
  let size = Number.POSITIVE_INFINITY;
  for (const item of items) {
    if (size >= enough) [runs[runs.length], size] = [[], 0];
    runs[runs.length - 1].push(item);
    size += sizeOf(item);
  }
  return runs;
}

/** All the rows as one batch, in which each decoded column is one chunk if its type allows that. */
export async function* readParquet({ file, columns, others, reporter }: ParquetReading): AsyncGenerator<TableData> {
  const groups = file.rowGroupsFor([]);
  const wanted = [...new Set(columns)];
  const decoded = new Map<number, ChunkedData>();
  const [report, checkInterrupts] = [reporter(), watchInterrupts()];
  using held = new Held();
  try {
    let bytes = 0;
    const runs = runsOf(
      wanted.filter((column) => file.canDecode(column)),
      (column) => storedBytes(file, groups, [column]),
      BYTES_AT_ONCE,
    );
    let done = 0;
    for (const batch of file.batches(runs.map((some) => ({ rowGroups: groups, columns: some })))) {
      const some = runs[done++];
      for (const [i, data] of held.add(batch.columns).filter(isDecoded).entries()) decoded.set(some[i], data);
      bytes += storedBytes(file, groups, some);
      await report({ rows: 0, bytes });
      await setImmediate();
      checkInterrupts();
    }
    const rest = wanted.filter((column) => !decoded.has(column));
    for await (const batch of rest.length > 0 ? others(rest.map((column) => file.fields[column].name)) : []) {
      for (const [i, { type, length, chunks }] of held.add(batch.columns).entries()) {
        const before = decoded.get(rest[i]);
        decoded.set(
          rest[i],
          before?.length
            ? { type, length: before.length + length, chunks: [...before.chunks, ...chunks] }
            : batch.columns[i],
        );
      }
    }
    await report({ rows: file.rows, bytes: Number.POSITIVE_INFINITY });
  } finally {
    report();
  }
  const data = columns.map((column) => decoded.get(column) as ChunkedData);
  const fields = columns.map((column, i) => ({ ...file.fields[column], type: data[i].type }));
  yield { fields, columns: data, length: file.rows, metadata: file.metadata };
}

/** The row groups of each batch. */
function batchGroups(file: ParquetFile, { columns, hints, batchRows, batchBytes = Infinity }: ScanRequest): number[][] {
  const weightInRows = (group: number): number => {
    const { rows, bytes } = file.rowGroups[group];
    let [total, largest] = [0, 0];
    for (const column of columns) {
      total += bytes[column];
      largest = Math.max(largest, bytes[column]);
    }
    return Math.max(rows, (total / batchBytes) * batchRows, (largest / MOST_COLUMN_BYTES) * batchRows);
  };
  return runsOf(file.rowGroupsFor(hints), weightInRows, batchRows);
}

/** The request goes by the positions in the file. */
async function* decodedBatches(
  { file, reporter }: ParquetReading,
  request: ScanRequest,
  keepsEncoding: boolean,
): AsyncGenerator<ScanBatch> {
  const { columns } = request;
  const report = reporter();
  const all = [...file.fields.keys()];
  const runs = batchGroups(file, request);
  const requests = runs.map((rowGroups) => ({ rowGroups, columns }));
  let [done, rows, passed, bytes] = [0, 0, 0, 0];
  try {
    for (const batch of file.batches(requests, { ...request, keepsEncoding })) {
      using held = new Held();
      yield held.add(batch);
      rows += batch.length;
      for (const last = runs[done++].at(-1) as number; passed <= last; passed++)
        bytes += storedBytes(file, [passed], all);
      await report({ rows, bytes });
    }
    await report({ rows, bytes: Number.POSITIVE_INFINITY });
  } finally {
    report();
  }
}

/** The batches of two readings of the same rows, cut to the same lengths. */
async function* inStep(
  one: AsyncIterable<TableData>,
  other: AsyncGenerator<ScanBatch>,
): AsyncGenerator<readonly [length: number, ...TableData["columns"][]]> {
  let [current, taken]: [ScanBatch | undefined, number] = [undefined, 0];
  try {
    for await (const batch of one) {
      for (let start = 0; start < batch.length; ) {
        if (!current || taken === current.length) [current, taken] = [(await other.next()).value, 0];
        if (!current) throw new BroadheadError("io", "The columns of a Parquet file have different numbers of rows.");
        const length = Math.min(batch.length - start, current.length - taken);
        yield [
          length,
          batch.columns.map((data) => sliceChunked(data, start, length)),
          current.columns.filter(isDecoded).map((data) => sliceChunked(data, taken, length)),
        ];
        [start, taken] = [start + length, taken + length];
      }
    }
  } finally {
    await other.return(undefined);
  }
}

/** The request with its columns' positions in the file. */
function inFileTerms({ columns }: ParquetReading, request: ScanRequest): ScanRequest {
  return {
    ...request,
    columns: request.columns.map((place) => columns[place]),
    undecoded: request.undecoded?.map((place) => columns[place]),
    hints: request.hints.map((hint) => ({ ...hint, column: columns[hint.column] })),
  };
}

async function* scanned(reading: ParquetReading, request: ScanRequest): AsyncGenerator<ScanBatch> {
  const [{ file }, { columns }] = [reading, request];
  const own = columns.filter((column) => file.canDecode(column));
  if (own.length === columns.length) return yield* decodedBatches(reading, request, true);
  // pyarrow reads every row, so the kernels must skip none.
  const rest = columns.filter((column) => !own.includes(column));
  const ours = decodedBatches(reading, { ...request, columns: own, hints: [], undecoded: [] }, false);
  for await (const [length, theirs, decoded] of inStep(
    reading.others(rest.map((column) => file.fields[column].name)),
    ours,
  )) {
    const data = columns.map((column) => theirs[rest.indexOf(column)] ?? decoded[own.indexOf(column)]);
    yield { columns: data, length };
  }
}

export function parquetSource(reading: ParquetReading): Omit<Source, "name" | "read"> & {
  read(request: ScanRequest, progress?: ProgressSettings["progress"]): AsyncIterable<ScanBatch>;
} {
  const { file, columns } = reading;
  return {
    fields: columns.map((column) => file.fields[column]),
    metadata: file.metadata,
    rows: file.rows,
    sharesBuffers: !columns.every((column) => file.canDecode(column)),
    read: (request, progress) =>
      scanned({ ...reading, reporter: () => reading.reporter(progress) }, inFileTerms(reading, request)),
    prefetch(given, bytes) {
      const request = inFileTerms(reading, given);
      const [rowGroups] = batchGroups(file, request);
      return rowGroups && file.prefetch({ rowGroups, columns: request.columns }, bytes);
    },
    sample(place) {
      const groups = file.rowGroupsFor([]);
      const middle = groups[groups.length >> 1];
      const isCheap = file.rowGroups[middle]?.rows <= MOST_SAMPLED_ROWS && file.canDecode(columns[place]);
      return isCheap ? file.read([middle], [columns[place]]).columns[0] : undefined;
    },
    span(place) {
      const { min, max } = file.range(columns[place]) ?? {};
      const isWhole = (bound: unknown): boolean => typeof bound === "bigint" || Number.isInteger(bound);
      return isWhole(min) && isWhole(max) ? Number(max) - Number(min) + 1 : undefined;
    },
  };
}
