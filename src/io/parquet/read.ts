// Reads some columns of some row groups.

import { type ArrayData, arrayData, oneChunk, sliceArray } from "../../arrow/data.js";
import { types } from "../../arrow/type.js";
import { scoped } from "../../device/buffer.js";
import { kindOf } from "../../errors.js";
import { concatenate } from "../../primitives/columns/concatenate.js";
import { operation } from "../../primitives/routing/operation.js";
import { columnArray } from "./arrays.js";
import { inColumn } from "./faults.js";
import type { RowGroup } from "./footer.js";
import { append, pagesFor, type RowRange, rowsIn } from "./page-index.js";
import { type ChunkRequest, type LeafRequest, PageLoader } from "./pages.js";
import { leavesOf, type SchemaNode } from "./schema.js";
import type { OpenFile } from "./stored-file.js";

/** Some rows of a row group. */
export interface Part {
  readonly group: RowGroup;
  readonly wanted: readonly RowRange[];
}

export interface Reading {
  readonly file: OpenFile;
  /** No page may reach past this byte. */
  readonly limit: number;
  readonly keepDictionaries?: boolean;
}

interface ColumnPlan {
  readonly node: SchemaNode;
  readonly leaves: readonly LeafRequest[];
  /** The wanted rows, among all that the leaves' pages hold. */
  readonly kept: readonly RowRange[];
}

const COST = { name: "read", like: "cast" };

function planColumn(file: OpenFile, node: SchemaNode, parts: readonly Part[]): ColumnPlan {
  const leaves = leavesOf(node).map((leaf) => ({ leaf, column: node.field.name, chunks: [] as ChunkRequest[] }));
  const kept: RowRange[] = [];
  let held = 0;
  for (const { group, wanted } of parts) {
    let found = { kept: wanted, rows: group.rows };
    for (const { leaf, chunks } of leaves) {
      const chunk = group.chunks[leaf.index];
      // The leaves of one column end their pages at different rows, so several are read whole.
      const pages = leaves.length === 1 ? pagesFor(file, chunk, group.rows, wanted) : undefined;
      chunks.push(pages?.request ?? { chunk, rows: group.rows });
      if (pages) found = { kept: pages.kept, rows: pages.request.rows };
    }
    for (const [start, end] of found.kept) append(kept, [held + start, held + end]);
    held += found.rows;
  }
  return { node, leaves, kept };
}

function decodeColumn(loader: PageLoader, { node, leaves, kept }: ColumnPlan, keepDictionary?: boolean): ArrayData {
  const pages = leaves.map(() => loader.next());
  const rows = oneChunk(arrayData(types.null, rowsIn(kept), []));
  return operation(COST, [rows], () => {
    const data = columnArray(node, pages, keepDictionary);
    if (data.length === rows.length) return data;
    const pieces = kept.map(([start, end]) => sliceArray(data, start, end - start));
    return pieces.length === 1 ? pieces[0] : concatenate(data.type, pieces);
  });
}

/** One chunk for each column, up to the first that overflows an array and could be read in fewer parts. */
function readTogether(reading: Reading, nodes: readonly SchemaNode[], parts: readonly Part[]): ArrayData[][] {
  const { file, limit, keepDictionaries } = reading;
  const plans = nodes.map((node) => planColumn(file, node, parts));
  const loader = new PageLoader(
    file.descriptor,
    limit,
    plans.flatMap(({ leaves }) => leaves),
  );
  const columns: ArrayData[][] = [];
  try {
    for (const plan of plans) columns.push([scoped(() => decodeColumn(loader, plan, keepDictionaries))]);
  } catch (error) {
    if (kindOf(error) !== "capacity" || parts.length < 2) throw inColumn(nodes[columns.length].field.name, error);
  } finally {
    loader.close();
  }
  return columns;
}

/** The chunks of each column: one, unless the rows overflow its offsets or its dictionary's indices. */
export function readColumns(reading: Reading, nodes: readonly SchemaNode[], parts: readonly Part[]): ArrayData[][] {
  const columns: ArrayData[][] = [];
  while (columns.length < nodes.length) {
    for (const chunks of readTogether(reading, nodes.slice(columns.length), parts)) columns.push(chunks);
    if (columns.length === nodes.length) break;
    // The chunks of a column must have one type, so they cannot each choose whether to keep a dictionary.
    const [plain, node, middle] = [{ ...reading, keepDictionaries: false }, nodes[columns.length], parts.length >> 1];
    columns.push([parts.slice(0, middle), parts.slice(middle)].flatMap((half) => readColumns(plain, [node], half)[0]));
  }
  return columns;
}
