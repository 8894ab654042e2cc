// Decodes the values of a leaf's pages. Kernels are compiled for each width of the result, and for nothing else.

import { type ArrayData, arrayData } from "../../../arrow/data.js";
import { layoutOf, widthOf } from "../../../arrow/layout.js";
import { type DataType, storageOf, types } from "../../../arrow/type.js";
import { at } from "../../../device/arguments.js";
import { DataBuffer } from "../../../device/buffer.js";
import { type Arguments, Shader } from "../../../device/shader.js";
import { BroadheadError } from "../../../errors.js";
import { LANES } from "../../../primitives/grid.js";
import { scan } from "../../../primitives/scan.js";
import { streamsInto } from "../../../primitives/tiers/map-kernel.js";
import type { Leaf } from "../footer/schema.js";
import { Encoding, MOST_BYTES, Physical, SPARE_BYTES } from "../format.js";
import type { LeafPages, PageList } from "../pages.js";
import { checked, clearSpare, PageKernels } from "./kernels.js";
import { inSlots, packedBits, type Slots } from "./levels.js";

/** How a plain value is stored, as in shaders/parquet/values.metal. */
const Form = { littleEndian: 0, bigEndian: 1, int96Nanoseconds: 2, int96Microseconds: 3 } as const;

const bitsOf = (...encodings: number[]): number => encodings.reduce((bits, encoding) => bits | (1 << encoding), 0);

const DICTIONARY = bitsOf(Encoding.dictionary);
const DIRECT = bitsOf(Encoding.plain, Encoding.dictionary);
const INTEGERS = DIRECT | bitsOf(Encoding.delta, Encoding.split);
const FLOATS = DIRECT | bitsOf(Encoding.split);

/** By physical type: the bytes in a plain value, where that is fixed, and the encodings that the kernels decode. */
const PHYSICAL: Readonly<Record<number, { readonly width?: number; readonly encodings: number }>> = {
  [Physical.boolean]: { encodings: bitsOf(Encoding.plain, Encoding.rle) },
  [Physical.int32]: { width: 4, encodings: INTEGERS },
  [Physical.int64]: { width: 8, encodings: INTEGERS },
  [Physical.int96]: { width: 12, encodings: DIRECT },
  [Physical.float]: { width: 4, encodings: FLOATS },
  [Physical.double]: { width: 8, encodings: FLOATS },
  [Physical.byteArray]: { width: 0, encodings: DIRECT | bitsOf(Encoding.deltaLengths, Encoding.deltaStrings) },
  [Physical.fixedBytes]: { encodings: DIRECT | bitsOf(Encoding.deltaStrings, Encoding.split) },
};

/** Whether the kernels decode all that a chunk's footer lists, which includes the encodings of its levels. */
export function knowsEncodings(leaf: Leaf, listed: readonly unknown[]): boolean {
  const levels = bitsOf(Encoding.rle, Encoding.bitPacked);
  const known = PHYSICAL[leaf.physical].encodings | levels | bitsOf(Encoding.plainDictionary);
  // Some writers list the old bit-packed encoding for levels that the column does not have.
  if (leaf.definition > 0 && listed.includes(Encoding.bitPacked) && !listed.includes(Encoding.rle)) return false;
  return listed.every((encoding) => typeof encoding === "number" && encoding < 31 && known & (1 << encoding));
}

export const isAllDictionary = ({ encodings }: LeafPages): boolean => (encodings & ~DICTIONARY) === 0;

/** Whether the kernels read the pages as they are, without rewriting them first. */
export const isDirect = ({ encodings }: LeafPages): boolean => (encodings & ~DIRECT) === 0;

const storedWidth = ({ physical, element }: Leaf): number => PHYSICAL[physical].width ?? element.length ?? 0;

function checkEncodings({ leaf, encodings }: LeafPages): void {
  const others = encodings & ~PHYSICAL[leaf.physical].encodings;
  if (others === 0) return;
  throw new BroadheadError(
    "unsupported",
    `a page has encoding ${31 - Math.clz32(others)}, which its footer does not list`,
  );
}

/** A GPU's form of decoding plain strings. */
export const stringKernels = (): Shader => new Shader("parquet/strings");

type PlainArguments = Readonly<Record<"bytes" | "values" | "fault", DataBuffer> & { rewritten?: DataBuffer }>;

/** The kernels that write values of one width. */
export class ValueKernels extends PageKernels {
  /** Byte strings of a fixed size are moved a byte at a time, so that one compilation serves every size. */
  constructor(
    readonly width: number,
    readonly kind: "numbers" | "views" | "bytes" = "numbers",
  ) {
    const word = kind === "bytes" ? 1 : Math.min(width, 8);
    const Word = { 1: "uchar", 2: "ushort", 4: "uint", 8: "ulong" }[word] as string;
    const constants = { WORDS: kind === "bytes" ? 0 : width / word, VIEWS: kind === "views" };
    super("values", { types: { Word }, constants });
  }

  /** `encodings` has a bit for each that the pages had in the file. */
  decode(pages: PageList, encodings: number, args: Arguments & PlainArguments): void {
    const splits = this.kind === "views" && this.team > 1;
    if (!splits || encodings & DICTIONARY) this.runOnPages("decode_values", pages, args);
    if (!splits || encodings === DICTIONARY) return;
    const { bytes, rewritten, values, fault } = args;
    stringKernels().run("view_strings", pages.count, { bytes, rewritten, values, fault, pages: pages.pages });
  }

  /** On the CPU, decodes the values whose numbers are given. */
  choose(pages: PageList, { buffers, offset, length }: ArrayData, args: Arguments & PlainArguments): void {
    const chosen = { chosen: at(buffers[0], offset * 4), chosen_count: length };
    if (length > 0) this.runOnPages("decode_chosen", pages, { ...args, ...chosen });
  }

  /** With the spare value that `spread` reads. */
  allocate(count: number): DataBuffer {
    return DataBuffer.allocate((count + 1) * this.width);
  }

  /** 0, 1, 2 and so on. */
  numbers(count: number): DataBuffer {
    const values = this.allocate(count);
    this.run("number_values", count, { values });
    return values;
  }

  /** Moves values that lie end to end into their slots. */
  spread(dense: DataBuffer, { length, validity }: Slots): DataBuffer {
    if (!validity) return dense;
    const values = DataBuffer.allocate(length * this.width);
    const { bitmap, starts } = validity;
    const args = { dense, values, bitmap, starts, slots: length, width: this.width };
    this.run("spread", (bitmap.size / 4) * this.wordTeam, args, 32);
    dense.discard();
    return values;
  }
}

export const rewriteKernels = (): PageKernels => new PageKernels("rewrite", {}, LANES);

/** Pages that are plain or dictionary-encoded. Those in other encodings have become plain ones in `rewritten`. */
function directPages(pages: LeafPages): { data: PageList; rewritten?: DataBuffer } {
  const { bytes, data, leaf } = pages;
  if (isDirect(pages)) return { data };
  const kernels = rewriteKernels();
  const args = { bytes, width: storedWidth(leaf) };
  const sizes = DataBuffer.allocate(data.count * 8);
  checked((fault) => kernels.runOnPages("measure_pages", data, { ...args, sizes, fault }, 1));
  const { offsets, total } = scan(arrayData(types.uint64, data.count, [sizes]), types.uint64);
  if (total() > MOST_BYTES)
    throw new BroadheadError("capacity", `a column's values take more than ${MOST_BYTES} bytes`);
  const [rewritten, newPages] = [
    clearSpare(DataBuffer.allocate(total() + SPARE_BYTES)),
    DataBuffer.allocate(data.pages.size),
  ];
  const targets = { starts: offsets.buffers[0], rewritten, new_pages: newPages };
  checked((fault) => kernels.runOnPages("rewrite_pages", data, { ...args, ...targets, fault }));
  return { data: { pages: newPages, count: data.count }, rewritten };
}

function formOf({ physical }: Leaf, type: DataType): number {
  if (physical === Physical.int96)
    return "unit" in type && type.unit === "us" ? Form.int96Microseconds : Form.int96Nanoseconds;
  return physical === Physical.fixedBytes || physical === Physical.byteArray ? Form.bigEndian : Form.littleEndian;
}

function kernelsFor({ physical }: Leaf, type: DataType): ValueKernels {
  if (layoutOf(type).kind === "views") return new ValueKernels(16, "views");
  return new ValueKernels(widthOf(type), physical === Physical.fixedBytes && !("scale" in type) ? "bytes" : "numbers");
}

/** The dictionaries of all row groups, end to end. `type` is of fixed width, or has views. */
export function decodeDictionaries(pages: LeafPages, type: DataType, fault: DataBuffer): ArrayData {
  const { leaf, bytes, dictionaries, dictionaryValues } = pages;
  const kernels = kernelsFor(leaf, type);
  const values = kernels.allocate(dictionaryValues);
  const args = { bytes, values, fault, form: formOf(leaf, type), width: storedWidth(leaf) };
  kernels.decode(dictionaries, bitsOf(Encoding.plain), args);
  return arrayData(type, dictionaryValues, kernels.kind === "views" ? [values, bytes] : [values]);
}

function decodeBooleans(pages: LeafPages, type: DataType, slots: Slots): ArrayData {
  const unpacked = DataBuffer.allocate(pages.values + 1);
  const args = { bytes: pages.bytes, unpacked };
  checked((fault) => new PageKernels("levels").runOnPages("unpack_booleans", pages.data, { ...args, fault }));
  const spread = slots.validity ? new ValueKernels(1).spread(unpacked, slots) : unpacked;
  return inSlots(type, slots, [packedBits(spread, slots.length, 1)]);
}

/** `logical` is boolean, of fixed width, or has views, which then point into the pages. */
export function decodeValues(pages: LeafPages, logical: DataType, slots: Slots): ArrayData {
  checkEncodings(pages);
  const { leaf, bytes } = pages;
  if (leaf.physical === Physical.boolean) return decodeBooleans(pages, logical, slots);
  const type = storageOf(logical);
  const kernels = kernelsFor(leaf, type);
  const values = kernels.allocate(slots.chosen?.length ?? pages.values);
  const { data, rewritten } = directPages(pages);
  const args = { bytes, rewritten, values, form: formOf(leaf, type), width: storedWidth(leaf) };
  checked((fault) => {
    // Little-endian numbers are looked up in the dictionary's own page.
    const [dictionary] = args.form === Form.littleEndian ? [] : decodeDictionaries(pages, type, fault).buffers;
    if (slots.chosen) kernels.choose(data, slots.chosen, { ...args, dictionary, fault });
    else kernels.decode(data, pages.encodings, { ...args, dictionary, fault, streams: streamsInto(values) });
  });
  const targets = kernels.kind === "views" ? [bytes, ...(rewritten ? [rewritten] : [])] : [];
  return inSlots(logical, slots, [kernels.spread(values, slots), ...targets]);
}

/** For pages that are all dictionary-encoded: as int32, each value's place in `decodeDictionaries`, or in `renumbered`. */
export function decodeIndices(pages: LeafPages, slots: Slots, renumbered?: DataBuffer): ArrayData {
  const kernels = new ValueKernels(4);
  const dictionary = renumbered ?? kernels.numbers(pages.dictionaryValues);
  const values = kernels.allocate(slots.chosen?.length ?? pages.values);
  checked((fault) => {
    const args = { bytes: pages.bytes, dictionary, values, fault };
    if (slots.chosen) kernels.choose(pages.data, slots.chosen, args);
    else kernels.runOnPages("decode_values", pages.data, args);
  });
  return inSlots(types.int32, slots, [kernels.spread(values, slots)]);
}

/** As int32 in their slots: the `count` numbers from `first` on, or what `renumbered` has at those places. */
export function placeIndices(first: number, count: number, slots: Slots, renumbered?: DataBuffer): ArrayData {
  const kernels = new ValueKernels(4);
  const values = kernels.allocate(count);
  values.copyFrom(0, renumbered ?? kernels.numbers(first + count), first * 4, count * 4);
  return inSlots(types.int32, slots, [kernels.spread(values, slots)]);
}
