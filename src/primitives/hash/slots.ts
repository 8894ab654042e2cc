// The hash table: it gives equal keys the same slot, and holds each slot's first row. See shaders/rows/keys/slots.metal.

import { arrayData, MAX_ROWS } from "../../arrow/data.js";
import { widthOf } from "../../arrow/layout.js";
import { types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { formOf } from "../../device/shader.js";
import { cachedParts, gridFor } from "../grid.js";
import { mapValues } from "../map.js";
import { type Fold, reduceToHost } from "../reduce.js";
import { nullsOf } from "../rows/accessors.js";
import { converted, isValid } from "../rows/basic-ops.js";
import { carrierOf, ctypeOf } from "../rows/ctype.js";
import { apply, column, parameter, type RowExpr, word } from "../rows/row-expr.js";
import { RowProgram, type Rows } from "../rows/row-program.js";
import { shaderFor } from "../tiers/choose.js";
import { KeyProgram } from "./key-program.js";
import { SAMPLE_ROWS, sampleKeys } from "./sample.js";

export interface Slots {
  readonly count: number;
  /** Each slot's first row in the bits of `rowMask`, or all ones. */
  readonly entries: DataBuffer;
  readonly rowMask: number;
}

/** Integer keys whose every combination has a slot. */
export interface KeyRange {
  readonly count: number;
  readonly ofRow: RowExpr;
  /** Of the first key. */
  readonly lowest: bigint;
}

const shader = "keys/slots";
/** Below this, a table with room for every row costs less than a sample. */
const FEWEST_SAMPLED_ROWS = 4 * SAMPLE_ROWS;
/** Tables up to this size stay in a cache, so they are kept sparse, which makes probes short. */
const CACHED_SLOTS = 2 ** 19;
const MOST_MEMO_KEYS = 2 ** 18;
/** With more keys than this, a thread's memos leave its second-level cache. */
const MOST_CACHED_KEYS = 2 ** 12;
const MOST_MEMO_WORDS = 6;
const MEMO_PROBES = 8;

export const isIntegerKey = ({ type }: RowExpr): boolean =>
  /^(u?(char|short|int|long)|int8_t|bool)$/.test(ctypeOf(type));

const codeCounts = new WeakMap<RowExpr, number>();

/** Notes that the key is null or a code below `count`, which spares a pass to find its range. */
export function asCodeBelow(key: RowExpr, count: number): RowExpr {
  // A range has at least one place, even if no key has a value.
  codeCounts.set(key, Math.max(count, 1));
  return key;
}

/** Whether the key is seen to have no null without a look at its rows. */
export function isAllValid(key: RowExpr): boolean {
  if (key.kind === "apply") return key.op.name === "op_convert" && isAllValid(key.args[0]);
  return key.kind === "column" ? key.data !== undefined && !nullsOf(key.data) : key.kind === "parameter";
}

/** An integer key's lowest value, and how many places its range has, with one for null. */
export interface Places {
  readonly lowest: bigint;
  readonly places: bigint;
  /** Whether the last place is that of null. */
  readonly hasNull: boolean;
}

/** It raises the keys' faults. */
export function placesOf(keys: readonly RowExpr[], rows: Rows): Places[] {
  const folds = keys.flatMap((key): Fold[] => {
    if (codeCounts.has(key)) return [];
    const value = converted(key, ctypeOf(key.type) === "ulong" ? types.uint64 : types.int64);
    const validity: Fold[] = isAllValid(key) ? [] : [{ op: "min", value: converted(isValid(key), types.uint64) }];
    return [{ op: "min", value }, { op: "max", value }, ...validity];
  });
  const found = reduceToHost(folds, rows);
  return keys.map((key) => {
    const codes = codeCounts.get(key);
    if (codes !== undefined)
      return { lowest: 0n, places: BigInt(codes + Number(!isAllValid(key))), hasNull: !isAllValid(key) };
    const [lowest, highest, allValid = 1n] = found.splice(0, isAllValid(key) ? 2 : 3);
    return { lowest, places: lowest > highest ? 1n : highest - lowest + (allValid ? 1n : 2n), hasNull: !allValid };
  });
}

/** Integer keys as one value of 64 or 128 bits, if their combinations fit that. */
export function packedKeys(keys: readonly RowExpr[], ranges: readonly Places[], rows: Rows): [RowExpr] | undefined {
  const words: { packed: RowExpr; count: bigint }[] = [];
  for (const [n, key] of keys.entries()) {
    const { lowest, places } = ranges[n];
    if (places >= 2n ** 64n) return undefined;
    let own = words.find(({ count }) => count * places < 2n ** 64n);
    if (!own) {
      own = { packed: converted(word(0), types.uint64), count: 1n };
      words.push(own);
    }
    const args = [own.packed, key, parameter(lowest), parameter(places)];
    own.packed = apply({ name: "op_wide_range_slot", shader, nulls: "absorb" }, args, types.uint64);
    own.count *= places;
  }
  if (words.length > 2) return undefined;
  const parts = words.map(({ packed }) => packed);
  return [column(mapValues(parts[1] ? apply({ name: "op_two_words", shader }, parts, carrierOf(16)) : parts[0], rows))];
}

/** Undefined unless the integer keys have at most `most` combinations. */
export function rangeOf(keys: readonly RowExpr[], ranges: readonly Places[], most: number): KeyRange | undefined {
  let count = 1;
  let ofRow: RowExpr | undefined;
  for (const [n, key] of keys.entries()) {
    const [lowest, slots] = [ranges[n].lowest, Number(ranges[n].places)];
    count *= slots;
    if (count > Math.min(most, 2 ** 31)) return undefined;
    const op = { name: ofRow ? "op_range_slot" : "op_first_range_slot", shader, nulls: "absorb" } as const;
    ofRow = apply(op, [...(ofRow ? [ofRow] : []), key, parameter(lowest), word(slots)], types.uint32);
  }
  return ofRow && { count, ofRow, lowest: ranges[0].lowest };
}

const enteringGrid = (rows: number): number => (currentDevice().form === "gpu" ? rows : gridFor(rows, 0));

/** The slots of the first `length` rows. */
export function rangeSlots({ count, ofRow }: KeyRange, rows: Rows, length = rows.length): Slots {
  const entries = DataBuffer.filled(count * 4, 0xff);
  const kernels = shaderFor(formOf("range_slots"), {}, new RowProgram(rows, [ofRow]));
  const { form, workers } = currentDevice();
  const grid = enteringGrid(length);
  if (form === "gpu") {
    for (const [first, slots] of cachedParts(count, 4, length))
      kernels.run("enter_rows", grid, { entries, first_slot: first, slots });
  } else {
    const shared = count < length / 16;
    kernels.run("enter_rows", shared ? grid : Math.min(grid, workers), { entries, shared, rows: length });
  }
  return { count, entries, rowMask: MAX_ROWS };
}

/**
 * Whether the rows spread evenly enough over the range for a GPU to add to a cell for each slot. Atomics on one line
 * of its cache, which holds 16 cells, take turns.
 */
export function isSpread({ ofRow }: KeyRange, rows: Rows): boolean {
  const line = apply({ name: "op_line_of_slot", shader }, [ofRow], types.uint32);
  const { kept, heaviest } = sampleKeys(new KeyProgram([line], rows));
  return heaviest <= Math.max(32, kept / 500);
}

/** Guesses at the number of distinct keys, from how many a sample holds once and twice. The likeliest comes first. */
export function estimates(program: KeyProgram): number[] {
  if (program.rows.length < FEWEST_SAMPLED_ROWS) return [];
  const { spacing, kept, seen, once, twice } = sampleKeys(program);
  // New keys come ever more rarely, and at the sample's end they came at the rate of those seen once (Good and Turing).
  const most = seen + (once + 8) * spacing;
  // Chao's estimate is right for keys of equal weight, and far too low for skewed ones. Those have fewer rows among
  // the keys seen once than a Poisson law with this many pairs would give.
  const even = once >= 0.95 * kept * Math.exp((-2 * twice) / (once + 1));
  if (even) return [Math.min(most, seen + (once * once) / (2 * twice + 2)), most];
  // Where most rows repeat a key, a CPU gains more from its memos than it risks by a second try.
  return currentDevice().form === "cpu" && once < kept / 2 ? [Math.min(most, MOST_MEMO_KEYS), most] : [most];
}

/** Room for each CPU thread to remember the keys that it meets, if it will meet them often and they are small. */
function memoFor(
  keys: readonly RowExpr[],
  distinct: number | undefined,
  rows: number,
): { bytes: number; count: number } | undefined {
  const { form, workers } = currentDevice();
  if (form !== "cpu" || !distinct || distinct > MOST_MEMO_KEYS || distinct * workers > rows / 4) return undefined;
  const wordsOf = ({ type }: RowExpr): number =>
    ctypeOf(type) === "Bytes" ? 2 : Math.max(1, Math.ceil(widthOf(type) / 8));
  const words = keys.reduce((sum, key) => sum + wordsOf(key), 0);
  if (words > MOST_MEMO_WORDS) return undefined;
  const memos = Math.ceil(Math.max(3 * distinct, Math.min(16 * distinct, 2 ** 16)));
  return { bytes: workers * (memos + MEMO_PROBES) * (words + 1) * 8, count: memos };
}

/** The table is sized from an estimate. If it fills up, the pass stops and starts again with a larger one. */
export function hashSlots(program: KeyProgram, slotOfRow?: DataBuffer, guesses = estimates(program)): Slots {
  const { keys, rows } = program;
  const rowMask = 2 ** (32 - Math.clz32(rows.length)) - 1;
  const slotsFor = (keys: number): number =>
    Math.ceil(Math.min(MAX_ROWS, Math.max(16, 2 * keys, Math.min(16 * keys, CACHED_SLOTS, 4 * rows.length))));
  const forAll = slotsFor(rows.length);
  const smaller = guesses.map(slotsFor);
  for (let tried = 0; ; ) {
    const count = smaller.find((size) => size > 2 * tried && size < forAll * 0.75) ?? forAll;
    const entries = DataBuffer.filled(count * 4, 0xff);
    const full = count < forAll ? DataBuffer.filled(4, 0) : undefined;
    const args = { entries, full, slot_of_row: slotOfRow, slots: count, row_mask: rowMask, rows: rows.length };
    const memos = slotOfRow && tried === 0 ? memoFor(keys, guesses[0], rows.length) : undefined;
    const constants = { MEMO_PROBES, PREFETCHES: guesses[0] > MOST_CACHED_KEYS };
    const remembering = memos && program.typedShader("cpu/memo_slots", { constants });
    const memo = remembering && { memo: DataBuffer.filled(memos.bytes, 0), memos: memos.count };
    (remembering ?? program.shader(formOf("hash_slots"))).run("enter_rows", enteringGrid(rows.length), {
      ...args,
      ...memo,
    });
    memo?.memo.discard();
    if (!full || full.view().getUint32(0, true) === 0) {
      program.finish();
      return { count, entries, rowMask };
    }
    entries.discard();
    tried = count;
  }
}

/** How many slots have a row. */
export function takenSlots({ count, entries }: Slots): number {
  const value = apply(
    { name: "op_is_taken", shader },
    [column(arrayData(types.uint32, count, [entries]))],
    types.uint64,
  );
  return Number(reduceToHost([{ op: "add", value }], { length: count })[0]);
}
