// The columns of a Parquet file, from its footer.

import { fieldFromNode, fieldToNode } from "../../arrow/c-data/schema.js";
import { knowsLayout } from "./decode/arrays.js";
import { withInt96Units } from "./decode/int96.js";
import { knowsEncodings } from "./decode/values.js";
import { damaged } from "./faults.js";
import { type Schema, withArrowSchema } from "./footer/arrow-schema.js";
import type { ColumnChunk, Footer } from "./footer/footer.js";
import { columnNodes, type Leaf, leavesOf, type SchemaNode } from "./footer/schema.js";
import { MOST_BYTES, Physical } from "./format.js";
import { CODECS } from "./pages.js";
import type { OpenFiles } from "./stored-file.js";

export interface Columns extends Schema {
  /** By column. */
  readonly leaves: readonly (readonly Leaf[])[];
  /** It is the same for files whose row groups can be decoded together, and skipped by the same rules. */
  readonly kind: string;
}

function isInReach(leaf: Leaf, chunk: ColumnChunk): boolean {
  const fits = Math.max(chunk.size, chunk.storedSize) <= MOST_BYTES;
  return fits && !chunk.isOutOfReach && CODECS.includes(chunk.codec) && knowsEncodings(leaf, chunk.encodings);
}

export function isDecodable({ rowGroups }: Footer, node: SchemaNode): boolean {
  const hasChunks = (leaf: Leaf): boolean => rowGroups.every(({ chunks }) => isInReach(leaf, chunks[leaf.index]));
  return knowsLayout(node) && leavesOf(node).every(hasChunks);
}

const textOf = (value: unknown): string =>
  JSON.stringify(value, (_, item) => (typeof item === "bigint" ? `${item}n` : item));

function checkChunks({ rowGroups }: Footer, leaves: Columns["leaves"]): void {
  const count = leaves.flat().length;
  if (rowGroups.some(({ chunks }) => chunks.length !== count)) {
    throw damaged("a row group does not have the columns of the schema");
  }
}

function described(files: OpenFiles, footer: Footer): Columns {
  const plain = columnNodes(footer.schema);
  const leaves = plain.map(leavesOf);
  checkChunks(footer, leaves);
  const withUnits = plain.map((node) => (isDecodable(footer, node) ? withInt96Units(files, footer, node) : node));
  const { nodes, metadata } = withArrowSchema({ nodes: withUnits, metadata: footer.metadata });
  const fields = nodes.map(({ field }) => field);
  // This checks each type, since a file may claim any precision or width.
  for (const field of fields) fieldFromNode(fieldToNode(field));
  return { nodes, metadata, leaves, kind: textOf([footer.schema, fields, footer.orders, footer.writer]) };
}

/** The files of a data set mostly have one schema, and making its fields takes longer than parsing a short footer. */
let last: { readonly text: string; readonly columns: Columns } | undefined;

export function columnsOf(files: OpenFiles, footer: Footer): Columns {
  // The type of such a column depends on its values.
  if (footer.schema.some(({ physical }) => physical === Physical.int96)) return described(files, footer);
  const text = textOf([footer.schema, footer.metadata, footer.orders, footer.writer]);
  if (last?.text === text) checkChunks(footer, last.columns.leaves);
  else last = { text, columns: described(files, footer) };
  return last.columns;
}
