// Reads some columns of some row groups.

import { type ArrayData, arrayData, type ChunkedData, chunked, oneChunk, sliceArray } from "../../arrow/data.js";
import { layoutOf } from "../../arrow/layout.js";
import { types } from "../../arrow/type.js";
import { scoped } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { kindOf } from "../../errors.js";
import { concatenate } from "../../primitives/columns/concatenate.js";
import { operation } from "../../primitives/routing/operation.js";
import type { UndecodedColumn } from "../source.js";
import { columnArray } from "./decode/arrays.js";
import { inChunksOf } from "./decode/strings.js";
import { undecodedColumn } from "./decode/undecoded.js";
import { inColumn } from "./faults.js";
import type { RowGroup } from "./footer/footer.js";
import { type Leaf, leavesOf, type SchemaNode } from "./footer/schema.js";
import { type ChunkRequest, type LeafRequest, PageLoader } from "./pages.js";
import { append, pagesFor, type RowRange, rowsIn } from "./skip/page-index.js";
import type { OpenFiles } from "./stored-file.js";

/** Some rows of a row group. */
export interface Part {
  readonly group: RowGroup;
  readonly wanted: readonly RowRange[];
}

interface ColumnPlan {
  readonly node: SchemaNode;
  readonly leaves: readonly LeafRequest[];
  /** The wanted rows, among all that the leaves' pages hold. */
  readonly kept: readonly RowRange[];
}

/** Some columns of some rows, whose pages a loader has been told to expect. */
export interface BatchPlan {
  readonly parts: readonly Part[];
  readonly columns: readonly ColumnPlan[];
}

export interface Reading {
  readonly files: OpenFiles;
  readonly loader: PageLoader;
  readonly keepsEncoding?: boolean;
  /** The columns that may be left in their pages. */
  readonly undecoded?: readonly SchemaNode[];
}

type Column = ChunkedData | UndecodedColumn;

const COST = { name: "read", like: "cast" };

/** For parts that are whole row groups, of so many rows in all. */
function planWholeColumn(node: SchemaNode, parts: readonly Part[], rows: number): ColumnPlan {
  const chunksOf = ({ index }: Leaf): ChunkRequest[] =>
    parts.map(({ group }) => ({ chunk: group.chunks[index], rows: group.rows }));
  return { node, leaves: leavesOf(node).map((leaf) => ({ leaf, chunks: chunksOf(leaf) })), kept: [[0, rows]] };
}

function planColumn(files: OpenFiles, node: SchemaNode, parts: readonly Part[]): ColumnPlan {
  const leaves = leavesOf(node).map((leaf) => ({ leaf, chunks: [] as ChunkRequest[] }));
  const kept: RowRange[] = [];
  let held = 0;
  for (const { group, wanted } of parts) {
    let found = { kept: wanted, rows: group.rows };
    for (const { leaf, chunks } of leaves) {
      const chunk = group.chunks[leaf.index];
      // The leaves of one column end their pages at different rows, so several are read whole.
      const pages = leaves.length === 1 ? pagesFor(files, chunk, group.rows, wanted) : undefined;
      chunks.push(pages?.request ?? { chunk, rows: group.rows });
      if (pages) found = { kept: pages.kept, rows: pages.request.rows };
    }
    for (const [start, end] of found.kept) append(kept, [held + start, held + end]);
    held += found.rows;
  }
  return { node, leaves, kept };
}

export function planBatch({ files, loader }: Reading, nodes: readonly SchemaNode[], parts: readonly Part[]): BatchPlan {
  const rows = parts.reduce((sum, { wanted }) => sum + rowsIn(wanted), 0);
  const areWhole = rows === parts.reduce((sum, { group }) => sum + group.rows, 0);
  const columns = nodes.map((node) => (areWhole ? planWholeColumn(node, parts, rows) : planColumn(files, node, parts)));
  loader.expect(columns.flatMap(({ leaves }) => leaves));
  return { parts, columns };
}

const rowsOnly = (length: number): ChunkedData => oneChunk(arrayData(types.null, length, []));

/** Runs `work` on the device that decodes so many rows. */
export const decoding = <T>(rows: number, work: () => T): T => operation(COST, [rowsOnly(rows)], work);

function decodeColumn(
  { files, loader, keepsEncoding, undecoded }: Reading,
  { node, leaves, kept }: ColumnPlan,
): Column {
  const length = rowsIn(kept);
  return decoding(length, () => {
    const pages = leaves.map((leaf) => loader.take(files, leaf));
    // A GPU decodes all the rows in about the time that it would take to find a few.
    const mayWait = undecoded?.includes(node) && currentDevice().form === "cpu" && pages[0]?.entries === length;
    const waiting = mayWait && undecodedColumn(node, pages[0]);
    if (waiting) return waiting;
    const data = columnArray(node, pages, keepsEncoding);
    if (data.length === length) return oneChunk(data);
    const pieces = kept.map(([start, end]) => sliceArray(data, start, end - start));
    return oneChunk(pieces.length === 1 ? pieces[0] : concatenate(data.type, pieces));
  });
}

/** For a column that overflows one array. Its chunks must have one type, so none keeps a dictionary. */
function readInChunks({ files }: Reading, node: SchemaNode, parts: readonly Part[]): ArrayData[] {
  using loader = new PageLoader();
  const read = (own: SchemaNode, some: readonly Part[]): readonly ArrayData[] =>
    (readBatch({ files, loader }, planBatch({ files, loader }, [own], some))[0] as ChunkedData).chunks;
  const middle = parts.length >> 1;
  if (middle > 0) return [parts.slice(0, middle), parts.slice(middle)].flatMap((half) => read(node, half));
  // One row group has more text than offsets reach. Views have no such limit.
  const { field } = node;
  const [views] = read({ ...node, field: { ...field, type: types.binary_view } }, parts);
  return decoding(views.length, () => inChunksOf(field.type, views));
}

function readColumn(reading: Reading, column: ColumnPlan, parts: readonly Part[]): Column {
  const { field } = column.node;
  try {
    return inColumn(field.name, () => scoped(() => decodeColumn(reading, column)));
  } catch (error) {
    const canSplit = parts.length > 1 || layoutOf(field.type).kind === "bytes";
    if (kindOf(error) !== "capacity" || !canSplit) throw error;
  }
  const chunks = scoped(() => readInChunks(reading, column.node, parts));
  return chunked(chunks[0].type, chunks);
}

/** A decoded column has one chunk, unless the rows overflow its offsets or its dictionary's indices. */
export function readBatch(reading: Reading, { columns, parts }: BatchPlan): Column[] {
  return columns.map((column) => readColumn(reading, column, parts));
}
