// A stable sort on stored keys. A round radix-sorts the leading bits of the keys, which usually leaves only short runs of
// ties, and those are settled by comparison. A long run that is out of order goes to another round, on its next bits.

import { type ArrayData, arrayData } from "../../arrow/data.js";
import { bitmapBytes } from "../../arrow/layout.js";
import { types } from "../../arrow/type.js";
import { DataBuffer, scoped } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { type Arguments, formOf, type Shader } from "../../device/shader.js";
import { Selection } from "../compact.js";
import { FEW_ROWS, gridFor } from "../grid.js";
import { mapValues } from "../map.js";
import { converted } from "../rows/basic-ops.js";
import { startsRun, stepped } from "../rows/positions.js";
import { apply, column, lookup, parameter, position, type RowExpr } from "../rows/row-expr.js";
import { running } from "../running.js";
import { markedRows, permuted } from "../scatter.js";
import { bitsFor, radixSort, type SortedWords } from "./radix-sort.js";
import { leadingWord, type Packed, type WordKey, WordPacker } from "./sort-words.js";
import { comparingShader, gapOf, type StoredKey, wordKey } from "./stored-keys.js";

export interface Sorted {
  /** The rows in order, as uint32. */
  readonly rows: ArrayData;
  /** For each place in that order, whether its keys differ from those before it. */
  startsRun(): RowExpr;
}

/** Long runs that are still out of order, end to end. */
interface Unsettled {
  readonly rows: ArrayData;
  /** Where each lies in the whole order. */
  readonly places: ArrayData;
  /** Whether each is the first of its run. */
  readonly starts: ArrayData;
}

function sortPacked({ word, bits }: Packed, length: number, carried?: ArrayData): SortedWords {
  return radixSort(converted(word, bits <= 32 ? types.uint32 : types.uint64), length, bits, carried);
}

/** Makes the kernels of ties.metal. They read the keys of all rows, in whichever round. */
type TieKernels = () => Shader;

function runTies(entry: string, ties: TieKernels, { words, rows }: SortedWords, args: Arguments): void {
  const given = { [words.type.id === "uint32" ? "narrow_words" : "wide_words"]: words.buffers[0] };
  const count = currentDevice().form === "gpu" ? rows.length : gridFor(rows.length, 0);
  ties().run(entry, count, {
    ...args,
    ...given,
    rows: rows.buffers[0],
    length: rows.length,
  });
}

/** The rows with their short runs sorted, and those of them that need another round. */
function settle(ties: TieKernels, sorted: SortedWords, places?: ArrayData): [ArrayData, Unsettled?] {
  const { length } = sorted.rows;
  const misplaced = DataBuffer.filled(bitmapBytes(length), 0);
  const unsettled = DataBuffer.filled(4, 0);
  const settled = currentDevice().form === "gpu" ? DataBuffer.allocate(length * 4) : undefined;
  runTies("settle_ties", ties, sorted, { ...(settled && { settled }), misplaced, unsettled });
  const rows = settled ? arrayData(types.uint32, length, [settled]) : sorted.rows;
  if (unsettled.view().getUint32(0, true) === 0) return [rows];

  const starts = mapValues(startsRun(sorted.words), { length });
  const runs = column(running("add", column(starts), types.uint32, { length }));
  const marks = markedRows(runs, column(arrayData(types.bool, length, [misplaced])), { length }, length + 1);
  const marked = lookup(marks, runs);
  const left = Selection.of({ length, predicates: [marked] });
  const where = places ? left.apply(places) : left.indices();
  return [rows, { rows: left.apply(rows), places: where, starts: left.apply(starts) }];
}

function sortAgain(packer: WordPacker, keyRows: number, { rows, starts }: Unsettled): SortedWords {
  const { length } = rows;
  const runs = running("add", column(starts), types.uint32, { length });
  const runBits = bitsFor(runs.buffers[0].view((length - 1) * 4, 4).getUint32(0, true));
  const ties = { keyRows, row: column(rows), before: lookup(rows, stepped(position, -1)), startsRun: column(starts) };
  const packed = packer.pack(length, 32, 64 - runBits, ties);
  if (packed.bits === 0) throw new Error("Rows that are out of order must differ in some bit.");
  const where = [1, -1n, 0, packed.bits % 64].map((value) => parameter(value));
  const args = [packed.word, converted(column(runs), types.uint64), ...where];
  const word = apply({ name: "op_pack_range", shader: "keys/order", nulls: "absorb" }, args, types.uint64);
  return sortPacked({ ...packed, word, bits: packed.bits + runBits }, length, rows);
}

/** Whether each of the sorted rows differs from the one before. Rows with unequal words need no comparing. */
function comparedStarts(ties: TieKernels, sorted: SortedWords): RowExpr {
  const { length } = sorted.rows;
  const starts = DataBuffer.allocate(length);
  runTies("mark_starts", ties, sorted, { starts });
  return converted(column(arrayData(types.uint8, length, [starts])), types.bool);
}

function sortFew(keys: readonly WordKey[], ties: TieKernels, length: number): Sorted {
  const order = DataBuffer.allocate(length * 4);
  const onCpu = currentDevice().form === "cpu";
  const leading = onCpu ? [keys.length > 0 ? leadingWord(keys[0]) : parameter(0)] : [];
  const options = onCpu ? { constants: { FEW_ROWS } } : {};
  const shader = comparingShader(formOf("sort_few"), options, { keys, length, leading });
  shader.run("sort_few", onCpu ? 1 : length, { rows: order, length });
  const rows = arrayData(types.uint32, length, [order]);
  const noWords = (): ArrayData => arrayData(types.uint32, length, [DataBuffer.filled(length * 4, 0)]);
  return { rows, startsRun: () => comparedStarts(ties, { words: noWords(), rows }) };
}

export function sortStored(stored: readonly StoredKey[], length: number): Sorted {
  const keys = stored.map((key) => wordKey(key, gapOf(key)));
  const ties = (): Shader => comparingShader(formOf("ties"), {}, { keys, length });
  // The GPU form compares every pair, which long strings would make slow.
  const compares = currentDevice().form === "cpu" || !keys.some(({ text }) => text);
  if (length <= FEW_ROWS && compares) return sortFew(keys, ties, length);
  const packer = new WordPacker(keys);
  // Enough bits that ties are few.
  const packed = packer.pack(length, length <= 2 ** 27 ? 32 : 48, 64);
  const first = sortPacked(packed, length);
  if (packed.exact || length === 0) return { rows: first.rows, startsRun: () => startsRun(first.words) };

  const [rows, unsettled] = scoped(() => settle(ties, first));
  for (let left = unsettled; left; ) {
    const given: Unsettled = left;
    left = scoped(() => {
      const [settled, still] = settle(ties, sortAgain(packer, length, given), given.places);
      permuted(column(settled), given.places, rows.buffers[0]);
      return still;
    });
  }
  return { rows, startsRun: () => comparedStarts(ties, { words: first.words, rows }) };
}

/** For each row as uint32: 1 for the first keys in order, 2 for the next, and so on. */
export function denseRanksOf({ rows, startsRun }: Sorted): ArrayData {
  return permuted(column(running("add", startsRun(), types.uint32, { length: rows.length })), rows);
}
