// Radix select: the rows at some places of the sorted order, without sorting the rest. Histograms of the keys' leading
// bits close in on those places, and only the few rows that are left get sorted.

import { type ArrayData, checkRows } from "../../arrow/data.js";
import { bitmapBytes, widthOf } from "../../arrow/layout.js";
import { types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { formOf, Shader } from "../../device/shader.js";
import { Selection } from "../compact.js";
import { gather } from "../gather.js";
import { FEW_ROWS, gridFor, LANES } from "../grid.js";
import { mapValues } from "../map.js";
import { atRows } from "../rows/lower.js";
import { scaled } from "../rows/positions.js";
import { apply, column, parameter, position, type RowExpr } from "../rows/row-expr.js";
import { RowProgram } from "../rows/row-program.js";
import { shaderFor } from "../tiers/choose.js";
import { radixSort } from "./radix-sort.js";
import { type SortKey, storeKeys } from "./sort-keys.js";
import { sortStored } from "./sort-stored.js";
import { leadingWord, type Packed, WordPacker } from "./sort-words.js";
import { type StoredKey, wordKey } from "./stored-keys.js";

const shader = "keys/bins";
/** As in rows/keys/bins.metal. */
const BIN_BITS = 12;
const BINS = 2 ** BIN_BITS;
const SAMPLE_ROWS = 16384;
/** With more levels than this, their passes cost more than histograms do. */
const MOST_BANDS = 5;
const HIGHEST_WORD = 2n ** 64n - 1n;

/** The words from `low` to `high`, of which there are `count`, after `before` smaller ones. */
interface Range {
  readonly low: bigint;
  readonly high: bigint;
  readonly before: number;
  readonly count: number;
}

export class Selector {
  readonly #packed: Packed;
  readonly #histograms = new Map<string, DataView>();

  constructor(
    readonly keys: readonly StoredKey[],
    readonly length: number,
  ) {
    this.#packed = new WordPacker(keys.map((key) => wordKey(key))).pack(length, 64, 64);
  }

  get word(): RowExpr {
    return this.#packed.word;
  }

  /** A range that holds the row at `place`, and few others unless they tie with it. */
  around(place: number): Range {
    let { bits } = this.#packed;
    let [low, before, count] = [0n, 0, this.length];
    // On the CPU, sorting a row costs some dozens of times what counting it does. On a GPU, a sort's launches cost more
    // than another count of all rows.
    const enough = Math.max(FEW_ROWS, currentDevice().form === "cpu" ? this.length / 64 : 0);
    while (bits > 0 && count > enough) {
      bits = Math.max(0, bits - BIN_BITS);
      const counts = this.#histogram(low, bits);
      for (let bin = 0; ; bin++) {
        count = counts.getUint32(bin * 4, true);
        if (place < before + count) {
          low += BigInt(bin) << BigInt(bits);
          break;
        }
        before += count;
      }
    }
    return { low, high: low + (1n << BigInt(bits)) - 1n, before, count };
  }

  /** The rows whose words lie in the range, in order. */
  sorted({ low, high }: Pick<Range, "low" | "high">): ArrayData {
    const rows = rowsWithin(this.word, low, high, this.length);
    if (low === high && this.#packed.exact) return rows;
    return pick(rows, sortStored(keysAt(this.keys, rows), rows.length).rows);
  }

  #histogram(low: bigint, shift: number): DataView {
    const { length } = this;
    let known = this.#histograms.get(`${low} ${shift}`);
    if (known) return known;
    const bin = apply({ name: "op_bin_of", shader }, [this.word, parameter(low), parameter(shift)], types.uint32);
    const program = new RowProgram({ length }, [bin]);
    const { form, workers } = currentDevice();
    const tiles = form === "gpu" ? program.tiles : 1;
    const counts = DataBuffer.filled(BINS * 4, 0);
    const grid = Math.min(gridFor(length, tiles * LANES, 2 ** 18), form === "gpu" ? workers : length);
    shaderFor(formOf("histogram"), { constants: { TILES: tiles } }, program).run("count_bins", grid, {
      counts,
      rows: length,
    });
    known = new DataView(counts.bytes().slice().buffer);
    this.#histograms.set(`${low} ${shift}`, known);
    return known;
  }
}

export const pick = (data: ArrayData, places: ArrayData): ArrayData => gather(data, column(places), places.length);

export const keysAt = (keys: readonly StoredKey[], rows: ArrayData): StoredKey[] =>
  keys.map((key) => ({ ...key, data: pick(key.data, rows) }));

export function rowsWithin(word: RowExpr, low: bigint, high: bigint, length: number): ArrayData {
  const within = apply({ name: "op_word_within", shader }, [word, parameter(low), parameter(high)], types.bool);
  return Selection.of({ length, predicates: [within] }).indices();
}

/** The leading words of evenly spread rows. */
class Sample {
  readonly word: RowExpr;
  readonly stride: number;
  readonly keys: StoredKey[];
  readonly #words: DataBuffer;

  constructor(key: StoredKey, length: number) {
    this.word = leadingWord(wordKey(key));
    // An odd stride does not fall into step with data whose period is a power of two.
    this.stride = (Math.floor(length / SAMPLE_ROWS) - 1) | 1;
    const words = mapValues(atRows(this.word, length, scaled(position, this.stride)), { length: SAMPLE_ROWS });
    this.#words = words.buffers[0];
    this.keys = storeKeys([{ value: column(words) }], SAMPLE_ROWS);
  }

  wordIn(row: number): bigint {
    return this.#words.view(row * 8, 8).getBigUint64(0, true);
  }
}

/** Counts of a column's rows, and those that lie in a band of its order. */
interface Band {
  /** Neither null nor NaN. */
  readonly ordered: number;
  readonly valid: number;
  readonly before: number;
  readonly within: Selection;
}

/** The bands that a sample suggests hold the values from one level to another (Floyd and Rivest), in a pass each. */
function likelyBands(
  key: StoredKey,
  length: number,
  spans: readonly (readonly [first: number, last: number])[],
): Band[] {
  const sample = new Sample(key, length);
  const order = sortStored(sample.keys, SAMPLE_ROWS).rows;
  // Nulls and NaNs have the highest word.
  let values = 0;
  for (let step = SAMPLE_ROWS; step >= 1; step /= 2) {
    if (values + step <= SAMPLE_ROWS && sample.wordIn(readRow(order, values + step - 1)) < HIGHEST_WORD) values += step;
  }
  // Three standard deviations of a sampled median's place.
  const margin = 1.5 * Math.sqrt(values);
  const rowAt = (place: number): number =>
    place > 0 && place < values ? readRow(order, place) * sample.stride : length;
  return spans.map(([first, last]) =>
    bandBetween(key, length, rowAt(Math.floor(first * values - margin)), rowAt(Math.ceil(last * values + margin))),
  );
}

/** The band from the value in one row to that in another. A row past the end leaves that side open. */
function bandBetween(key: StoredKey, length: number, lowRow: number, highRow: number): Band {
  const [mask, counts] = [DataBuffer.allocate(bitmapBytes(length)), DataBuffer.filled(12, 0)];
  const kernels = new Shader("cpu/band", {}, new RowProgram({ length }, [column(key.data)]));
  kernels.run("mark_band", gridFor(length, 0), {
    low_row: lowRow,
    high_row: highRow,
    mask,
    counts,
    rows: length,
  });
  const [ordered, valid, before] = [0, 4, 8].map((at) => counts.view().getUint32(at, true));
  return { ordered, valid, before, within: new Selection(mask, length) };
}

function readRow(rows: ArrayData, place: number): number {
  return rows.buffers[0].view((rows.offset + place) * 4, 4).getUint32(0, true);
}

/** Finds rows by their places in a column's stable, ascending sort. */
export interface PlaceFinder {
  /** Present if they came for free. */
  readonly counts?: Pick<Band, "ordered" | "valid">;
  rowsAt(places: readonly number[]): number[];
}

/** The places will be near these `levels`, which are shares of the values that are neither null nor NaN. */
export function placeFinder(value: RowExpr, length: number, levels: readonly number[]): PlaceFinder {
  checkRows(length, "A column");
  const keys = storeKeys([{ value }], length);
  const [first, last] = [Math.min, Math.max].map((best) => levels.reduce((x, y) => best(x, y), levels[0]));
  // On a GPU, the sample's launches would cost more than the passes that it saves.
  const samples =
    currentDevice().form === "cpu" && length >= 32 * SAMPLE_ROWS && keys.some(({ data }) => widthOf(data.type) <= 8);
  const spans = last - first < 1 / 64 ? [[first, last] as const] : levels.map((level) => [level, level] as const);
  if (!(samples && first >= 0 && last <= 1 && spans.length <= MOST_BANDS))
    return { rowsAt: (places) => selectPlaces(keys, length, places) };

  const bands = likelyBands(keys[0], length, spans);
  const rowsAt = (places: readonly number[]): number[] => {
    const found = new Map<number, number>();
    for (const { before, within } of bands) {
      const own = places.filter((place) => !found.has(place) && place >= before && place - before < within.count);
      if (own.length === 0 || within.count >= length / 8) continue;
      const rows = within.indices();
      const shifted = own.map((place) => place - before);
      for (const [n, place] of selectPlaces(keysAt(keys, rows), rows.length, shifted).entries())
        found.set(own[n], readRow(rows, place));
    }
    const missed = places.filter((place) => !found.has(place));
    for (const [n, row] of missed.length > 0 ? selectPlaces(keys, length, missed).entries() : [])
      found.set(missed[n], row);
    return places.map((place) => found.get(place) as number);
  };
  return { counts: bands[0], rowsAt };
}

function selectPlaces(keys: readonly StoredKey[], length: number, places: readonly number[]): number[] {
  // Each place far from the others costs a pass or two, and a sort about twenty.
  if (length <= FEW_ROWS || places.length > 16) {
    const { rows } = sortStored(keys, length);
    return places.map((place) => readRow(rows, place));
  }
  const selector = new Selector(keys, length);
  const sorted = new Map<bigint, ArrayData>();
  return places.map((place) => {
    const range = selector.around(place);
    const rows = sorted.get(range.low) ?? selector.sorted(range);
    sorted.set(range.low, rows);
    return readRow(rows, place - range.before);
  });
}

/** All rows, with the one at `place` where a sort would put it and no later one before it. Nulls and NaNs stay together. */
export function partitionRows(key: SortKey, length: number, place: number): ArrayData {
  checkRows(length, "A column");
  const keys = storeKeys([key], length);
  if (length <= FEW_ROWS || keys.length === 0) return sortStored(keys, length).rows;
  const selector = new Selector(keys, length);
  const range = selector.around(place);
  const args = [wordKey(keys[0]).words[0], selector.word, parameter(range.low), parameter(range.high)];
  const { rows } = radixSort(apply({ name: "op_side_of", shader }, args, types.uint32), length, 4);
  rows.buffers[0].copyFrom(range.before * 4, selector.sorted(range).buffers[0], 0, range.count * 4);
  return rows;
}
