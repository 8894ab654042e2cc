// What the executor asks of anything that a plan scans in batches.

import type { ArrayData, ChunkedData } from "../arrow/data.js";
import { layoutOf } from "../arrow/layout.js";
import type { DataType, Field, Metadata } from "../arrow/type.js";
import { cpuDevice } from "../device/cpu.js";

/**
 * A fact about every row that the query wants. A source may use it to skip files, row groups or pages, and may also
 * ignore it, because the executor still applies the whole predicate to the rows that arrive.
 */
export type ScanHint = { readonly column: number } & (
  | { readonly test: "is_valid" | "is_null" }
  | {
      readonly test: "equal" | "less" | "less_equal" | "greater" | "greater_equal" | "is_in";
      /** One value, or any number for `is_in`. They are never null, and have the type of the column's values. */
      readonly values: ArrayData;
    }
);

export interface ScanRequest {
  /** The positions of the wanted columns among the source's fields, ascending. With none, only the rows are counted. */
  readonly columns: readonly number[];
  readonly hints: readonly ScanHint[];
  /** The size of batch that suits the query, for a source that can choose. */
  readonly batchRows: number;
  /** A batch should end sooner if its rows take this many bytes in a file, once decompressed. */
  readonly batchBytes?: number;
  /** Set if the query may not want all the batches, so that none should be read ahead. */
  readonly mayStopEarly?: boolean;
  /** The numbers of the partitions that may have wanted rows, ascending. By default all may. */
  readonly partitions?: readonly number[];
  /** The positions of the columns that may come undecoded, because the query may need few of their rows. */
  readonly undecoded?: readonly number[];
  /** What `prefetch` has given for this reading. */
  readonly prefetched?: Prefetched;
}

/** A column of a batch that is decoded only when it is read. Its errors name the file, as those of the reading do. */
export interface UndecodedColumn {
  /** Of what `decode` gives: the column's own type, a lighter form, or the codes of `dictionary`. */
  readonly type: DataType;
  readonly length: number;
  readonly dictionary?: ArrayData;
  /** The buffers that `decode` reads. */
  readonly held: unknown;
  /** All the rows, or on the CPU those whose numbers are given, strictly ascending and as uint32. */
  decode(rows?: ArrayData): ArrayData;
}

export const isDecoded = (column: ChunkedData | UndecodedColumn): column is ChunkedData => "chunks" in column;

export interface ScanBatch {
  readonly columns: readonly (ChunkedData | UndecodedColumn)[];
  readonly length: number;
  /** If several files are read as one, how many of the rows each has given. */
  readonly rowsByFile?: readonly number[];
}

/** So many bytes are loaded ahead of their turn. That keeps every thread busy for some tens of milliseconds. */
export const bytesAhead = (): number => 2 ** 25 * cpuDevice().workers;

/** The start of a reading, which other threads are loading. Disposing of it drops whatever has not been used. */
export interface Prefetched extends Disposable {
  readonly bytes: number;
}

/**
 * The batches of one reading, in order. Each has the requested columns, and stays valid until the next is asked for.
 * A column may come dictionary-encoded or in a lighter form although its field is not. Ending the iteration early
 * closes any file.
 */
export type SourceBatches = Iterable<ScanBatch> | AsyncIterable<ScanBatch>;

/**
 * Whether a column of the first type holds values of the second in a form that is sooner read from a file: a decimal in
 * half the bytes, or strings as views into their pages.
 */
export function isLighterForm(given: DataType, type: DataType): boolean {
  if (given.id === "binary_view") return layoutOf(type).kind === "bytes";
  const isNarrow = given.id === "decimal64" && type.id === "decimal128";
  return isNarrow && given.precision === type.precision && given.scale === type.scale;
}

/** Files, and the options that they are read with, from which another process can make the same source. */
export interface SourceAddress {
  readonly paths: string | readonly string[];
  readonly options: Readonly<Record<string, unknown>>;
}

export interface Source {
  /** How a printed plan names it. */
  readonly name: string;
  readonly fields: readonly Field[];
  readonly metadata?: Metadata;
  /** About how many rows it has, where that is known without reading them. */
  readonly rows?: number;
  /** Set if it can be read only once. */
  readonly readsOnce?: boolean;
  /** Set if keeping any buffer of a batch keeps the whole batch alive, as when another library has made it. */
  readonly sharesBuffers?: boolean;
  readonly address?: SourceAddress;
  /** Set if its rows lie in parts, within each of which some columns have one value. */
  readonly partitions?: {
    readonly count: number;
    /** By field, its value in each partition, if it is such a column. */
    readonly values: readonly (ChunkedData | undefined)[];
  };
  read(request: ScanRequest): SourceBatches;
  /** Starts to load about `bytes` of the first batch of a reading that will come later. It raises no error about the file. */
  prefetch?(request: ScanRequest, bytes: number): Prefetched | undefined;
  /** Some rows of one column, if they are cheap to get. They are the same rows for every column, and may be neighbours. */
  sample?(column: number): ChunkedData | undefined;
  /** For a column of integers, about how many lie between its least and its greatest. */
  span?(column: number): number | undefined;
}
