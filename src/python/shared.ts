// Places in the arena. A Python process can name only memory that is being kept for it: a block that it has reserved
// for a copy, as [reference, index], or any part of a result that it has on lease, as an offset. A place in a file
// that both sides have mapped is [reference, offset].

import { closeSync, fstatSync, openSync } from "node:fs";
import { DataBuffer } from "../device/buffer.js";
import { counters } from "../device/counters.js";
import type { GpuMemory } from "../device/cuda.js";
import { HostMemory } from "../device/host-memory.js";
import { withRoom } from "../device/pressure.js";
import { BroadheadError } from "../errors.js";
import { type Arena, sharedArena } from "./arena.js";
import { card, placeOnCard, shareOf } from "./card.js";
import { asCount, asList, asText, type Message, malformed } from "./channel.js";
import type { Peer } from "./peer.js";

/** The place of a buffer that has no bytes. */
const EMPTY = -1;

const copies = new WeakSet<DataBuffer>();
/** The shares that each peer has on lease, by their address. */
const leased = new WeakMap<Peer, Map<number, Set<HostMemory>>>();

export const wasCopied = (buffer: DataBuffer): boolean => copies.has(buffer);

class Blocks extends Array<HostMemory | GpuMemory> {}

/** Makes room for buffers that Python is about to copy out of its private memory. */
export function reserve({ sizes, onCard, copied }: Message, peer: Peer): Message {
  if (peer.link === "embedded") throw malformed("an embedded interpreter has nothing to copy");
  const blocks = new Blocks();
  const ref = peer.hold(blocks, () => {
    for (const block of blocks) block.free();
  });
  const places = asList(sizes, "sizes").map((given, i) => {
    const size = asCount(given, "a size");
    if (Array.isArray(onCard) && onCard[i] === true) {
      const memory = withRoom(() => card().allocate(size)) as GpuMemory;
      blocks.push(memory);
      // Pooled memory may still be read by queued kernels, which Python's copy does not follow.
      card().wait();
      return placeOnCard(memory);
    }
    const block = withRoom(() => HostMemory.allocate(size));
    blocks.push(block);
    return block.address - sharedArena().base;
  });
  counters.bytesCopied += asCount(copied, "the bytes copied");
  return { ref, places };
}

/** Maps the file that Python has mapped, so that what it reads there need not be copied. Null if it is another by now. */
export function mapFile({ path, inode, size }: Message, peer: Peer): number | null {
  const descriptor = openSync(asText(path, "a path"), "r");
  try {
    const status = fstatSync(descriptor, { bigint: true });
    if (String(status.ino) !== inode || Number(status.size) !== size) return null;
    const file = HostMemory.mapFile(descriptor, size);
    return peer.hold(file, () => file.free());
  } finally {
    closeSync(descriptor);
  }
}

function leasedAt(address: number, size: number, peer: Peer): HostMemory | undefined {
  const shares = leased.get(peer);
  const covers = (share: HostMemory): boolean =>
    share.address <= address && address + size <= share.address + share.size;
  // Python mostly hands back whole buffers. Polars moves the start of a slice's.
  const whole = [...(shares?.get(address) ?? [])].find(covers);
  return whole ?? [...(shares?.values() ?? [])].flatMap((same) => [...same]).find(covers);
}

export function openPlace(place: unknown, size: number, peer: Peer): DataBuffer {
  const beyond = (): BroadheadError =>
    new BroadheadError("invalid", `Malformed Arrow data: it calls for ${size} bytes, which run out of its buffer.`);
  if (Array.isArray(place)) {
    const blocks = peer.held(place[0]);
    if (blocks instanceof HostMemory) return DataBuffer.onHost(blocks.slice(asCount(place[1], "an offset"), size));
    const block = blocks instanceof Blocks ? blocks[asCount(place[1], "a block")] : undefined;
    if (!block) throw malformed("it names a block that was not reserved");
    if (size > block.size) throw beyond();
    const buffer =
      block instanceof HostMemory
        ? DataBuffer.onHost(block.slice(0, size))
        : DataBuffer.onDevice(card(), shareOf(block, size));
    copies.add(buffer);
    return buffer;
  }
  const address = sharedArena().base + asCount(place, "a buffer's place");
  const share = leasedAt(address, size, peer);
  if (!share) throw beyond();
  return DataBuffer.onHost(share.slice(address - share.address, size));
}

/** Keeps the buffers of one result until Python's consumers have released it. Embedded, a place is an address. */
export class Lease {
  readonly reference: number;
  readonly #shares = new Map<DataBuffer, HostMemory>();
  readonly #onCard: GpuMemory[] = [];
  readonly #byAddress: Map<number, Set<HostMemory>>;
  readonly #arena?: Arena;

  constructor(peer: Peer) {
    this.#arena = peer.link === "embedded" ? undefined : sharedArena();
    this.#byAddress = leased.get(peer) ?? new Map();
    leased.set(peer, this.#byAddress);
    this.reference = peer.hold(this, () => this.#end());
  }

  place(buffer: DataBuffer): number {
    return buffer.size === 0
      ? EMPTY
      : (this.#shares.get(buffer) ?? this.#take(buffer)).address - (this.#arena?.base ?? 0);
  }

  placeOnCard(buffer: DataBuffer): unknown {
    if (buffer.size === 0) return EMPTY;
    const share = shareOf(buffer.forReading(card()) as GpuMemory);
    this.#onCard.push(share);
    return this.#arena ? placeOnCard(share) : share.address;
  }

  #take(buffer: DataBuffer): HostMemory {
    const { base = 0, size = Number.POSITIVE_INFINITY } = this.#arena ?? {};
    let host = buffer.host();
    // JavaScript's own memory, an embedded Python's, or what was allocated before there was an arena.
    if (host.address < base || host.address >= base + size) host = buffer.relocate();
    const share = host.slice(0, host.size);
    this.#shares.set(buffer, share);
    this.#byAddress.set(share.address, (this.#byAddress.get(share.address) ?? new Set<HostMemory>()).add(share));
    return share;
  }

  #end(): void {
    for (const share of this.#onCard) share.free();
    for (const share of this.#shares.values()) {
      const same = this.#byAddress.get(share.address);
      if (same?.delete(share) && same.size === 0) this.#byAddress.delete(share.address);
      share.free();
    }
  }
}
