// Brings the pages of leaf columns into memory. The addon's threads read and decompress the next leaves, while this
// thread decodes an earlier one or works on its rows.

import { addonPart, type Handle } from "../../device/addon.js";
import { DataBuffer } from "../../device/buffer.js";
import { counters } from "../../device/counters.js";
import { cpuDevice } from "../../device/cpu.js";
import { BYTES_BETWEEN_CHECKS, HOST_CAPACITY } from "../../device/host-limit.js";
import { checkRoom, HostMemory, type SpanHandle } from "../../device/host-memory.js";
import { interruptFlag } from "../../device/interrupt.js";
import { withRoom } from "../../device/pressure.js";
import { BroadheadError, kindOf } from "../../errors.js";
import type { ColumnChunk } from "./footer/footer.js";
import type { Leaf } from "./footer/schema.js";
import { Codec } from "./format.js";

export interface ChunkRequest {
  readonly chunk: ColumnChunk;
  /** The offsets of the data pages to read, if not all are wanted. */
  readonly pages?: readonly number[];
  /** The rows that those pages hold. */
  readonly rows: number;
}

export interface LeafRequest {
  readonly leaf: Leaf;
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

/** A file that is open for as long as a call lasts. */
export interface PageFile {
  readonly descriptor: number;
  /** No page may reach past this byte. */
  readonly limit: number;
}

type Loading = Handle<"loading">;

const native = addonPart<{
  hasBrotli: boolean;
  /** Reads the headers of the chunks' pages, which tell their `size` in memory. It keeps a descriptor of its own. */
  find(
    descriptor: number,
    limit: number,
    chunks: Float64Array,
    definition: number,
    repetition: number,
    stop: Int32Array,
  ): { handle: Loading; size: number; longestRead: number; bytesRead: number };
  /** Has other threads read, verify and decompress the pages, and count their levels. */
  start(loading: Loading, memory: SpanHandle): void;
  /** Joins in that work until it is done, and lists the pages for the kernels. */
  finish(loading: Loading, stop: Int32Array): Totals & { data: Uint8Array; dictionaries: Uint8Array };
  close(loading: Loading): void;
}>("parquet");

export const CODECS: readonly number[] = Object.values(Codec).filter(
  (codec) => codec !== Codec.brotli || native.hasBrotli,
);

/** Kernels load whole words, which may reach this far past the last page. */
export const SPARE_BYTES = 16;
/** Views hold positions in 31 bits. */
export const MOST_BYTES: number = 2 ** 31 - 1 - SPARE_BYTES;
/** Offsets and dictionary indices have 31 bits. */
const MOST_ENTRIES = 2 ** 31 - 1;
const PAGE_BYTES = 80;

/** For each thread, so many bytes are loaded ahead of their turn. That keeps it busy for some tens of milliseconds. */
const BYTES_AHEAD = 2 ** 25;
/** Each leaf that is being loaded holds a descriptor. */
const MOST_LEAVES_AHEAD = 32;

const pageList = (bytes: Uint8Array): PageList => ({ pages: DataBuffer.of(bytes), count: bytes.length / PAGE_BYTES });

function chunkNumbers({ chunk, rows, pages }: ChunkRequest): number[] {
  return [chunk.offset, chunk.storedSize, chunk.entries, chunk.codec, rows, pages?.length ?? -1, ...(pages ?? [])];
}

/** One leaf's pages on their way into memory. */
class LeafLoad implements Disposable {
  readonly #loading: Loading;
  #memory?: HostMemory;

  constructor(
    { descriptor, limit }: PageFile,
    private readonly request: LeafRequest,
  ) {
    const { leaf, chunks } = request;
    const numbers = new Float64Array(chunks.flatMap(chunkNumbers));
    const found = native.find(descriptor, limit, numbers, leaf.definition, leaf.repetition, interruptFlag);
    const { handle, size, longestRead } = found;
    this.#loading = handle;
    try {
      if (size > MOST_BYTES) throw new BroadheadError("capacity", `a column takes more than ${MOST_BYTES} bytes`);
      if (longestRead > BYTES_BETWEEN_CHECKS) withRoom(() => checkRoom(size + longestRead));
      this.#memory = withRoom(() => HostMemory.allocate(size + SPARE_BYTES));
      this.#memory.write(size, new Uint8Array(SPARE_BYTES));
      native.start(handle, this.#memory.handle);
    } catch (error) {
      this[Symbol.dispose]();
      throw error;
    }
    counters.bytesRead += found.bytesRead;
  }

  finish(): LeafPages {
    const { data, dictionaries, ...totals } = native.finish(this.#loading, interruptFlag);
    if (Math.max(totals.entries, totals.dictionaryValues) > MOST_ENTRIES) {
      throw new BroadheadError("capacity", `a column has more than ${MOST_ENTRIES} values`);
    }
    const bytes = DataBuffer.onHost(this.#memory as HostMemory);
    this.#memory = undefined;
    return { ...totals, leaf: this.request.leaf, bytes, data: pageList(data), dictionaries: pageList(dictionaries) };
  }

  [Symbol.dispose](): void {
    native.close(this.#loading);
    this.#memory?.free();
  }
}

interface Expected {
  readonly request: LeafRequest;
  /** As the footer claims. */
  readonly size: number;
  load?: LeafLoad;
}

export class PageLoader implements Disposable {
  readonly #expected: Expected[] = [];

  /** Says which leaves will be taken, after those that are expected already. */
  expect(requests: readonly LeafRequest[]): void {
    for (const request of requests) {
      this.#expected.push({ request, size: request.chunks.reduce((bytes, { chunk }) => bytes + chunk.size, 0) });
    }
  }

  /** The pages of an expected leaf, whose buffers belong to the running scope. Those expected before it are dropped. */
  take(file: PageFile, request: LeafRequest): LeafPages {
    const passed = this.#expected.splice(0, this.#expected.findIndex((each) => each.request === request) + 1);
    const started = passed.pop()?.load;
    for (const { load } of passed) load?.[Symbol.dispose]();
    using load = started ?? new LeafLoad(file, request);
    this.startAhead(file);
    return load.finish();
  }

  /** Starts to load the next expected leaves. */
  startAhead(file: PageFile): void {
    let ahead = 0;
    for (const next of this.#expected.slice(0, MOST_LEAVES_AHEAD)) {
      if (ahead >= BYTES_AHEAD * cpuDevice().workers || ahead + next.size > HOST_CAPACITY / 16) return;
      try {
        next.load ??= new LeafLoad(file, next.request);
      } catch (error) {
        // That leaf is started again in its turn. By then there may be memory, and an error names the right column.
        if (kindOf(error)) return;
        throw error;
      }
      ahead += next.size;
    }
  }

  [Symbol.dispose](): void {
    for (const { load } of this.#expected.splice(0).reverse()) load?.[Symbol.dispose]();
  }
}
