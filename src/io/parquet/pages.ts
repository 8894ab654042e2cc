// Brings the pages of leaf columns into memory. The addon's threads read and decompress the next leaves, while this
// thread decodes an earlier one or works on its rows. For a GPU with a memory of its own they also upload them, and leave
// large Snappy columns for it to decompress.

import { addonPart, type Handle } from "../../device/addon.js";
import { DataBuffer } from "../../device/buffer.js";
import { counters } from "../../device/counters.js";
import { cpuDevice } from "../../device/cpu.js";
import type { GpuHandle, GpuMemory } from "../../device/cuda.js";
import { currentDevice } from "../../device/current.js";
import type { Device, Memory } from "../../device/device.js";
import { BYTES_BETWEEN_CHECKS, HOST_CAPACITY } from "../../device/host-limit.js";
import { checkRoom, HostMemory, type SpanHandle } from "../../device/host-memory.js";
import { interruptFlag } from "../../device/interrupt.js";
import { withRoom } from "../../device/pressure.js";
import { BroadheadError, kindOf } from "../../errors.js";
import { bytesAhead, type Prefetched } from "../source.js";
import { clearSpare } from "./decode/kernels.js";
import { decompressed } from "./decode/snappy.js";
import type { ColumnChunk } from "./footer/footer.js";
import type { Leaf } from "./footer/schema.js";
import { Codec, MOST_BYTES, SPARE_BYTES } from "./format.js";
import type { OpenFiles } from "./stored-file.js";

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

type Loading = Handle<"loading">;
type KnownPages = Handle<"known pages">;

const native = addonPart<{
  hasBrotli: boolean;
  /** An empty record of the page headers that `find` has read. */
  knownPages(): KnownPages;
  /** Has other threads read the headers of the chunks' pages. It keeps descriptors of its own. */
  find(chunks: Float64Array, definition: number, repetition: number, known: KnownPages): Loading;
  /** Joins in that work, which tells the pages' `size` when decompressed. With `isPacked`, they will be loaded as stored. */
  measure(
    loading: Loading,
    isPacked: boolean,
    stop: Int32Array,
  ): { size: number; loadedSize: number; longestRead: number; bytesRead: number };
  /** Has other threads read, verify and decompress the pages, and count their levels. */
  start(loading: Loading, memory: SpanHandle): void;
  startOnGpu(loading: Loading, memory: GpuHandle): void;
  /** Joins in that work until it is done, and lists the pages for the kernels. */
  finish(
    loading: Loading,
    stop: Int32Array,
  ): Totals & { data: Uint8Array; dictionaries: Uint8Array; packed?: Uint8Array };
  close(loading: Loading): void;
}>("parquet");

export const CODECS: readonly number[] = Object.values(Codec).filter(
  (codec) => codec !== Codec.brotli || native.hasBrotli,
);

/** Offsets and dictionary indices have 31 bits. */
const MOST_ENTRIES = 2 ** 31 - 1;
const PAGE_BYTES = 80;

const MOST_LEAVES_AHEAD = 32;

const pageList = (bytes: Uint8Array): PageList => ({ pages: DataBuffer.of(bytes), count: bytes.length / PAGE_BYTES });

function chunkNumbers(files: OpenFiles, chunks: readonly ChunkRequest[]): Float64Array {
  const numbers: number[] = [];
  for (const { chunk, rows, pages } of chunks) {
    numbers.push(files(chunk.origin.stored).descriptor, chunk.id, chunk.origin.limit);
    numbers.push(chunk.offset, chunk.storedSize, chunk.entries, chunk.codec, rows, pages?.length ?? -1);
    if (pages) for (const page of pages) numbers.push(page);
  }
  return new Float64Array(numbers);
}

const isForGpuToDecompress = ({ chunk }: ChunkRequest): boolean =>
  chunk.codec === Codec.snappy || chunk.codec === Codec.none;

/** By the file of a request's first chunk, so that they last no longer than its footer does. */
const knownPages = new WeakMap<object, KnownPages>();

/** Pages that are being loaded for one device. */
interface Target {
  readonly device: Device;
  readonly memory: Memory;
  /** When decompressed. */
  readonly size: number;
}

/** One leaf's pages on their way into memory. They are found, then loaded, and then handed over. */
class LeafLoad implements Disposable {
  /** As the footer claims. */
  readonly size: number;
  #loading?: Loading;
  #target?: Target;

  constructor(public request: LeafRequest) {
    this.size = request.chunks.reduce((bytes, { chunk }) => bytes + chunk.size, 0);
  }

  find(files: OpenFiles): Loading {
    const { leaf, chunks } = this.request;
    const owner = chunks[0]?.chunk.origin ?? this;
    const known = knownPages.get(owner) ?? native.knownPages();
    knownPages.set(owner, known);
    this.#loading ??= native.find(chunkNumbers(files, chunks), leaf.definition, leaf.repetition, known);
    return this.#loading;
  }

  /** Loads them for the current device, unless that has begun. Any device can use those that are loaded for the CPU. */
  start(files: OpenFiles): Target {
    const loadedFor = this.#target?.device;
    if (loadedFor && loadedFor !== currentDevice() && loadedFor !== cpuDevice()) this[Symbol.dispose]();
    try {
      return this.#target ?? this.#startOn(currentDevice(), this.find(files));
    } catch (error) {
      this[Symbol.dispose]();
      throw error;
    }
  }

  #startOn(device: Device, loading: Loading): Target {
    const isPacked =
      this.size >= (device.decompressesFrom ?? Infinity) && this.request.chunks.every(isForGpuToDecompress);
    const { size, loadedSize, longestRead, bytesRead } = native.measure(loading, isPacked, interruptFlag);
    if (Math.max(size, loadedSize) > MOST_BYTES)
      throw new BroadheadError("capacity", `a column takes more than ${MOST_BYTES} bytes`);
    if (longestRead > BYTES_BETWEEN_CHECKS) withRoom(() => checkRoom(size + longestRead));
    const memory = withRoom(() =>
      (device.uploadsInBackground ? device : HostMemory).allocate(loadedSize + SPARE_BYTES),
    );
    this.#target = { device, memory, size };
    if (memory instanceof HostMemory) {
      memory.write(loadedSize, new Uint8Array(SPARE_BYTES));
      native.start(loading, memory.handle);
    } else {
      native.startOnGpu(loading, (memory as GpuMemory).handle);
      counters.bytesUploaded += loadedSize;
    }
    counters.bytesRead += bytesRead;
    return this.#target;
  }

  finish(files: OpenFiles): LeafPages {
    // The loading may have begun in an earlier step. A file is checked for changes only in a step that opens it.
    for (const { chunk } of this.request.chunks) files(chunk.origin.stored);
    const { device, memory, size } = this.start(files);
    const { data, dictionaries, packed, ...totals } = native.finish(this.find(files), interruptFlag);
    if (Math.max(totals.entries, totals.dictionaryValues) > MOST_ENTRIES) {
      throw new BroadheadError("capacity", `a column has more than ${MOST_ENTRIES} values`);
    }
    this.#target = undefined;
    this[Symbol.dispose]();
    const loaded =
      memory instanceof HostMemory ? DataBuffer.onHost(memory) : clearSpare(DataBuffer.onDevice(device, memory));
    const bytes = packed ? decompressed(loaded, packed, size) : loaded;
    return { ...totals, leaf: this.request.leaf, bytes, data: pageList(data), dictionaries: pageList(dictionaries) };
  }

  /** It can be started again afterwards. */
  [Symbol.dispose](): void {
    if (this.#loading) native.close(this.#loading);
    this.#target?.memory.free();
    this.#loading = this.#target = undefined;
  }
}

/** Whether both are of the same whole chunks. */
function isSame({ chunks }: LeafRequest, other: LeafRequest): boolean {
  const matches = ({ chunk, pages }: ChunkRequest, i: number): boolean =>
    chunk === other.chunks[i].chunk && !pages && !other.chunks[i].pages;
  return chunks.length > 0 && chunks.length === other.chunks.length && chunks.every(matches);
}

export class PageLoader implements Prefetched {
  bytes = 0;
  readonly #expected: LeafLoad[] = [];

  /** It takes over what `earlier` has begun of the leaves that it expects before its first `take`, and drops the rest. */
  constructor(private readonly earlier?: PageLoader) {}

  /** Says which leaves will be taken, after those that are expected already. */
  expect(requests: readonly LeafRequest[]): void {
    const begun = this.earlier ? this.earlier.#expected : [];
    for (const request of requests) {
      const place = begun.findIndex((load) => isSame(load.request, request));
      this.#expected.push(place < 0 ? new LeafLoad(request) : Object.assign(begun.splice(place, 1)[0], { request }));
    }
  }

  /** Starts to load the expected leaves for the current device, until they have `enough` bytes. */
  prefetch(files: OpenFiles, enough: number): void {
    this.#ahead(enough, (next) => next.find(files));
    this.#ahead(enough, (next) => {
      next.start(files);
      this.bytes += next.size;
    });
  }

  /**
   * The pages of a leaf, for the current device. Their buffers belong to the running scope. Leaves that were expected before
   * it are dropped, and one that has been taken before is loaded again.
   */
  take(files: OpenFiles, request: LeafRequest): LeafPages {
    this.earlier?.[Symbol.dispose]();
    const passed = this.#expected.splice(0, this.#expected.findIndex((each) => each.request === request) + 1);
    using load = passed.pop() ?? new LeafLoad(request);
    for (const each of passed) each[Symbol.dispose]();
    load.find(files);
    // Finding takes little work, and would otherwise wait for the loading that is queued before it.
    this.#ahead(HOST_CAPACITY, (next) => next.find(files));
    load.start(files);
    this.#ahead(bytesAhead(), (next) => next.start(files));
    return load.finish(files);
  }

  /** Calls `begin` on the next expected leaves, until they have `enough` bytes. */
  #ahead(enough: number, begin: (load: LeafLoad) => void): void {
    const most = Math.min(HOST_CAPACITY, currentDevice().capacity) / 16;
    let bytes = 0;
    for (const next of this.#expected.slice(0, MOST_LEAVES_AHEAD)) {
      if (bytes >= enough || bytes + next.size > most) return;
      try {
        begin(next);
      } catch (error) {
        // That leaf is started again in its turn. By then there may be memory, and an error names the right column.
        if (kindOf(error)) return;
        throw error;
      }
      bytes += next.size;
    }
  }

  [Symbol.dispose](): void {
    for (const load of this.#expected.splice(0).reverse()) load[Symbol.dispose]();
  }
}
