// Concatenate: the chunks of a column become one array. Every buffer is copied once, to its final place, and offsets are
// then mended where they lie. The bytes behind views are not copied at all.

import { fromValues } from "../../arrow/build.js";
import { type ArrayData, checkRows, retyped, sliceArray } from "../../arrow/data.js";
import { readIntegers, runsOf } from "../../arrow/decode.js";
import { layoutOf, widthOf } from "../../arrow/layout.js";
import {
  childFields,
  type DataType,
  type DictionaryType,
  integerType,
  storageOf,
  types,
  type UnionType,
} from "../../arrow/type.js";
import { integerHolding, offsetsHolding, withChildren, withStorage } from "../../arrow/widen.js";
import type { DataBuffer } from "../../device/buffer.js";
import { nullsOf } from "../rows/accessors.js";
import {
  ConcatenatedSlots,
  concatenateBits,
  concatenateBytes,
  concatenateSlots,
  longs,
  startsOf,
} from "./concatenate-buffers.js";
import { distinctDictionaries, type Unified, withoutRepeats } from "./unify-dictionaries.js";
import { validate } from "./validate.js";

type Chunks = readonly ArrayData[];
type Extent = readonly [first: number, count: number];
/** What differs from an array with no buffers and no children. */
type Parts = Partial<Pick<ArrayData, "type" | "buffers" | "children" | "dictionary">>;

const lengthsOf = (chunks: Chunks): number[] => chunks.map(({ length }) => length);
const offsetType = (type: DataType): DataType => integerType(widthOf(type), true);

function concatenateChild(type: DataType, chunks: Chunks, child: number, extents: readonly Extent[]): ArrayData {
  const slices = chunks.map(({ children }, i) => sliceArray(children[child], ...extents[i]));
  return concatenate(childFields(type)[child].type, slices);
}

/** Strings, binaries, lists and maps. */
function concatenateWithOffsets(type: DataType, chunks: Chunks): Parts {
  const width = widthOf(type);
  const extents = chunks.map(({ buffers, offset, length }): Extent => {
    const [first, end] = [offset, offset + length].map((row) => readIntegers(buffers[0], width, row, 1)[0]);
    return [first, end - first];
  });
  const starts = startsOf(extents.map(([, count]) => count));
  const wide = offsetsHolding(type, starts[chunks.length]);
  // A chunk's last offset is the next one's first.
  const counts = chunks.map(({ length }, i) => length + Number(i === chunks.length - 1));
  const raw = concatenateBytes(chunks.map(({ buffers, offset }, i) => [buffers[0], offset * width, counts[i] * width]));
  const offsets = new ConcatenatedSlots(raw, offsetType(type), counts).rebase("rebase_all", offsetType(wide), {
    adds: longs(extents.map(([first], i) => starts[i] - first)),
    limits: longs(starts.slice(1)),
  });
  if (layoutOf(type).kind === "list")
    return { type: wide, buffers: [offsets], children: [concatenateChild(type, chunks, 0, extents)] };
  return {
    type: wide,
    buffers: [offsets, concatenateBytes(chunks.map(({ buffers }, i) => [buffers[1], ...extents[i]]))],
  };
}

function concatenateViews(chunks: Chunks): Parts {
  const heaps: DataBuffer[] = [];
  const places = new Map<DataBuffer, number>();
  const adds = chunks.map(({ buffers }) => {
    const own = buffers.slice(1);
    // Slices and selections of one array have the same data buffers.
    const earlier = places.get(own[0]) ?? 0;
    if (own.every((heap, i) => heap === heaps[earlier + i])) return earlier;
    places.set(own[0], heaps.length);
    for (const heap of own) heaps.push(heap);
    return heaps.length - own.length;
  });
  const views = new ConcatenatedSlots(concatenateSlots(chunks, 0, 16), types.int32, lengthsOf(chunks));
  if (adds.some(Boolean)) views.rebase("rebase_views", types.int32, { adds: longs(adds) });
  return { buffers: [views.buffer, ...heaps] };
}

/** Only the part of each child that its chunk uses is concatenated: a slice has its whole array's. */
function concatenateListViews(type: DataType, chunks: Chunks, validity?: DataBuffer): Parts {
  const [offsets, sizes] = [0, 1].map((buffer) => concatenateSlots(chunks, buffer, widthOf(type)));
  const slots = (buffer: DataBuffer): ConcatenatedSlots =>
    new ConcatenatedSlots(buffer, offsetType(type), lengthsOf(chunks), { sizes, validity });
  const extents = slots(offsets).extents(chunks.length);
  const child = concatenateChild(type, chunks, 0, extents);
  const starts = startsOf(extents.map(([, count]) => count));
  const wide = offsetsHolding(type, child.length);
  const moved = (buffer: DataBuffer, adds: number[]): DataBuffer =>
    slots(buffer).rebase("rebase_used", offsetType(wide), { adds: longs(adds) });
  const buffers = [
    moved(
      offsets,
      extents.map(([first], i) => starts[i] - first),
    ),
    moved(
      sizes,
      chunks.map(() => 0),
    ),
  ];
  return { type: wide, buffers, children: [child] };
}

function concatenateDenseUnions(type: UnionType, chunks: Chunks): Parts {
  const codes = concatenateSlots(chunks, 0, 1);
  const fan = Math.max(...type.codes) + 1;
  const offsets = new ConcatenatedSlots(concatenateSlots(chunks, 1, 4), types.int32, lengthsOf(chunks), { codes, fan });
  const extents = offsets.extents(chunks.length * fan);
  const adds = extents.map(() => 0);
  const children = type.codes.map((code, child) => {
    const own = chunks.map((_, i) => extents[i * fan + code]);
    const starts = startsOf(own.map(([, count]) => count));
    offsetsHolding(type, starts[chunks.length]);
    for (const [i, [first]] of own.entries()) adds[i * fan + code] = starts[i] - first;
    return concatenateChild(type, chunks, child, own);
  });
  return { buffers: [codes, offsets.rebase("rebase_used", types.int32, { adds: longs(adds) })], children };
}

function concatenateRuns(type: DataType, chunks: Chunks): Parts {
  const extents = chunks.map(runsOf);
  const starts = startsOf(lengthsOf(chunks));
  const narrow = childFields(type)[0].type;
  const wide = integerHolding(narrow, starts[chunks.length]);
  const parts = chunks.map(({ children }, i) => sliceArray(children[0], ...extents[i]));
  const ends = new ConcatenatedSlots(concatenateSlots(parts, 0, widthOf(narrow)), narrow, lengthsOf(parts)).rebase(
    "rebase_all",
    wide,
    {
      adds: longs(chunks.map(({ offset }, i) => starts[i] - offset)),
      limits: longs(starts.slice(1)),
    },
  );
  const values = concatenateChild(type, chunks, 1, extents);
  return {
    children: [{ type: wide, length: values.length, offset: 0, nullCount: 0, buffers: [ends], children: [] }, values],
  };
}

function concatenateDictionaries(logical: DataType, chunks: Chunks, validity?: DataBuffer): Parts {
  const type = storageOf(logical) as DictionaryType;
  const raw = concatenateSlots(chunks, 0, widthOf(type));
  const { distinct, starts } = distinctDictionaries(chunks.map((chunk) => chunk.dictionary as ArrayData));
  const all = concatenate(type.value, distinct);
  const { dictionary, renumbered }: Unified = distinct.length > 1 ? withoutRepeats(all) : { dictionary: all };
  const index = integerHolding(type.index, dictionary.length - 1);
  const isSame = index === type.index && dictionary.type === type.value;
  const wide = isSame ? logical : withStorage(logical, { ...type, index, value: dictionary.type });
  if (isSame && !renumbered && !starts.some(Boolean)) return { buffers: [raw], dictionary };
  const indices = new ConcatenatedSlots(raw, type.index, lengthsOf(chunks), { validity });
  return {
    type: wide,
    buffers: [indices.rebase("rebase_used", index, { adds: longs(starts), renumbered })],
    dictionary,
  };
}

function concatenateParts(type: DataType, chunks: Chunks, validity?: DataBuffer): Parts {
  const layout = layoutOf(type);
  const alongside = (stride: number): ArrayData[] => {
    const extents = chunks.map(({ offset, length }): Extent => [offset * stride, length * stride]);
    return childFields(type).map((_, child) => concatenateChild(type, chunks, child, extents));
  };
  switch (layout.kind) {
    case "null":
      return {};
    case "bits":
      return { buffers: [concatenateBits(chunks, ({ buffers }) => buffers[0]) as DataBuffer] };
    case "fixed":
      return { buffers: [concatenateSlots(chunks, 0, layout.width)] };
    case "bytes":
    case "list":
      return concatenateWithOffsets(type, chunks);
    case "views":
      return concatenateViews(chunks);
    case "list_view":
      return concatenateListViews(type, chunks, validity);
    case "fixed_list":
      return { children: alongside(layout.size) };
    case "struct":
      return { children: alongside(1) };
    case "sparse_union":
      return { buffers: [concatenateSlots(chunks, 0, 1)], children: alongside(1) };
    case "dense_union":
      return concatenateDenseUnions(storageOf(type) as UnionType, chunks);
    case "dictionary":
      return concatenateDictionaries(type, chunks, validity);
    case "run_end":
      return concatenateRuns(type, chunks);
  }
}

/**
 * The arrays end to end. The result's `type` is the one given, unless its offsets, indices or
 * run ends, at any depth, had to be widened to hold it all.
 */
export function concatenate(type: DataType, arrays: readonly ArrayData[]): ArrayData {
  arrays.forEach(validate);
  const chunks = arrays.filter((array) => array.length > 0);
  if (chunks.length <= 1) return retyped(chunks[0] ?? arrays[0] ?? fromValues([], type), type);
  const length = startsOf(lengthsOf(chunks))[chunks.length];
  checkRows(length, "The concatenated column");
  const validity = concatenateBits(chunks, nullsOf);
  const { type: own = type, buffers = [], children = [], dictionary } = concatenateParts(type, chunks, validity);
  const nulls = chunks.reduce((sum, chunk) => sum + (chunk.nullCount ?? (chunk.validity ? Number.NaN : 0)), 0);
  const nullCount = validity && !Number.isNaN(nulls) ? nulls : undefined;
  return { type: withChildren(own, children), length, offset: 0, validity, nullCount, buffers, children, dictionary };
}
