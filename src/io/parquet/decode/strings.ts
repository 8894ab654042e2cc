// Byte arrays are decoded as views into their pages. This gives them the layout that their type has.

import { type ArrayData, arrayData, retyped, sliceArray } from "../../../arrow/data.js";
import { layoutOf, widthOf } from "../../../arrow/layout.js";
import { type DataType, type DictionaryType, storageOf, typeName, types } from "../../../arrow/type.js";
import { integerHolding } from "../../../arrow/widen.js";
import type { DataBuffer } from "../../../device/buffer.js";
import { BroadheadError, kindOf } from "../../../errors.js";
import { concatenate } from "../../../primitives/columns/concatenate.js";
import { withoutRepeats } from "../../../primitives/columns/unify-dictionaries.js";
import { mapValues } from "../../../primitives/map.js";
import { copyBytes } from "../../../primitives/map-bytes.js";
import { reduceToHost } from "../../../primitives/reduce.js";
import { converted } from "../../../primitives/rows/basic-ops.js";
import { carrierOf } from "../../../primitives/rows/ctype.js";
import { apply, column } from "../../../primitives/rows/row-expr.js";
import type { LeafPages } from "../pages.js";
import { checked } from "./kernels.js";
import type { Slots } from "./levels.js";
import { decodeDictionaries, decodeIndices, decodeValues, isAllDictionary, placeIndices } from "./values.js";

const VIEWS = types.binary_view;

/** Strings are copied as binaries, so that both use the same kernels. */
function copied(type: DataType, views: ArrayData): ArrayData {
  const binary = widthOf(type) === 8 ? types.large_binary : types.binary;
  const copy = copyBytes(apply({ name: "op_identity", shader: "core/basic" }, [column(views)], binary), views.length);
  return { ...copy, type };
}

export function inLayoutOf(type: DataType, views: ArrayData): ArrayData {
  if (layoutOf(type).kind !== "bytes") return retyped(views, type);
  return { ...copied(type, views), validity: views.validity, nullCount: views.nullCount };
}

const dictionaryViews = (pages: LeafPages): ArrayData => checked((fault) => decodeDictionaries(pages, VIEWS, fault));

/** The total or the greatest of the strings' sizes. */
export function foldSizes(op: "add" | "max", { length, buffers }: ArrayData): number {
  // A view starts with its size, and that of a null is zero.
  const views = column(arrayData(carrierOf(16), length, [buffers[0]]));
  const value = apply({ name: "op_size_of_view", shader: "core/views" }, [views], types.uint64);
  return Number(reduceToHost([{ op, value }], { length })[0]);
}

/** Whether 32-bit offsets can hold all the strings. Those that repeat a dictionary's can take far more than their pages. */
export const fitsOffsets = (views: ArrayData): boolean => foldSizes("add", views) < 2 ** 31;

/** Whether plain or dictionary pages show that without being decoded. */
export function surelyFitsOffsets(pages: LeafPages): boolean {
  const longest = pages.dictionaryValues > 0 ? foldSizes("max", dictionaryViews(pages)) : 0;
  return pages.bytes.size + pages.values * longest < 2 ** 31;
}

/** `inLayoutOf` for a type with offsets, in as many chunks as those need. */
export function inChunksOf(type: DataType, views: ArrayData): ArrayData[] {
  try {
    return [copied(type, views)];
  } catch (error) {
    if (kindOf(error) !== "capacity" || views.length < 2) throw error;
  }
  const half = views.length >> 1;
  return [sliceArray(views, 0, half), sliceArray(views, half, views.length - half)].flatMap((part) =>
    inChunksOf(type, part),
  );
}

/** For a column whose writer gave up on its dictionary. The values that it has keep their order, and come first. */
function encodedAfresh(pages: LeafPages, slots: Slots): [indices: ArrayData, views: ArrayData] {
  const stored = dictionaryViews(pages);
  const values = decodeValues(pages, VIEWS, { length: pages.values });
  const { dictionary, renumbered } = withoutRepeats(concatenate(VIEWS, [stored, values]));
  return [placeIndices(stored.length, pages.values, slots, renumbered), dictionary];
}

/** As views, the values of the dictionaries of all row groups, each once, and for `decodeIndices` their new places. */
export function mergedDictionary(pages: LeafPages): { dictionary: ArrayData; renumbered?: DataBuffer } {
  const stored = dictionaryViews(pages);
  return pages.dictionaries.count <= 1 ? { dictionary: stored } : withoutRepeats(stored);
}

function fromIndexPages(pages: LeafPages, slots: Slots): [indices: ArrayData, views: ArrayData] {
  const { dictionary, renumbered } = mergedDictionary(pages);
  return [decodeIndices(pages, slots, renumbered), dictionary];
}

function dictionaryArray(pages: LeafPages, logical: DataType, slots: Slots): ArrayData {
  const type = storageOf(logical) as DictionaryType;
  const [indices, views] = (isAllDictionary(pages) ? fromIndexPages : encodedAfresh)(pages, slots);
  if (integerHolding(type.index, views.length - 1) !== type.index) {
    throw new BroadheadError(
      "capacity",
      `a column has ${views.length} distinct values, too many for ${typeName(type)}`,
    );
  }
  const { length, buffers } = indices;
  const index = converted(column(arrayData(types.int32, length, buffers)), type.index);
  return {
    ...indices,
    type: logical,
    buffers: type.index.id === "int32" || type.index.id === "uint32" ? buffers : mapValues(index, { length }).buffers,
    dictionary: inLayoutOf(type.value, views),
  };
}

/** `type` is a string or binary of any layout, or a dictionary of those. */
export function decodeStrings(pages: LeafPages, type: DataType, slots: Slots): ArrayData {
  if (layoutOf(type).kind === "dictionary") return dictionaryArray(pages, type, slots);
  return inLayoutOf(type, decodeValues(pages, VIEWS, slots));
}
