import { type ArrayData, retyped } from "../../arrow/data.js";
import { widthOf } from "../../arrow/layout.js";
import { childFields, type DataType, isFloating, storageOf } from "../../arrow/type.js";
import type { DataBuffer } from "../../device/buffer.js";
import { gather } from "../gather.js";
import { group } from "../hash/group.js";
import { mapValues } from "../map.js";
import { carrierOf } from "../rows/ctype.js";
import { column } from "../rows/row-expr.js";
import { concatenate } from "./concatenate.js";

export interface Unified {
  readonly dictionary: ArrayData;
  /** Value i of dictionary n is now at `starts[n] + i`... */
  readonly starts: readonly number[];
  /** ...or, when there is this table of uint32, at the place that it gives for that sum. */
  readonly renumbered?: DataBuffer;
}

/** Equal for arrays that lie in the same memory, as a dictionary does when each batch of a stream has brought it. */
function placeOf(data: ArrayData | undefined, resident: Map<DataBuffer, string>): string {
  if (!data) return "";
  const places = [data.validity, ...data.buffers].map((buffer) => {
    if (!buffer?.size) return "";
    if (buffer.isOnHost) return buffer.host().address;
    if (!resident.has(buffer)) resident.set(buffer, `#${resident.size}`);
    return resident.get(buffer);
  });
  const below = [...data.children, data.dictionary].map((child) => placeOf(child, resident));
  return `(${data.offset} ${data.length} ${places} ${below})`;
}

/** One dictionary for several chunks, with their values in order of first appearance. Nested values may repeat in it. */
export function unifyDictionaries(type: DataType, dictionaries: readonly ArrayData[]): Unified {
  const resident = new Map<DataBuffer, string>();
  const known = new Map<string, number>();
  const distinct: ArrayData[] = [];
  let length = 0;
  const starts = dictionaries.map((dictionary) => {
    const place = placeOf(dictionary, resident);
    if (!known.has(place)) {
      known.set(place, length);
      distinct.push(dictionary);
      length += dictionary.length;
    }
    return known.get(place) as number;
  });
  const all = concatenate(type, distinct);
  const storage = storageOf(type);
  const isNested = childFields(type).length > 0 || storage.id === "struct" || storage.id === "dictionary";
  if (distinct.length === 1 || length === 0 || isNested) return { dictionary: all, starts };
  // By their bits, since as keys -0 and 0 would be one value.
  const keys = isFloating(storage) ? retyped(all, carrierOf(widthOf(type))) : all;
  const { count, ids, firstRows } = group([column(keys)], { length });
  if (count === length) return { dictionary: all, starts };
  return {
    dictionary: gather(all, column(firstRows), count),
    starts,
    renumbered: mapValues(ids, { length }).buffers[0],
  };
}
