import { BroadheadError } from "../errors.js";
import { counters } from "./counters.js";
import { currentDevice } from "./current.js";
import type { Device, Memory } from "./device.js";
import { HOST_CAPACITY } from "./host-limit.js";
import { HostMemory } from "./host-memory.js";
import { collectIfDue, noteLoad, withRoom } from "./pressure.js";
import { SMALLEST_TRACKED, track, untrack } from "./residents.js";
import { roomFor } from "./small.js";

/** The buffers made by the innermost running `scoped` call. */
let scope: DataBuffer[] | undefined;
let uses = 0;

function noteTaken(size: number, capacity: number): void {
  if (!scope) collectIfDue();
  noteLoad(size, capacity);
}

/** `%` on a number past 32 bits is a call into the C library. */
const isAligned = ({ address }: Memory, alignment: number): boolean => (address & (alignment - 1)) === 0;

/**
 * Bytes that live on the host, on a device or on both, and move when they are first needed on the other side.
 * Only the primitive that allocates a buffer writes it; after that it never changes.
 *
 * A buffer is freed when its last `retain` is released, when the scope that made it ends and nothing has retained it,
 * or else when it is collected.
 */
export class DataBuffer {
  /** Small constants stay in JavaScript until something needs their address. */
  #constant?: Uint8Array;
  #host?: HostMemory;
  #device?: Device;
  #resident?: Memory;
  /** Whether a unified device may still be writing `#host`. */
  #unsettled = false;
  #retained = 0;
  /** Its place among the residents that can be evicted. */
  #ticket?: number;
  #lastUse = ++uses;
  #companions?: Set<DataBuffer>;

  private constructor(readonly size: number) {
    scope?.push(this);
  }

  /** Uninitialised memory on the current device. */
  static allocate(size: number): DataBuffer {
    const device = currentDevice();
    noteTaken(size, device.capacity);
    const memory = withRoom(() => device.allocate(size));
    return DataBuffer.onDevice(device, memory);
  }

  /** Memory on the current device with every byte set. */
  static filled(size: number, byte: number): DataBuffer {
    const buffer = DataBuffer.allocate(size);
    const device = currentDevice();
    device.fill(buffer.forWriting(device), byte);
    return buffer;
  }

  /** Takes over the share. */
  static onHost(memory: HostMemory): DataBuffer {
    noteTaken(memory.size, HOST_CAPACITY);
    const buffer = new DataBuffer(memory.size);
    buffer.#host = memory;
    return buffer;
  }

  /** Takes over the share. */
  static onDevice(device: Device, memory: Memory): DataBuffer {
    const buffer = new DataBuffer(memory.size);
    buffer.#settle(device, memory);
    return buffer;
  }

  /** JavaScript's own memory, without a copy. The caller must not change it afterwards. */
  static of(view: ArrayBufferView): DataBuffer {
    const buffer = new DataBuffer(view.byteLength);
    buffer.#constant = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
    return buffer;
  }

  /** A copy in the pool, whose huge pages kernels read faster than JavaScript's small ones. */
  static copyOf(view: ArrayBufferView): DataBuffer {
    const memory = withRoom(() => HostMemory.allocate(view.byteLength));
    memory.write(0, new Uint8Array(view.buffer, view.byteOffset, view.byteLength));
    counters.bytesCopied += view.byteLength;
    return DataBuffer.onHost(memory);
  }

  /** Whether the host can read it without a download. */
  get isOnHost(): boolean {
    return this.#host !== undefined || this.#constant !== undefined || this.#device?.unified === true;
  }

  /** Whether its bytes belong to this thread's JavaScript heap. */
  get isInJavaScript(): boolean {
    return this.#constant !== undefined;
  }

  /** Greater for a buffer that a kernel was given later. */
  get lastUse(): number {
    return this.#lastUse;
  }

  /** The GPU that holds it, if any. */
  get residence(): Device | undefined {
    return this.#device;
  }

  /** The whole buffer on the host, once queued work has written it. The buffer keeps the share. */
  host(): HostMemory {
    if (this.#unsettled && this.#host) this.#device?.wait();
    this.#unsettled = false;
    if (this.#host) return this.#host;
    if (this.#constant) this.#host = HostMemory.wrap(this.#constant);
    else {
      const [device, resident] = this.#held();
      if (!device.unified) noteTaken(this.size, HOST_CAPACITY);
      this.#host = withRoom(() => device.detach(resident));
    }
    return this.#host;
  }

  /** Bytes to read now, not to keep or change. A small part of a resident buffer is fetched on its own. */
  bytes(offset = 0, length: number = this.size - offset): Uint8Array {
    if (offset < 0 || length < 0 || offset + length > this.size) {
      throw new BroadheadError(
        "invalid",
        `Bytes ${offset} to ${offset + length} lie outside a buffer of ${this.size}.`,
      );
    }
    if (this.#constant && !this.#unsettled) return this.#constant.subarray(offset, offset + length);
    if (this.isOnHost || (length > 4096 && length > this.size / 2)) return this.host().bytes(offset, length);
    const [device, resident] = this.#held();
    const bytes = roomFor(length);
    if (length > 0) device.read(resident, offset, bytes);
    return bytes;
  }

  /** `bytes` as a DataView. */
  view(offset = 0, length: number = this.size - offset): DataView {
    const bytes = this.bytes(offset, length);
    return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }

  /** The buffer as `device` can read it, starting at a multiple of `alignment`. */
  forReading(device: Device, alignment = 1): Memory {
    this.#lastUse = ++uses;
    if (this.#device === device && this.#resident && isAligned(this.#resident, alignment)) return this.#resident;
    let host = this.host();
    // Arrow allows any address, but kernels load whole values.
    if (device.unified && !isAligned(host, alignment)) host = this.relocate();
    if (!device.unified) noteTaken(this.size, device.capacity);
    const memory = withRoom(() => device.attach(host));
    // A misaligned wrapping is left to the collector too, since the launch being prepared may already use it.
    if (this.#device === device) this.#resident = undefined;
    if (memory !== host) this.#settle(device, memory);
    return memory;
  }

  /** The buffer for `device` to write. Any other copy is dropped. */
  forWriting(device: Device): Memory {
    const memory = this.forReading(device);
    if (memory === this.#host) this.#dropResident();
    else if (device.unified && !memory.isCopy) this.#unsettled = true;
    else this.#dropHost();
    return memory;
  }

  /** Queues a copy into this buffer. Bytes that are only on the host go straight to their place on the device. */
  copyFrom(offset: number, from: DataBuffer, fromOffset: number, length: number): void {
    if (length === 0) return;
    const device = currentDevice();
    const source = from.#device === device ? from.forReading(device) : from.host();
    device.copy(this.forWriting(device), offset, source, fromOffset, length);
  }

  /** Leaves the GPU, for the host. */
  evict(): void {
    this.host();
    this.#dropResident();
  }

  retain(): this {
    this.#retained++;
    return this;
  }

  release(): void {
    if (--this.#retained === 0) this.#free();
  }

  /** Retains the buffers that `value` reaches until this one is freed. It must not be among them. */
  keepAlive(value: unknown): void {
    this.#companions = buffersIn(value);
    for (const buffer of this.#companions) buffer.retain();
  }

  /** Frees it unless something has retained it. */
  discard(): void {
    if (this.#retained === 0) this.#free();
  }

  #held(): [Device, Memory] {
    if (!this.#device || !this.#resident) throw new BroadheadError("invalid", "This data has been disposed.");
    return [this.#device, this.#resident];
  }

  #settle(device: Device, memory: Memory): void {
    this.#dropResident();
    if (memory instanceof HostMemory) this.#host = memory;
    else [this.#device, this.#resident] = [device, memory];
    if (!device.unified && this.size >= SMALLEST_TRACKED) this.#ticket = track(this);
  }

  /** Moves the host's copy to memory of the engine's own, which is aligned, and shared if Python needs that. */
  relocate(): HostMemory {
    const host = this.host();
    const aligned = withRoom(() => HostMemory.allocate(host.size));
    aligned.copyFrom(0, host, 0, host.size);
    counters.bytesCopied += host.size;
    // The old share is left to the collector: a launch being prepared may already hold its address.
    this.#host = aligned;
    return aligned;
  }

  #dropHost(): void {
    if (this.#host) noteLoad(-this.size, HOST_CAPACITY);
    this.#host?.free();
    this.#host = this.#constant = undefined;
  }

  #dropResident(): void {
    if (this.#device && !(this.#device.unified && this.#host)) noteLoad(-this.size, this.#device.capacity);
    if (this.#ticket) untrack(this.#ticket);
    this.#resident?.free();
    this.#device = this.#resident = this.#ticket = undefined;
    this.#unsettled = false;
  }

  #free(): void {
    this.#dropResident();
    this.#dropHost();
    for (const buffer of this.#companions ?? []) buffer.release();
    this.#companions = undefined;
  }
}

interface Holder {
  readonly buffers: readonly DataBuffer[];
  readonly children: readonly Holder[];
  readonly validity?: DataBuffer;
  readonly dictionary?: Holder;
}

function collect(item: unknown, found: Set<DataBuffer>, seen?: Set<object>): void {
  if (typeof item !== "object" || item === null) return;
  if (item instanceof DataBuffer) found.add(item);
  // Column data is walked on every call, so its shape is known here. It has no cycles.
  else if ("buffers" in item && "children" in item) {
    const { buffers, children, validity, dictionary } = item as Holder;
    for (const buffer of buffers) found.add(buffer);
    if (validity) found.add(validity);
    for (const child of children) collect(child, found);
    collect(dictionary, found);
  } else if ("chunks" in item) for (const chunk of item.chunks as Holder[]) collect(chunk, found);
  else if ("scalar" in item) collect(item.scalar, found);
  else if (!ArrayBuffer.isView(item) && !seen?.has(item)) {
    const visited = (seen ?? new Set()).add(item);
    for (const name in item) if (name !== "type") collect((item as Record<string, unknown>)[name], found, visited);
  }
}

/** Every buffer that can be reached from `value` through arrays and own properties. */
export function buffersIn(value: unknown): Set<DataBuffer> {
  const found = new Set<DataBuffer>();
  collect(value, found);
  return found;
}

/** Runs `work`, then frees the buffers it made, except those that are retained or that its result reaches. */
export function scoped<T>(work: () => T): T {
  const outer = scope;
  if (!outer) collectIfDue();
  const made: DataBuffer[] = [];
  let result: T | undefined;
  scope = made;
  try {
    result = work();
    return result;
  } finally {
    scope = outer;
    const kept = made.length > 0 ? buffersIn(result) : undefined;
    for (const buffer of made) {
      if (kept?.has(buffer)) outer?.push(buffer);
      else buffer.discard();
    }
  }
}

/** Makes data for a cache that outlives the running scope, such as a time zone's table. Only collection frees it. */
export function lasting<T>(make: () => T): T {
  const result = scoped(make);
  for (const buffer of buffersIn(result)) buffer.retain();
  return result;
}
