// The steps before and after concatenation that give the chunks of a dictionary column one dictionary.

import { type ArrayData, retyped } from "../../arrow/data.js";
import { widthOf } from "../../arrow/layout.js";
import { childFields, isFloating, storageOf } from "../../arrow/type.js";
import type { DataBuffer } from "../../device/buffer.js";
import { gather } from "../gather.js";
import { group } from "../hash/group.js";
import { mapValues } from "../map.js";
import { carrierOf } from "../rows/ctype.js";
import { column } from "../rows/row-expr.js";

export interface Distinct {
  readonly distinct: readonly ArrayData[];
  /** Once those are concatenated, value i of dictionary n is at `starts[n] + i`. */
  readonly starts: readonly number[];
}

export interface Unified {
  readonly dictionary: ArrayData;
  /** If repeats were dropped, the new index of each old value, as uint32. */
  readonly renumbered?: DataBuffer;
}

/** Equal for arrays that lie in the same memory, as a dictionary does when each batch of a stream has brought it. */
function addressOf(data: ArrayData | undefined, resident: Map<DataBuffer, string>): string {
  if (!data) return "";
  const addresses = [data.validity, ...data.buffers].map((buffer) => {
    if (!buffer?.size) return "";
    if (buffer.isOnHost) return buffer.host().address;
    if (!resident.has(buffer)) resident.set(buffer, `#${resident.size}`);
    return resident.get(buffer);
  });
  const below = [...data.children, data.dictionary].map((child) => addressOf(child, resident));
  return `(${data.offset} ${data.length} ${addresses} ${below})`;
}

/** The dictionaries, less those that lie in the same memory as an earlier one. */
export function distinctDictionaries(dictionaries: readonly ArrayData[]): Distinct {
  const resident = new Map<DataBuffer, string>();
  const known = new Map<string, number>();
  const distinct: ArrayData[] = [];
  let length = 0;
  const starts = dictionaries.map((dictionary) => {
    const address = addressOf(dictionary, resident);
    if (!known.has(address)) {
      known.set(address, length);
      distinct.push(dictionary);
      length += dictionary.length;
    }
    return known.get(address) as number;
  });
  return { distinct, starts };
}

/** Concatenated dictionaries with each value once, in order of first appearance. Nested values may still repeat. */
export function withoutRepeats(all: ArrayData): Unified {
  const { type, length } = all;
  const storage = storageOf(type);
  const isNested = childFields(type).length > 0 || storage.id === "struct" || storage.id === "dictionary";
  if (length === 0 || isNested) return { dictionary: all };
  // By their bits, since as keys -0 and 0 would be one value.
  const keys = isFloating(storage) ? retyped(all, carrierOf(widthOf(type))) : all;
  const { count, ids, firstRows } = group([column(keys)], { length });
  if (count === length) return { dictionary: all };
  return {
    dictionary: gather(all, column(firstRows), count),
    renumbered: mapValues(ids, { length }).buffers[0],
  };
}
