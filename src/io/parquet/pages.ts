// Brings the pages of leaf columns into memory, one leaf after another and a few ahead of the one being decoded.

import { addonPart, type Handle } from "../../device/addon.js";
import { DataBuffer } from "../../device/buffer.js";
import { counters } from "../../device/counters.js";
import { HOST_CAPACITY } from "../../device/host-limit.js";
import type { SpanHandle } from "../../device/host-memory.js";
import { interruptFlag, throwIfInterrupted } from "../../device/interrupt.js";
import { BroadheadError } from "../../errors.js";
import { Decompression, startThreads } from "./decompress.js";
import { inColumn } from "./faults.js";
import type { ColumnChunk } from "./footer.js";
import { PAGE_NUMBERS, StoredPage } from "./job.js";
import type { Leaf } from "./schema.js";

export interface ChunkRequest {
  readonly chunk: ColumnChunk;
  /** The offsets of the data pages to read, if not all are wanted. */
  readonly pages?: readonly number[];
  /** The rows that those pages hold. */
  readonly rows: number;
}

export interface LeafRequest {
  readonly leaf: Leaf;
  /** The name of the table's column that the leaf belongs to. */
  readonly column: string;
  readonly chunks: readonly ChunkRequest[];
}

interface Totals {
  /** Values, nulls and empty lists. */
  readonly entries: number;
  readonly values: number;
  /** In the dictionaries of all chunks. */
  readonly dictionaryValues: number;
  /** A bit for each encoding of a data page that has values. */
  readonly encodings: number;
}

/** Pages as kernels take them: `Page` of shaders/parquet/page.metal. */
export interface PageList {
  readonly pages: DataBuffer;
  readonly count: number;
}

/** One leaf's decompressed pages, from any number of row groups. Their levels have been checked. */
export interface LeafPages extends Totals {
  readonly leaf: Leaf;
  readonly bytes: DataBuffer;
  readonly data: PageList;
  readonly dictionaries: PageList;
}

type Chunks = Handle<"chunks">;

const native = addonPart<{
  /** Reads the headers of the chunks' pages. An error has the number of its `chunk`. */
  find(descriptor: number, limit: number, chunks: object[], stop: Int32Array): { handle: Chunks; bytesRead: number };
  /** `StoredPage` for each page of some chunks. */
  stored(chunks: Chunks, first: number, count: number): Float64Array;
  /** Checks the levels of those pages, once they are in `memory`, and lists the pages for the kernels. */
  list(
    chunks: Chunks,
    first: number,
    count: number,
    memory: SpanHandle,
  ): Totals & { data: Uint8Array; dictionaries: Uint8Array };
}>("parquet");

const PAGE_BYTES = 72;
/** Offsets and dictionary indices have 31 bits. */
const MOST_ENTRIES = 2 ** 31 - 1;
const BYTES_AHEAD = Math.min(2 ** 26, HOST_CAPACITY / 16);

const pageList = (bytes: Uint8Array): PageList => ({ pages: DataBuffer.of(bytes), count: bytes.length / PAGE_BYTES });

/** It must be closed before its descriptor is. */
export class PageLoader {
  readonly #chunks: Chunks;
  /** By leaf, the number of its first chunk. */
  readonly #firsts: number[] = [];
  readonly #started: Decompression[] = [];
  #next = 0;

  /** No page may reach past `limit`. */
  constructor(
    private readonly descriptor: number,
    limit: number,
    private readonly requests: readonly LeafRequest[],
  ) {
    const chunks = [];
    for (const { leaf, column, chunks: wanted } of requests) {
      this.#firsts.push(chunks.length);
      const { definition, repetition } = leaf;
      for (const { chunk, pages, rows } of wanted)
        chunks.push({ ...chunk, pages, rows, definition, repetition, column });
    }
    if (chunks.length > 0) startThreads(chunks.reduce((bytes, { size }) => bytes + size, 0));
    try {
      const { handle, bytesRead } = native.find(descriptor, limit, chunks, interruptFlag);
      this.#chunks = handle;
      counters.bytesRead += bytesRead;
    } catch (error) {
      throwIfInterrupted();
      throw inColumn(chunks[(error as { chunk: number }).chunk]?.column, error);
    }
  }

  /** The pages of the next request. Their buffers belong to the running scope. */
  next(): LeafPages {
    if (this.#started.length === 0) this.#startOne();
    this.#startAhead();
    const memory = this.#started[0].finish();
    this.#started.shift();
    const bytes = DataBuffer.onHost(memory);
    const [first, { leaf, chunks }] = [this.#firsts[this.#next], this.requests[this.#next++]];
    const { data, dictionaries, ...totals } = native.list(this.#chunks, first, chunks.length, memory.handle);
    if (Math.max(totals.entries, totals.dictionaryValues) > MOST_ENTRIES) {
      throw new BroadheadError("capacity", `a column has more than ${MOST_ENTRIES} values`);
    }
    return { ...totals, leaf, bytes, data: pageList(data), dictionaries: pageList(dictionaries) };
  }

  close(): void {
    for (const decompression of this.#started.splice(0).reverse()) decompression.cancel();
  }

  #startOne(): void {
    const number = this.#next + this.#started.length;
    const { chunks } = this.requests[number];
    const pages = native.stored(this.#chunks, this.#firsts[number], chunks.length);
    for (let at = StoredPage.codec; at < pages.length; at += PAGE_NUMBERS) pages[at] = chunks[pages[at]].chunk.codec;
    this.#started.push(new Decompression(this.descriptor, pages));
  }

  #startAhead(): void {
    let ahead = this.#started.reduce((bytes, { size }) => bytes + size, -this.#started[0].size);
    try {
      while (ahead < BYTES_AHEAD && this.#next + this.#started.length < this.requests.length) {
        this.#startOne();
        ahead += this.#started[this.#started.length - 1].size;
      }
    } catch (error) {
      // That leaf is started again in its turn. By then there may be memory, and an error names the right column.
      if (!(error instanceof BroadheadError)) throw error;
    }
  }
}
