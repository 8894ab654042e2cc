// Stable sorts: by keys of any ordered type, and by group.

import { type ArrayData, arrayData, checkRows, sliceArray } from "../../arrow/data.js";
import { types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { Shader } from "../../device/shader.js";
import { mapValues } from "../map.js";
import { reduceToHost } from "../reduce.js";
import { bothTrue, converted, nullUnless, valueOr } from "../rows/basic-ops.js";
import { apply, column, parameter, position, type RowExpr, table } from "../rows/row-expr.js";
import type { Rows } from "../rows/row-program.js";
import { bitsFor, radixSort, rowNumbers, type SortedWords } from "./radix-sort.js";
import { type SortKey, storeKeys } from "./sort-keys.js";
import { denseRanksOf, type Sorted, sortStored } from "./sort-stored.js";

const FEWEST_CHECKED_ROWS = 2 ** 14;

/** The first `length` rows by these keys, whose types `isOrdered` accepts. Equal rows keep their order. */
export function sortRows(keys: readonly SortKey[], length: number): Sorted {
  checkRows(length, "A column");
  return sortStored(storeKeys(keys, length), length);
}

/** For each row as uint32: 1 for the first keys in order, 2 for the next, and so on. */
export function denseRanks(keys: readonly SortKey[], length: number): ArrayData {
  return denseRanksOf(sortRows(keys, length));
}

/** Whether any two of the first `count` sorted rows have equal keys. */
export function hasTies({ startsRun }: Sorted, count: number): boolean {
  return (
    count > 1 &&
    reduceToHost([{ op: "add", value: converted(startsRun(), types.uint64) }], { length: count })[0] < count
  );
}

export interface SortedGroups {
  /** The kept rows, group after group and in their own order within each, as uint32. */
  readonly rows: ArrayData;
  /** The group of each of those, as uint32. */
  readonly ids: ArrayData;
  /** Where each group starts among them, and then their number, as uint32. */
  readonly offsets: ArrayData;
}

/** Rows often come in the order of their groups already, which on the CPU one quick pass can show. */
function sortedWords(word: RowExpr, length: number, bits: number): SortedWords {
  if (currentDevice().form === "gpu" || length < FEWEST_CHECKED_ROWS) return radixSort(word, length, bits);
  const words = mapValues(word, { length });
  const falls = apply(
    { name: "op_greater", shader: "core/compare" },
    [column(words), column(sliceArray(words, 1, length - 1))],
    types.bool,
  );
  const anyFalls = (rows: number): boolean =>
    reduceToHost([{ op: "or", value: converted(falls, types.uint64) }], { length: rows })[0] > 0;
  return anyFalls(1024) || anyFalls(length - 1)
    ? radixSort(column(words), length, bits)
    : { words, rows: rowNumbers(length) };
}

/** For each number up to `count`, how many of the ascending words are below it. A GPU searches for all at once. */
export function runStarts(words: ArrayData, count: number): ArrayData {
  const { length } = words;
  if (currentDevice().form === "gpu") {
    const args = [table("uint", () => words.buffers[0]), parameter(length, types.uint32), position];
    return mapValues(apply({ name: "op_words_below", shader: "core/positions", heavy: true }, args, types.uint32), {
      length: count + 1,
    });
  }
  const starts = DataBuffer.allocate((count + 1) * 4);
  new Shader("cpu/run_starts").run("run_starts", length + 1, {
    words: words.buffers[0],
    starts,
    last: count,
    rows: length,
  });
  return arrayData(types.uint32, count + 1, [starts]);
}

/** A counting sort by group. `ids` is a uint32 below `count` in each kept row. */
export function sortByGroup(ids: RowExpr, count: number, { length, predicates = [] }: Rows): SortedGroups {
  checkRows(length, "A column");
  const filtered = predicates.length > 0;
  const word = filtered ? valueOr(nullUnless(ids, predicates.reduce(bothTrue, predicates[0])), count) : ids;
  const { words, rows } = sortedWords(word, length, bitsFor(count + Number(filtered)));
  const offsets = runStarts(words, count);
  const kept = filtered ? offsets.buffers[0].view(count * 4, 4).getUint32(0, true) : length;
  return { rows: { ...rows, length: kept }, ids: { ...words, length: kept }, offsets };
}
