// The first rows of a sort, without sorting the rest.

import { type ArrayData, arrayData, checkRows, sliceArray } from "../../arrow/data.js";
import { types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { Shader } from "../../device/shader.js";
import { withFixedShape } from "../../device/tiers.js";
import { FEW_ROWS } from "../grid.js";
import { RowProgram } from "../rows/row-program.js";
import { keysAt, pick, rowsWithin, Selector } from "./radix-select.js";
import { type SortKey, storeKeys } from "./sort-keys.js";
import { sortStored } from "./sort-stored.js";
import { leadingWord } from "./sort-words.js";
import { type StoredKey, wordKey } from "./stored-keys.js";

/** The rows are dealt into at least this many sets, and so many for each row that is wanted. */
const FEWEST_SETS = { cpu: 256, gpu: 4096 };
const SETS_PER_ROW = 4;
/** The host sorts a word for each set, which must take less time than a histogram's launches would. */
const MOST_SETS = 2 ** 14;
/** The most rows that a set has. Beyond that, some rows belong to no set. */
const MOST_SET_ROWS = 128;

/**
 * The rows whose leading words are no greater than a bound that `count` rows are known to meet. Each set of rows gives its
 * least word, and the bound is the one at that place among those. Undefined if it would take too many sets.
 */
function rowsUpToBound(key: StoredKey, length: number, count: number): ArrayData | undefined {
  const sets = Math.min(length, Math.max(FEWEST_SETS[currentDevice().form], SETS_PER_ROW * count));
  if (sets > MOST_SETS) return undefined;
  const each = Math.min(MOST_SET_ROWS, Math.floor(length / sets));
  // An odd stride does not fall into step with data whose period is a power of two.
  const stride = (Math.floor(length / (sets * each)) - 1) | 1;
  const word = leadingWord(wordKey(key));
  const least = DataBuffer.allocate(sets * 8);
  const kernels = new Shader("common/least_words", {}, new RowProgram({ length }, [word]));
  kernels.run("find_least", sets, { least, stride, each }, each);
  const bound = new BigUint64Array(least.bytes().slice().buffer).sort()[count - 1];
  return withFixedShape(() => rowsWithin(word, 0n, bound, length));
}

const isWorthSelecting = (length: number, count: number): boolean => length > FEW_ROWS && count <= length / 4;

/** As `candidateRows`, in one pass over the first of the keys. */
function likelyRows([key]: readonly StoredKey[], length: number, count: number): ArrayData | undefined {
  const rows = key && count > 0 && isWorthSelecting(length, count) ? rowsUpToBound(key, length, count) : undefined;
  return rows && rows.length < length / 2 ? rows : undefined;
}

/**
 * Some rows, ascending and as uint32, among which are the first `count` of any sort that starts with this key. Undefined
 * if they would not be far fewer than all.
 */
export function candidateRows(key: SortKey, length: number, count: number): ArrayData | undefined {
  return isWorthSelecting(length, count) ? likelyRows(storeKeys([key], length), length, count) : undefined;
}

function selectFirst(keys: readonly StoredKey[], length: number, count: number): ArrayData {
  if (!isWorthSelecting(length, count)) return sliceArray(sortStored(keys, length).rows, 0, count);
  const rows = likelyRows(keys, length, count);
  if (rows) return pick(rows, selectFirst(keysAt(keys, rows), rows.length, count));
  const selector = new Selector(keys, length);
  return sliceArray(selector.sorted({ low: 0n, high: selector.around(count - 1).high }), 0, count);
}

/** The first `wanted` rows of the stable sort, or all if there are fewer, as uint32. */
export function firstRows(keys: readonly SortKey[], length: number, wanted: number): ArrayData {
  checkRows(length, "A column");
  const count = Math.min(wanted, length);
  if (count === 0) return arrayData(types.uint32, 0, [DataBuffer.allocate(0)]);
  return selectFirst(storeKeys(keys, length), length, count);
}
