// Parquet files, decoded by the engine's own kernels. docs/contributing/algorithms.md describes how.

import { type ArrayData, checkRows, type TableData } from "../../arrow/data.js";
import type { Field, Metadata } from "../../arrow/type.js";
import { scoped } from "../../device/buffer.js";
import { BroadheadError } from "../../errors.js";
import { isDecoded, type Prefetched, type ScanBatch, type ScanHint } from "../source.js";
import { type Columns, columnsOf, isDecodable } from "./columns.js";
import { inColumn, inFile, isAboutFile } from "./faults.js";
import { type Footer, type RowGroup, readFooter } from "./footer/footer.js";
import type { SchemaNode } from "./footer/schema.js";
import { PageLoader } from "./pages.js";
import { type BatchPlan, decoding, planBatch, type Reading, readBatch } from "./read.js";
import { PageSkipper, rowsIn } from "./skip/page-index.js";
import { type Bound, ColumnStatistics, compareBounds, hintTests } from "./skip/statistics.js";
import { type OpenFiles, StoredFile, withFiles } from "./stored-file.js";

export type { Bound };

interface Range {
  readonly min: Bound;
  readonly max: Bound;
}

export interface RowGroupSize {
  readonly rows: number;
  /** By column, the bytes of its pages in the file. */
  readonly storedBytes: readonly number[];
  /** By column, the bytes of its pages once decompressed. Decoded values can take many more. */
  readonly bytes: readonly number[];
}

export interface ReadSettings {
  /**
   * A string or binary column whose pages share few values comes as a dictionary with int32 indices, and any other
   * as binary views. A decimal that is stored as an integer comes as a decimal64.
   */
  readonly keepsEncoding?: boolean;
  /** Rows for which a hint cannot hold may be left out, by the page index. Its column need not be among those read. */
  readonly hints?: readonly ScanHint[];
  /** Set if later batches may never be asked for, so that none is loaded ahead. */
  readonly mayStopEarly?: boolean;
}

export interface ScanSettings extends ReadSettings {
  /** The columns that may come undecoded. */
  readonly undecoded?: readonly number[];
  readonly prefetched?: Prefetched;
}

/** Row groups and columns, by their positions. */
export interface BatchRequest {
  readonly rowGroups: readonly number[];
  readonly columns: readonly number[];
}

/**
 * One file, or the row groups of several end to end. Columns and row groups go by their positions. It holds no descriptor,
 * so it needs no closing.
 */
export class ParquetFile {
  readonly fields: readonly Field[];
  readonly metadata?: Metadata;
  readonly rows: number;
  readonly rowGroups: readonly RowGroupSize[];
  readonly #footer: Footer;
  readonly #columns: Columns;
  readonly #nodes: readonly SchemaNode[];
  readonly #decodable: (boolean | undefined)[] = [];
  readonly #ranges = new Map<number, Range | undefined>();
  /** The row groups that have rows. */
  readonly #filledGroups: readonly number[];
  readonly #members: readonly ParquetFile[];
  /** The number of the member that has each row group. */
  readonly #memberOf: ReadonlyMap<RowGroup, number>;

  constructor(
    readonly path: string,
    footer: Footer,
    columns: Columns,
    members?: readonly ParquetFile[],
  ) {
    const { nodes, metadata, leaves } = columns;
    [this.#footer, this.#columns, this.#nodes, this.#members] = [footer, columns, nodes, members ?? [this]];
    this.#memberOf = new Map(this.#members.flatMap((file, n) => file.#footer.rowGroups.map((group) => [group, n])));
    this.fields = nodes.map(({ field }) => field);
    this.metadata = metadata.length > 0 ? metadata : undefined;
    const sizesOf = ({ rows, chunks }: RowGroup): RowGroupSize => {
      const sizes = (name: "size" | "storedSize"): number[] =>
        leaves.map((some) => some.reduce((bytes, { index }) => bytes + chunks[index][name], 0));
      return { rows, storedBytes: sizes("storedSize"), bytes: sizes("size") };
    };
    this.rowGroups = members?.flatMap(({ rowGroups }) => rowGroups) ?? footer.rowGroups.map(sizesOf);
    this.#filledGroups = [...this.rowGroups.keys()].filter((i) => this.rowGroups[i].rows > 0);
    this.rows = this.rowGroups.reduce((total, { rows }) => total + rows, 0);
  }

  /** Files that are all like the first, as one. A batch then costs the same launches however many files it spans. */
  static joined(files: readonly ParquetFile[]): ParquetFile {
    const [first] = files;
    const rowGroups = files.flatMap((file) => file.#footer.rowGroups);
    return new ParquetFile(
      `${first.path} and the files after it`,
      { ...first.#footer, rowGroups },
      first.#columns,
      files,
    );
  }

  isLike(other: ParquetFile): boolean {
    return this.#columns.kind === other.#columns.kind;
  }

  /** Whether `read` takes the column. Another reader must be found for one that it does not. */
  canDecode(column: number): boolean {
    this.#decodable[column] ??= isDecodable(this.#footer, this.#nodes[column]);
    return this.#decodable[column];
  }

  /** The row groups that may have a row for which all the hints hold. */
  rowGroupsFor(hints: readonly ScanHint[]): readonly number[] {
    const tests = hintTests(hints, this.#nodes, this.#footer);
    let numbers = this.#filledGroups;
    for (const { statistics, mayHold } of tests)
      numbers = numbers.filter((i) => mayHold(statistics.summaryOf(this.#footer.rowGroups[i])));
    return numbers;
  }

  /**
   * Bounds on the column's values other than NaN, if every row group with values has them. They are the file's claim,
   * which nothing has checked, so no kernel may rely on them to stay inside its memory.
   */
  range(column: number): Range | undefined {
    if (!this.#ranges.has(column)) this.#ranges.set(column, this.#rangeOf(column));
    return this.#ranges.get(column);
  }

  #rangeOf(column: number): Range | undefined {
    const statistics = ColumnStatistics.of(this.#nodes[column], this.#footer);
    if (!statistics) return undefined;
    let range: { min: Bound; max: Bound } | undefined;
    for (const group of this.#footer.rowGroups) {
      const { min, max, hasOnlyNulls } = statistics.summaryOf(group);
      if (hasOnlyNulls || group.rows === 0) continue;
      if (min === undefined || max === undefined) return undefined;
      range ??= { min, max };
      if (compareBounds(min, range.min) < 0) range.min = min;
      if (compareBounds(max, range.max) > 0) range.max = max;
    }
    return range;
  }

  /**
   * The row groups' rows, in the order given. Each column has one chunk, or several if its type's offsets or indices
   * cannot hold them all. The result's fields show which columns have kept their encoding.
   */
  read(rowGroups: readonly number[], columns: readonly number[], settings: ReadSettings = {}): TableData {
    const [batch] = this.batches([{ rowGroups, columns }], settings);
    const data = batch.columns.filter(isDecoded);
    const fields = columns.map((column, i) => ({ ...this.fields[column], type: data[i].type }));
    return { fields, columns: data, length: batch.length, metadata: this.metadata };
  }

  /** Starts to load about `bytes` of a batch, for a later call of `batches`. An error is left for that call to find. */
  prefetch(request: BatchRequest, bytes: number): Prefetched | undefined {
    const loader = new PageLoader();
    const skipper = new PageSkipper(this.#footer.rowGroups, request.rowGroups, []);
    try {
      withFiles((files) => {
        const { parts } = this.#plan({ files, loader }, request, skipper);
        decoding(rowsIn(parts.flatMap(({ wanted }) => wanted)), () => loader.prefetch(files, bytes));
      });
      return loader;
    } catch (error) {
      loader[Symbol.dispose]();
      if (isAboutFile(error) || (error as NodeJS.ErrnoException).syscall) return undefined;
      throw error;
    }
  }

  /** The columns of each batch as `read` gives them. The pages of the next are loaded while the caller works on one. */
  *batches(requests: readonly BatchRequest[], settings: ScanSettings = {}): Generator<ScanBatch, void, undefined> {
    const { hints = [], keepsEncoding, mayStopEarly, prefetched } = settings;
    const tests = hintTests(hints, this.#nodes, this.#footer);
    const skipper = new PageSkipper(
      this.#footer.rowGroups,
      requests.flatMap(({ rowGroups }) => rowGroups),
      tests,
    );
    using loader = new PageLoader(prefetched instanceof PageLoader ? prefetched : undefined);
    const plans: BatchPlan[] = [];
    const undecoded = settings.undecoded?.map((column) => this.#nodes[column]);
    for (const [i, { columns }] of requests.entries()) {
      const namingFile = <T>(work: () => T): T => this.#namingFile(columns, { hints, keepsEncoding }, work);
      const readFrom = (files: OpenFiles): ScanBatch => {
        const reading = { files, loader, keepsEncoding, undecoded };
        for (const request of requests.slice(i + plans.length, i + (mayStopEarly ? 1 : 2))) {
          plans.push(this.#plan(reading, request, skipper));
        }
        return this.#decode(reading, plans.shift() as BatchPlan, namingFile);
      };
      yield namingFile(() => scoped(() => withFiles(readFrom)));
    }
  }

  /** Runs `work`. If that fails on joined files, each is read alone, so that the error names the one at fault. */
  #namingFile<T>(columns: readonly number[], settings: ReadSettings, work: () => T): T {
    try {
      return inFile(this.path, work);
    } catch (error) {
      for (const file of this.#members[0] !== this && isAboutFile(error) ? this.#members : []) {
        for (const group of file.rowGroupsFor(settings.hints ?? []))
          scoped(() => void file.read([group], columns, settings));
      }
      throw error;
    }
  }

  #plan(reading: Reading, { rowGroups, columns }: BatchRequest, skipper: PageSkipper): BatchPlan {
    const refused = columns.find((column) => !this.canDecode(column));
    if (refused !== undefined) {
      const { name } = this.fields[refused];
      throw new BroadheadError("unsupported", `no kernel decodes the column ${JSON.stringify(name)}`);
    }
    const parts = rowGroups
      .map((i) => ({ group: this.#footer.rowGroups[i], wanted: skipper.wantedRows(reading.files, i) }))
      .filter(({ wanted }) => wanted.length > 0);
    const nodes = columns.map((column) => this.#nodes[column]);
    return planBatch(reading, nodes, parts);
  }

  #decode(reading: Reading, plan: BatchPlan, namingFile: <T>(work: () => T) => T): ScanBatch {
    const rowsByFile = this.#members.map(() => 0);
    for (const { group, wanted } of plan.parts) rowsByFile[this.#memberOf.get(group) as number] += rowsIn(wanted);
    const length = rowsByFile.reduce((sum, rows) => sum + rows);
    checkRows(length, "it");
    const columns = readBatch(reading, plan).map((column, i) => {
      if (isDecoded(column)) return column;
      const { name } = plan.columns[i].node.field;
      return { ...column, decode: (rows?: ArrayData) => namingFile(() => inColumn(name, () => column.decode(rows))) };
    });
    return { columns, length, rowsByFile };
  }
}

/** Reads the file's footer. An error of the system's, such as that of a missing file, is thrown as it is. */
export function openParquet(path: string): ParquetFile {
  const stored = new StoredFile(path);
  const open = (files: OpenFiles): ParquetFile => {
    const footer = readFooter(files, stored);
    return new ParquetFile(path, footer, columnsOf(files, footer));
  };
  return inFile(path, () => withFiles(open));
}
