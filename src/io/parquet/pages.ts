// Brings the pages of leaf columns into memory. The addon's threads read and decompress the next leaves, while this
// thread decodes an earlier one or works on its rows. For a GPU with a memory of its own they also upload them, and leave
// Snappy for it to decompress.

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
import { clearSpare } from "./decode/kernels.js";
import { decompressed } from "./decode/snappy.js";
import type { ColumnChunk } from "./footer/footer.js";
import type { Leaf } from "./footer/schema.js";
import { Codec, MOST_BYTES, SPARE_BYTES } from "./format.js";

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
  /**
   * Reads the headers of the chunks' pages, which tell their `size` when decompressed. It keeps a descriptor of its own.
   * With `isPacked`, they will be loaded as they are stored.
   */
  find(
    descriptor: number,
    limit: number,
    chunks: Float64Array,
    definition: number,
    repetition: number,
    isPacked: boolean,
    stop: Int32Array,
  ): { handle: Loading; size: number; loadedSize: number; longestRead: number; bytesRead: number };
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

/** For each thread, so many bytes are loaded ahead of their turn. That keeps it busy for some tens of milliseconds. */
const BYTES_AHEAD = 2 ** 25;
/** Each leaf that is being loaded holds a descriptor. */
const MOST_LEAVES_AHEAD = 32;

const pageList = (bytes: Uint8Array): PageList => ({ pages: DataBuffer.of(bytes), count: bytes.length / PAGE_BYTES });

function chunkNumbers({ chunk, rows, pages }: ChunkRequest): number[] {
  return [chunk.offset, chunk.storedSize, chunk.entries, chunk.codec, rows, pages?.length ?? -1, ...(pages ?? [])];
}

/** Whether the device is a GPU that pages must cross a bus to reach. */
export const isAcrossBus = ({ form, unified }: Device): boolean => form === "gpu" && !unified;

const isForGpuToDecompress = ({ chunk }: ChunkRequest): boolean =>
  chunk.codec === Codec.snappy || chunk.codec === Codec.none;

/** One leaf's pages on their way into memory, for the current device. */
class LeafLoad implements Disposable {
  readonly #device: Device = currentDevice();
  readonly #loading: Loading;
  readonly #size: number;
  #memory?: Memory;

  constructor(
    { descriptor, limit }: PageFile,
    private readonly request: LeafRequest,
  ) {
    const { leaf, chunks } = request;
    const device = this.#device;
    const numbers = new Float64Array(chunks.flatMap(chunkNumbers));
    const isPacked = isAcrossBus(device) && chunks.every(isForGpuToDecompress);
    const found = native.find(descriptor, limit, numbers, leaf.definition, leaf.repetition, isPacked, interruptFlag);
    const { handle, size, loadedSize, longestRead } = found;
    [this.#loading, this.#size] = [handle, size];
    try {
      if (Math.max(size, loadedSize) > MOST_BYTES)
        throw new BroadheadError("capacity", `a column takes more than ${MOST_BYTES} bytes`);
      if (longestRead > BYTES_BETWEEN_CHECKS) withRoom(() => checkRoom(size + longestRead));
      const memory = withRoom(() =>
        (device.uploadsInBackground ? device : HostMemory).allocate(loadedSize + SPARE_BYTES),
      );
      this.#memory = memory;
      if (memory instanceof HostMemory) {
        memory.write(loadedSize, new Uint8Array(SPARE_BYTES));
        native.start(handle, memory.handle);
      } else {
        native.startOnGpu(handle, (memory as GpuMemory).handle);
        counters.bytesUploaded += loadedSize;
      }
    } catch (error) {
      this[Symbol.dispose]();
      throw error;
    }
    counters.bytesRead += found.bytesRead;
  }

  /** Whether the current device can use it. Any can use pages that were decompressed on the host. */
  get isUsable(): boolean {
    return !isAcrossBus(this.#device) || this.#device === currentDevice();
  }

  finish(): LeafPages {
    const { data, dictionaries, packed, ...totals } = native.finish(this.#loading, interruptFlag);
    native.close(this.#loading);
    if (Math.max(totals.entries, totals.dictionaryValues) > MOST_ENTRIES) {
      throw new BroadheadError("capacity", `a column has more than ${MOST_ENTRIES} values`);
    }
    const memory = this.#memory as Memory;
    this.#memory = undefined;
    const loaded =
      memory instanceof HostMemory ? DataBuffer.onHost(memory) : clearSpare(DataBuffer.onDevice(this.#device, memory));
    const bytes = packed ? decompressed(loaded, packed, this.#size) : loaded;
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

  /**
   * The pages of a leaf, for the current device. Their buffers belong to the running scope. Leaves that were expected before
   * it are dropped, and one that has been taken before is loaded again.
   */
  take(file: PageFile, request: LeafRequest): LeafPages {
    const passed = this.#expected.splice(0, this.#expected.findIndex((each) => each.request === request) + 1);
    const started = passed.at(-1)?.load?.isUsable ? passed.pop()?.load : undefined;
    for (const { load } of passed) load?.[Symbol.dispose]();
    using load = started ?? new LeafLoad(file, request);
    this.startAhead(file);
    return load.finish();
  }

  /** Starts to load the next expected leaves. */
  startAhead(file: PageFile): void {
    const most = Math.min(HOST_CAPACITY, currentDevice().capacity) / 16;
    let ahead = 0;
    for (const next of this.#expected.slice(0, MOST_LEAVES_AHEAD)) {
      if (ahead >= BYTES_AHEAD * cpuDevice().workers || ahead + next.size > most) return;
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
