import { markAsUntransferable } from "node:worker_threads";
import { BroadheadError } from "../errors.js";
import { addonPart, type Handle } from "./addon.js";
import type { Memory } from "./device.js";
import { BYTES_BETWEEN_CHECKS, HOST_CAPACITY, hostRoom } from "./host-limit.js";
import { roomFor, SpareHandles } from "./small.js";

export type SpanHandle = Handle<"span">;

const native = addonPart<{
  empty(): SpanHandle;
  allocate(into: SpanHandle, size: number): number;
  mapFile(descriptor: number, size: number): SpanHandle;
  wrap(bytes: Uint8Array): SpanHandle;
  slice(span: SpanHandle, offset: number, length: number): SpanHandle;
  lend(span: SpanHandle): number;
  takeLoan(loan: number): SpanHandle;
  borrow(span: SpanHandle, offset: number, length: number): ArrayBuffer;
  share(span: SpanHandle, offset: number, length: number): ArrayBuffer;
  read(span: SpanHandle, offset: number, into: Uint8Array): void;
  write(span: SpanHandle, offset: number, from: Uint8Array): void;
  copy(to: SpanHandle, toOffset: number, from: SpanHandle, fromOffset: number, length: number): void;
  fill(span: SpanHandle, byte: number): void;
  address(span: SpanHandle): number;
  free(span: SpanHandle): void;
  detach(view: ArrayBuffer): void;
  liveBytes(): number;
  sweep(): void;
  trim(): void;
  limitPool(bytes: number): void;
}>("memory");

native.limitPool(HOST_CAPACITY / 16);

/** Below this, copying bytes out costs less than a view does. */
const SMALLEST_VIEW = 4096;
/** An ArrayBuffer stops at 4 GiB, so larger memory is seen through one view per request. */
const LARGEST_VIEW = 2 ** 32 - 1;

const spareHandles = new SpareHandles(native.empty);
const FREED = native.empty();
/** Bytes taken since `checkRoom` last passed. */
let unchecked = 0;

/** Throws unless `size` more bytes can be had, beside the engine's own and `others` that it did not allocate. */
export function checkRoom(size: number, others = 0): void {
  const live = native.liveBytes() + others;
  if (size <= hostRoom(live)) return;
  native.trim();
  const room = hostRoom(live);
  if (size <= room) return;
  const shown = (bytes: number): string => `${Math.ceil(bytes / 1e6)} MB`;
  throw new BroadheadError(
    "memory",
    `Out of host memory: ${shown(size)} more are needed, with ${shown(live)} in use and ${shown(room)} left. ` +
      "Dispose of some columns, or work in batches with scan. BROADHEAD_HOST_MEMORY sets the limit, in bytes.",
  );
}

/** A share in a range of host memory, whoever allocated it. The share ends at `free()` or on collection. */
export class HostMemory implements Memory {
  #handle: SpanHandle;
  #view?: ArrayBuffer;

  /** Takes over the handle, which nothing else may use afterwards. */
  constructor(
    handle: SpanHandle,
    readonly size: number,
    readonly address: number = native.address(handle),
  ) {
    this.#handle = handle;
  }

  get handle(): SpanHandle {
    return this.#handle;
  }

  /** Uninitialised. */
  static allocate(size: number): HostMemory {
    if (unchecked + size < BYTES_BETWEEN_CHECKS) unchecked += size;
    else {
      checkRoom(size);
      unchecked = 0;
    }
    const handle = spareHandles.take();
    return new HostMemory(handle, size, native.allocate(handle, size));
  }

  /** The first `size` bytes of an open file, which may then be closed. */
  static mapFile(descriptor: number, size: number): HostMemory {
    return new HostMemory(native.mapFile(descriptor, size), size);
  }

  /** JavaScript's own memory, where it lies. It can no longer be transferred, which would move it from under us. */
  static wrap(view: ArrayBufferView): HostMemory {
    markAsUntransferable(view.buffer);
    return new HostMemory(native.wrap(new Uint8Array(view.buffer, view.byteOffset, view.byteLength)), view.byteLength);
  }

  /** Takes over the share that `lend` made. */
  static borrowed(loan: number, size: number): HostMemory {
    return new HostMemory(native.takeLoan(loan), size);
  }

  /** Bytes from `allocate` that someone still has a share in. */
  static liveBytes(): number {
    return native.liveBytes();
  }

  /** Lets go of wrapped JavaScript memory that has no shares left. */
  static sweep(): void {
    native.sweep();
  }

  /** Gives pooled memory back to the system. */
  static trim(): void {
    native.trim();
  }

  /** A new share in part of the same memory. */
  slice(offset: number, length: number): HostMemory {
    return new HostMemory(native.slice(this.handle, offset, length), length);
  }

  /** A new share, as a number that any thread of the process can give to `borrowed`, once. */
  lend(): number {
    return native.lend(this.handle);
  }

  /** Bytes to read now. They may be a view that empties when this share is freed. */
  bytes(offset: number, length: number): Uint8Array {
    if (length < SMALLEST_VIEW) {
      const bytes = roomFor(length);
      this.read(offset, bytes);
      return bytes;
    }
    if (this.size > LARGEST_VIEW) return this.share(offset, length);
    // The view owns nothing, so it keeps the handle from collection.
    this.#view ??= Object.assign(native.borrow(this.handle, 0, this.size), { handle: this.handle });
    return new Uint8Array(this.#view, offset, length);
  }

  /** A view with a share of its own, to hand to other libraries. */
  share(offset: number, length: number): Uint8Array {
    return length === 0 ? new Uint8Array() : new Uint8Array(native.share(this.handle, offset, length));
  }

  read(offset: number, into: Uint8Array): void {
    native.read(this.handle, offset, into);
  }

  write(offset: number, from: Uint8Array): void {
    native.write(this.handle, offset, from);
  }

  /** Lets `work` write a range, through a view that is valid only during the call. */
  fillWith<T>(offset: number, length: number, work: (bytes: Uint8Array) => T): T {
    const view = native.borrow(this.handle, offset, length);
    try {
      return work(new Uint8Array(view));
    } finally {
      native.detach(view);
    }
  }

  fill(byte: number): void {
    native.fill(this.handle, byte);
  }

  /** On all cores when large. */
  copyFrom(offset: number, from: HostMemory, fromOffset: number, length: number): void {
    native.copy(this.handle, offset, from.handle, fromOffset, length);
  }

  free(): void {
    if (this.#view) native.detach(this.#view);
    this.#view = undefined;
    if (this.#handle === FREED) return;
    native.free(this.#handle);
    spareHandles.give(this.#handle);
    this.#handle = FREED;
  }
}
