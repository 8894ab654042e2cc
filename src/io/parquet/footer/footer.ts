// The footer of a Parquet file: its schema, and where each column of each row group lies.

import type { Metadata } from "../../../arrow/type.js";
import { BroadheadError } from "../../../errors.js";
import { damaged } from "../faults.js";
import { type OpenFiles, readRange, type StoredFile } from "../stored-file.js";
import { Struct } from "./thrift.js";

/** A node of the schema. The footer lists them depth first. */
export interface SchemaElement {
  readonly name: string;
  readonly physical?: number;
  /** The bytes in a fixed-length byte array. */
  readonly length?: number;
  readonly repetition?: number;
  readonly childCount: number;
  readonly converted?: number;
  readonly scale?: number;
  readonly precision?: number;
  readonly fieldId?: number;
  readonly logical?: Struct;
}

export type ByteRange = readonly [offset: number, size: number];

/** The file that has some pages, and where its footer starts. No page reaches past that. */
interface Origin {
  readonly stored: StoredFile;
  readonly limit: number;
}

/** The pages of one leaf column in one row group. */
export interface ColumnChunk {
  /** It differs from that of every other chunk, and from its own in an earlier reading of the footer. */
  readonly id: number;
  readonly origin: Origin;
  readonly offset: number;
  readonly storedSize: number;
  readonly size: number;
  /** Values, nulls and empty lists. */
  readonly entries: number;
  readonly codec: number;
  readonly encodings: readonly unknown[];
  /** Whether its pages are encrypted, or in another file. */
  readonly isOutOfReach: boolean;
  readonly statistics?: Struct;
  readonly offsetIndex?: ByteRange;
  readonly columnIndex?: ByteRange;
}

export interface RowGroup {
  readonly rows: number;
  readonly chunks: readonly ColumnChunk[];
}

export interface Footer {
  readonly schema: readonly SchemaElement[];
  readonly rowGroups: readonly RowGroup[];
  readonly metadata: Metadata;
  readonly writer: string;
  /** By leaf, the member of the union ColumnOrder by which its statistics were taken. Old files have none. */
  readonly orders: readonly number[];
}

function schemaElement(element: Struct): SchemaElement {
  return {
    physical: element.integer(1),
    length: element.integer(2),
    repetition: element.integer(3),
    name: (element.bytes(4) ?? element.malformed()).toString(),
    childCount: element.has(5) ? element.count(5) : 0,
    converted: element.integer(6),
    scale: element.integer(7),
    precision: element.integer(8),
    fieldId: element.integer(9),
    logical: element.struct(10),
  };
}

let chunksMade = 0;

function columnChunk(chunk: Struct, origin: Origin): ColumnChunk {
  const id = chunksMade++;
  if (chunk.has(8))
    return { id, origin, offset: 0, storedSize: 0, size: 0, entries: 0, codec: 0, encodings: [], isOutOfReach: true };
  const about = chunk.struct(3) ?? chunk.malformed();
  // Some writers give an offset of 0 for a dictionary or data pages that the chunk lacks.
  const starts = [about.count(9), about.integer(11) ?? 0].filter((offset) => offset > 0);
  const range = (member: number): ByteRange | undefined =>
    chunk.integer(member) && chunk.integer(member + 1) ? [chunk.count(member), chunk.count(member + 1)] : undefined;
  return {
    id,
    origin,
    offset: starts.length > 0 ? Math.min(...starts) : 0,
    storedSize: about.count(7),
    size: about.count(6),
    entries: about.count(5),
    codec: about.count(4),
    encodings: about.list(2),
    isOutOfReach: Boolean(chunk.bytes(1)?.length),
    statistics: about.struct(12),
    offsetIndex: range(4),
    columnIndex: range(6),
  };
}

export function readFooter(files: OpenFiles, stored: StoredFile): Footer {
  const file = files(stored);
  if (file.size < 12) throw damaged(`it has only ${file.size} bytes`);
  const tail = readRange(file, file.size - 8, 8, "its end");
  const marker = tail.toString("latin1", 4);
  if (marker === "PARE") throw new BroadheadError("unsupported", "it is encrypted");
  if (marker !== "PAR1") throw damaged("it does not end with Parquet's marker, PAR1");
  const size = tail.readUInt32LE(0);
  const start = file.size - 8 - size;
  const footer = Struct.parse(readRange(file, start, size, "its footer"), "its footer");
  if (!footer.has(4)) footer.malformed();
  const bytesAsText = (pair: Struct, id: number): string => pair.bytes(id)?.toString("latin1") ?? "";
  const origin = { stored, limit: start };
  return {
    schema: footer.structs(2).map(schemaElement),
    rowGroups: footer
      .structs(4)
      .map((group) => ({ rows: group.count(3), chunks: group.structs(1).map((chunk) => columnChunk(chunk, origin)) })),
    metadata: footer.structs(5).map((pair) => [bytesAsText(pair, 1), bytesAsText(pair, 2)]),
    writer: footer.bytes(6)?.toString() ?? "",
    orders: footer.structs(7).map((order) => order.member),
  };
}
