// Data to and from the npm package apache-arrow, in the same memory. There, `offset` counts for bitmaps only: a slice
// has its other buffers, and the children of a struct, sparse union or fixed-size list, cut to its rows already.

import type * as Arrow from "apache-arrow";
import { DataBuffer } from "../device/buffer.js";
import { counters } from "../device/counters.js";
import { BroadheadError } from "../errors.js";
import { arrowJs, fieldFromJs, fieldToJs, metadataFromJs, metadataToJs, typeToJs } from "./apache-arrow-types.js";
import { batchesOf } from "./batches.js";
import { fromValues } from "./build.js";
import { type ArrayNode, arrayFromNode, arrayToNode, malformedArray } from "./c-data/array.js";
import { type ArrayData, type ChunkedData, chunked, sliceArray, type TableData } from "./data.js";
import { type Layout, layoutOf } from "./layout.js";
import { childFields, type DataType, storageOf } from "./type.js";
import { toValues } from "./values.js";

/** How many rows of each child one row covers; 0 where offsets say it. */
function childStride(layout: Layout): number {
  if (layout.kind === "fixed_list") return layout.size;
  return layout.kind === "struct" || layout.kind === "sparse_union" ? 1 : 0;
}

const bytesIn = (view?: ArrayBufferView): Uint8Array =>
  view ? new Uint8Array(view.buffer, view.byteOffset, view.byteLength) : new Uint8Array();

/** The view with `size` more bytes in front. A slice has them in its ArrayBuffer; other data is copied. */
function extended(view: ArrayBufferView | undefined, size: number): Uint8Array {
  const { buffer, byteOffset, length } = bytesIn(view);
  if (byteOffset >= size) return new Uint8Array(buffer, byteOffset - size, length + size);
  counters.bytesCopied += length;
  const padded = new Uint8Array(size + length);
  padded.set(bytesIn(view), size);
  return padded;
}

/** Reads apache-arrow's data. A buffer that is ours already stands for itself. */
class Importer {
  readonly #dictionaries = new Map<Arrow.Vector | undefined, ArrayNode<Uint8Array | DataBuffer>>();
  readonly #buffers = new Map<Uint8Array, DataBuffer>();

  column(chunks: readonly Arrow.Data[], type: DataType): ChunkedData {
    const open = (place: Uint8Array | DataBuffer, size: number): DataBuffer => {
      if (place instanceof DataBuffer) return place;
      if (place.length < size) throw malformedArray(type, `a buffer has ${place.length} bytes, but ${size} are needed`);
      // Chunks that share a dictionary go on sharing its buffers.
      if (!this.#buffers.has(place)) this.#buffers.set(place, DataBuffer.of(place.subarray(0, size)));
      return this.#buffers.get(place) as DataBuffer;
    };
    return chunked(
      type,
      chunks.map((data) => arrayFromNode(type, this.#node(data, type, 0), open)),
    );
  }

  /** A dictionary that grew in steps has several chunks, which are concatenated here. */
  #dictionary(values: Arrow.Vector | undefined, type: DataType): ArrayNode<Uint8Array | DataBuffer> {
    let node = this.#dictionaries.get(values);
    if (node) return node;
    const parts = values?.data.filter(({ length }) => length > 0) ?? [];
    if (parts.length === 1) node = this.#node(parts[0], type, 0);
    else node = arrayToNode(fromValues(this.column(parts, type).chunks.flatMap(toValues), type), (buffer) => buffer);
    this.#dictionaries.set(values, node);
    return node;
  }

  /** The data with `before` more rows in front, which a parent's offset skips. */
  #node(data: Arrow.Data, logical: DataType, before: number): ArrayNode<Uint8Array | DataBuffer> {
    const type = storageOf(logical);
    const layout = layoutOf(type);
    const hasNulls = Boolean(data.nullBitmap?.length) && (before > 0 || data.nullCount > 0);
    const firstBit = hasNulls || layout.kind === "bits" ? data.offset - before : 0;
    if (firstBit < 0) throw malformedArray(type, "its offset is less than its parent's");
    const offset = firstBit % 8;
    const skipped = before + offset;
    const bits = (view?: Uint8Array): Uint8Array => bytesIn(view).subarray((firstBit - offset) / 8);
    const cut = (view: ArrayBufferView | undefined, width: number): Uint8Array => extended(view, skipped * width);
    const buffers = (): (Uint8Array | null)[] => {
      const validity = hasNulls ? bits(data.nullBitmap) : null;
      switch (layout.kind) {
        case "bits":
          return [validity, bits(data.values)];
        case "fixed":
        case "dictionary":
          return [validity, cut(data.values, layout.width)];
        case "bytes":
          return [validity, cut(data.valueOffsets, layout.width), bytesIn(data.values)];
        case "list":
          return [validity, cut(data.valueOffsets, layout.width)];
        case "views": {
          const sizes = BigInt64Array.from(data.variadicBuffers, ({ length }) => BigInt(length));
          return [validity, cut(data.values, 16), ...data.variadicBuffers, bytesIn(sizes)];
        }
        case "sparse_union":
          return [cut(data.typeIds, 1)];
        case "dense_union":
          return [cut(data.typeIds, 1), cut(data.valueOffsets, 4)];
        default:
          return [validity];
      }
    };
    return {
      length: before + data.length,
      nullCount: !hasNulls ? 0 : before > 0 ? -1 : data.nullCount,
      offset,
      buffers: buffers(),
      children: childFields(type).map((child, i) =>
        this.#node(data.children[i], child.type, skipped * childStride(layout)),
      ),
      dictionary: type.id === "dictionary" ? this.#dictionary(data.dictionary, type.value) : undefined,
    };
  }
}

/** Undefined unless `value` is apache-arrow's Table, RecordBatch, Vector or Data, from any copy of the package. */
export function fromArrowJs(value: unknown): ChunkedData | TableData | undefined {
  const is = (name: string): boolean =>
    (value as Record<symbol, unknown> | null)?.[Symbol.for(`apache-arrow/${name}`)] === true;
  const importer = new Importer();
  if (is("Vector") || is("Data")) {
    const chunks = is("Data") ? [value as Arrow.Data] : (value as Arrow.Vector).data;
    return importer.column(chunks, fieldFromJs({ name: "", type: chunks[0].type, nullable: true }).type);
  }
  if (!is("Table") && !is("RecordBatch")) return undefined;
  const { schema, numRows } = value as Arrow.Table;
  const batches = is("Table") ? (value as Arrow.Table).batches : [value as Arrow.RecordBatch];
  const fields = schema.fields.map(fieldFromJs);
  const columns = fields.map(({ type }, i) =>
    importer.column(
      batches.map(({ data }) => data.children[i]),
      type,
    ),
  );
  return { fields, columns, length: numRows, metadata: metadataFromJs(schema.metadata) };
}

type TypedArrayClass = { new (buffer: ArrayBuffer, byteOffset: number): unknown };

function shared(buffer: DataBuffer, Class: TypedArrayClass = Uint8Array, start = 0, size = buffer.size - start): never {
  if (size >= 2 ** 32) {
    throw new BroadheadError("capacity", `apache-arrow cannot hold a buffer of ${size} bytes. Slice the data first.`);
  }
  // With the earlier rows in its ArrayBuffer, a slice can come back without a copy.
  const earlier = start + size < 2 ** 32 ? start : 0;
  return new Class(buffer.host().share(start - earlier, earlier + size).buffer as ArrayBuffer, earlier) as never;
}

function toData(data: ArrayData, type: Arrow.DataType, dictionaries: Map<ArrayData, Arrow.Vector>): Arrow.Data {
  const js = arrowJs();
  const layout = layoutOf(data.type);
  const { offset, length, buffers } = data;
  const bits = (buffer: DataBuffer): never =>
    shared(buffer, Uint8Array, Math.floor(offset / 8), Math.ceil(((offset % 8) + length) / 8));
  const rows = (buffer: DataBuffer, Class: TypedArrayClass, width: number, count = length): never =>
    shared(buffer, Class, offset * width, count * width);
  let validity: Uint8Array | undefined = data.validity && data.nullCount !== 0 ? bits(data.validity) : undefined;
  let bitOffset = validity || layout.kind === "bits" ? offset % 8 : 0;
  let [offsets, values, codes]: never[] = [];
  let heaps: Uint8Array[] = [];
  if (layout.kind === "bits") values = bits(buffers[0]);
  if (layout.kind === "fixed" || layout.kind === "dictionary")
    values = rows(buffers[0], ((type as Arrow.Dictionary).indices ?? type).ArrayType, layout.width);
  if (layout.kind === "bytes") values = shared(buffers[1]);
  if (layout.kind === "bytes" || layout.kind === "list") {
    offsets = rows(buffers[0], layout.width === 4 ? Int32Array : BigInt64Array, layout.width, length + 1);
  }
  if (layout.kind.endsWith("union")) codes = rows(buffers[0], Int8Array, 1);
  if (layout.kind === "dense_union") offsets = rows(buffers[1], Int32Array, 4);
  if (layout.kind === "views") {
    values = rows(buffers[0], Uint8Array, 16);
    heaps = buffers.slice(1).map((heap) => shared(heap));
    // apache-arrow writes invalid IPC for views with an offset, so their bitmap is shifted instead.
    if (validity && bitOffset > 0) [validity, bitOffset] = [js.util.truncateBitmap(bitOffset, length, validity), 0];
  }
  const stride = childStride(layout);
  const children = data.children.map((child, i) => {
    const cut = stride > 0 ? sliceArray(child, offset * stride, length * stride) : child;
    return toData(cut, type.children[i].type, dictionaries);
  });
  let dictionary: Arrow.Vector | undefined;
  if (data.dictionary) {
    dictionary =
      dictionaries.get(data.dictionary) ??
      new js.Vector([toData(data.dictionary, (type as Arrow.Dictionary).dictionary, dictionaries)]);
    dictionaries.set(data.dictionary, dictionary);
  }
  const nullCount = layout.kind === "null" ? length : validity ? (data.nullCount ?? -1) : 0;
  return new js.Data(
    type,
    bitOffset,
    length,
    nullCount,
    [offsets, values, validity, codes] as never,
    children,
    dictionary,
    heaps,
  );
}

/** The vector has shares of its own in the memory, which must not be written through it. */
export function toArrowJsVector({ type, chunks }: ChunkedData): Arrow.Vector {
  const jsType = typeToJs(type);
  const dictionaries = new Map();
  const parts = chunks.length > 0 ? chunks : [fromValues([], type)];
  return new (arrowJs().Vector)(parts.map((chunk) => toData(chunk, jsType, dictionaries)));
}

export function toArrowJsTable(table: TableData): Arrow.Table {
  const js = arrowJs();
  const schema = new js.Schema(table.fields.map(fieldToJs), metadataToJs(table.metadata));
  const type = new js.Struct(schema.fields);
  const dictionaries = new Map();
  const batches = batchesOf(table).map(
    (batch) => new js.RecordBatch(schema, toData(batch, type, dictionaries) as Arrow.Data<Arrow.Struct>),
  );
  return new js.Table(schema, batches);
}
