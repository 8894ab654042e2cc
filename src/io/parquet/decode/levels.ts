// Turns a leaf's definition and repetition levels into the validity bitmaps and offsets of the arrays above it.

import { type ArrayData, arrayData } from "../../../arrow/data.js";
import { bitmapBytes } from "../../../arrow/layout.js";
import { type DataType, types } from "../../../arrow/type.js";
import { DataBuffer } from "../../../device/buffer.js";
import { type Scanned, scan } from "../../../primitives/scan.js";
import type { SchemaNode } from "../footer/schema.js";
import type { LeafPages } from "../pages.js";
import { PageKernels, tileEntries } from "./kernels.js";

export interface Validity {
  readonly bitmap: DataBuffer;
  /** By word of the bitmap, the bits that are set before it. */
  readonly starts: DataBuffer;
  readonly nullCount: number;
}

/** The rows of one array. */
export interface Slots {
  readonly length: number;
  /** Absent when none is null. Slots under a null struct are null too. */
  readonly validity?: Validity;
  /** A list's, as int32. */
  readonly offsets?: DataBuffer;
  /** Set if the slots take only some of the pages' values: their numbers, ascending, as uint32. No slot is then null. */
  readonly chosen?: ArrayData;
}

export function inSlots(type: DataType, slots: Slots, buffers: DataBuffer[], children?: ArrayData[]): ArrayData {
  const { length, validity } = slots;
  return { ...arrayData(type, length, buffers, validity?.bitmap, children), nullCount: validity?.nullCount ?? 0 };
}

export const scanCounts = (counts: DataBuffer, length: number): Scanned =>
  scan(arrayData(types.uint32, length, [counts]), types.uint32);

/** A bitmap of the bytes that are at least `least`. If `counts` is given, it gets the set bits of each word. */
export function packedBits(bytes: DataBuffer, length: number, least: number, counts?: DataBuffer): DataBuffer {
  const bitmap = DataBuffer.allocate(bitmapBytes(length));
  const args = { definitions: bytes, entries: length, least, bitmap, counts };
  new PageKernels("levels").run("pack_levels", bitmap.size / 4, args, 8);
  return bitmap;
}

/** Knowing `valid`, the number of slots that are not null, saves a wait. */
function validityOf(definitions: DataBuffer, length: number, least: number, valid?: number): Validity | undefined {
  const counts = DataBuffer.allocate(bitmapBytes(length));
  const bitmap = packedBits(definitions, length, least, counts);
  const { offsets, total } = scanCounts(counts, counts.size / 4);
  const nullCount = length - (valid ?? total());
  return nullCount > 0 ? { bitmap, starts: offsets.buffers[0], nullCount } : undefined;
}

/** Levels are unpacked only if some array needs them. */
export class LeafLevels {
  #definitions?: DataBuffer;
  #repetitions?: DataBuffer;
  /** By repetition level, the slots before each tile of entries. */
  readonly #starts = new Map<number, Scanned>();

  constructor(private readonly pages: LeafPages) {}

  /** The node is the leaf's own, or one above it. */
  slotsOf(node: SchemaNode): Slots {
    const { leaf, entries, values } = this.pages;
    const mayBeNull = node.definition > node.slotDefinition && values < entries;
    if (leaf.repetition === 0) {
      if (!mayBeNull) return { length: entries };
      return { length: entries, validity: validityOf(this.#unpack(), entries, node.definition, node.leaf && values) };
    }
    const item = node.children.find((child) => child.repetition > node.repetition);
    const starts = this.#slotStarts(node);
    const length = starts.total();
    if (!item && !mayBeNull) return { length };
    const definitions = DataBuffer.allocate(length);
    const offsets = item && (entries > 0 ? DataBuffer.allocate((length + 1) * 4) : DataBuffer.filled(4, 0));
    this.#runOnTiles("place_slots", node, {
      starts: starts.offsets.buffers[0],
      item_starts: item && this.#slotStarts(item).offsets.buffers[0],
      item_definition: item?.slotDefinition,
      unpacked: definitions,
      offsets,
    });
    return { length, offsets, validity: mayBeNull ? validityOf(definitions, length, node.definition) : undefined };
  }

  #unpacked(entry: string, greatest: number): DataBuffer {
    const { bytes, data, entries } = this.pages;
    const unpacked = DataBuffer.allocate(entries);
    new PageKernels("levels").runOnPages(entry, data, { bytes, unpacked, width: 32 - Math.clz32(greatest) });
    return unpacked;
  }

  #unpack(): DataBuffer {
    this.#definitions ??= this.#unpacked("unpack_definitions", this.pages.leaf.definition);
    return this.#definitions;
  }

  get #tiles(): number {
    return Math.ceil(this.pages.entries / tileEntries());
  }

  #runOnTiles(entry: string, node: SchemaNode, args: Record<string, DataBuffer | number | undefined>): void {
    this.#repetitions ??= this.#unpacked("unpack_repetitions", this.pages.leaf.repetition);
    const levels = { definitions: this.#unpack(), repetitions: this.#repetitions, entries: this.pages.entries };
    const slots = { repetition: node.repetition, definition: node.slotDefinition };
    new PageKernels("levels").run(entry, this.#tiles, { ...levels, ...slots, ...args }, tileEntries());
  }

  #slotStarts(node: SchemaNode): Scanned {
    let starts = this.#starts.get(node.repetition);
    if (!starts) {
      const counts = DataBuffer.allocate(this.#tiles * 4);
      this.#runOnTiles("count_slots", node, { counts });
      starts = scanCounts(counts, this.#tiles);
      this.#starts.set(node.repetition, starts);
    }
    return starts;
  }
}
