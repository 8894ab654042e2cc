// Parquet files, decoded by the engine's own kernels. docs/parquet.md describes how.

import { fieldFromNode, fieldToNode } from "../../arrow/c-data/schema.js";
import { checkRows, chunked, type TableData } from "../../arrow/data.js";
import type { Field, Metadata } from "../../arrow/type.js";
import { scoped } from "../../device/buffer.js";
import { BroadheadError } from "../../errors.js";
import type { ScanHint } from "../source.js";
import { knowsLayout } from "./decode/arrays.js";
import { withInt96Units } from "./decode/int96.js";
import { knowsEncodings } from "./decode/values.js";
import { damaged, inFile } from "./faults.js";
import { withArrowSchema } from "./footer/arrow-schema.js";
import { type ColumnChunk, type Footer, readFooter } from "./footer/footer.js";
import { columnNodes, type Leaf, leavesOf, type SchemaNode } from "./footer/schema.js";
import { MOST_BYTES } from "./format.js";
import { CODECS, PageLoader } from "./pages.js";
import { type BatchPlan, planBatch, type Reading, readBatch } from "./read.js";
import { PageSkipper, rowsIn } from "./skip/page-index.js";
import { type Bound, ColumnStatistics, compareBounds, hintTests } from "./skip/statistics.js";
import { type OpenFile, StoredFile } from "./stored-file.js";

export type { Bound };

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

/** Row groups and columns, by their positions. */
export interface BatchRequest {
  readonly rowGroups: readonly number[];
  readonly columns: readonly number[];
}

function isDecodable(leaf: Leaf, chunk: ColumnChunk): boolean {
  const fits = Math.max(chunk.size, chunk.storedSize) <= MOST_BYTES;
  return fits && !chunk.isOutOfReach && CODECS.includes(chunk.codec) && knowsEncodings(leaf, chunk.encodings);
}

/** Columns and row groups go by their positions. It holds no descriptor, so it needs no closing. */
export class ParquetFile {
  readonly fields: readonly Field[];
  readonly metadata?: Metadata;
  readonly rows: number;
  readonly rowGroups: readonly RowGroupSize[];
  readonly #footer: Footer;
  readonly #nodes: readonly SchemaNode[];
  readonly #decodable: (boolean | undefined)[] = [];

  constructor(
    readonly path: string,
    private readonly stored: StoredFile,
    file: OpenFile,
  ) {
    const footer = readFooter(file);
    this.#footer = footer;
    const plain = columnNodes(footer.schema);
    const leaves = plain.map(leavesOf);
    const leafCount = leaves.flat().length;
    if (footer.rowGroups.some(({ chunks }) => chunks.length !== leafCount)) {
      throw damaged("a row group does not have the columns of the schema");
    }
    const withUnits = plain.map((node) => (this.#isDecodable(node) ? withInt96Units(file, footer, node) : node));
    const { nodes, metadata } = withArrowSchema({ nodes: withUnits, metadata: footer.metadata });
    // This checks each type, since a file may claim any precision or width.
    for (const { field } of nodes) fieldFromNode(fieldToNode(field));
    this.#nodes = nodes;
    this.fields = nodes.map(({ field }) => field);
    this.metadata = metadata.length > 0 ? metadata : undefined;
    this.rowGroups = footer.rowGroups.map(({ rows, chunks }) => {
      const sizes = (name: "size" | "storedSize"): number[] =>
        leaves.map((some) => some.reduce((bytes, { index }) => bytes + chunks[index][name], 0));
      return { rows, storedBytes: sizes("storedSize"), bytes: sizes("size") };
    });
    this.rows = this.rowGroups.reduce((total, { rows }) => total + rows, 0);
  }

  /** Whether `read` takes the column. Another reader must be found for one that it does not. */
  canDecode(column: number): boolean {
    this.#decodable[column] ??= this.#isDecodable(this.#nodes[column]);
    return this.#decodable[column];
  }

  /** The row groups that may have a row for which all the hints hold. */
  rowGroupsFor(hints: readonly ScanHint[]): number[] {
    const tests = hintTests(hints, this.#nodes, this.#footer);
    return this.#footer.rowGroups.flatMap((group, i) =>
      group.rows > 0 && tests.every(({ statistics, mayHold }) => mayHold(statistics.summaryOf(group))) ? [i] : [],
    );
  }

  /**
   * Bounds on the column's values other than NaN, if every row group with values has them. They are the file's claim,
   * which nothing has checked, so no kernel may rely on them to stay inside its memory.
   */
  range(column: number): { readonly min: Bound; readonly max: Bound } | undefined {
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
    const [table] = this.batches([{ rowGroups, columns }], settings);
    return table;
  }

  /** Each batch as `read` gives it. The pages of the next are loaded while the caller works on one. */
  *batches(requests: readonly BatchRequest[], settings: ReadSettings = {}): Generator<TableData, void, undefined> {
    const { hints = [], keepsEncoding, mayStopEarly } = settings;
    const tests = hintTests(hints, this.#nodes, this.#footer);
    const skipper = new PageSkipper(
      this.#footer.rowGroups,
      requests.flatMap(({ rowGroups }) => rowGroups),
      tests,
    );
    using loader = new PageLoader();
    const plans: BatchPlan[] = [];
    for (const i of requests.keys()) {
      const readFrom = (open: OpenFile): TableData => {
        const reading = { file: { ...open, limit: this.#footer.start }, loader, keepsEncoding };
        for (const request of requests.slice(i + plans.length, i + (mayStopEarly ? 1 : 2))) {
          plans.push(this.#plan(reading, request, skipper));
        }
        return this.#decode(reading, plans.shift() as BatchPlan);
      };
      yield inFile(this.path, () => scoped(() => this.stored.use(readFrom)));
    }
  }

  #plan(reading: Reading, { rowGroups, columns }: BatchRequest, skipper: PageSkipper): BatchPlan {
    const refused = columns.find((column) => !this.canDecode(column));
    if (refused !== undefined) {
      const { name } = this.fields[refused];
      throw new BroadheadError("unsupported", `no kernel decodes the column ${JSON.stringify(name)}`);
    }
    const parts = rowGroups
      .map((i) => ({ group: this.#footer.rowGroups[i], wanted: skipper.wantedRows(reading.file, i) }))
      .filter(({ wanted }) => wanted.length > 0);
    const nodes = columns.map((column) => this.#nodes[column]);
    return planBatch(reading, nodes, parts);
  }

  #decode(reading: Reading, plan: BatchPlan): TableData {
    const length = plan.parts.reduce((rows, { wanted }) => rows + rowsIn(wanted), 0);
    checkRows(length, "it");
    const columns = readBatch(reading, plan).map((chunks) => chunked(chunks[0].type, chunks));
    const fields = plan.columns.map(({ node }, i) => ({ ...node.field, type: columns[i].type }));
    return { fields, columns, length, metadata: this.metadata };
  }

  #isDecodable(node: SchemaNode): boolean {
    const { rowGroups } = this.#footer;
    const hasChunks = (leaf: Leaf): boolean => rowGroups.every(({ chunks }) => isDecodable(leaf, chunks[leaf.index]));
    return knowsLayout(node) && leavesOf(node).every(hasChunks);
  }
}

/** Reads the file's footer. An error of the system's, such as that of a missing file, is thrown as it is. */
export function openParquet(path: string): ParquetFile {
  const stored = new StoredFile(path);
  return inFile(path, () => stored.use((file) => new ParquetFile(path, stored, file)));
}
