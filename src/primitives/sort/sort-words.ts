// Packs the leading bits of sort keys into one word. Only bits that vary count, so constant digits cost no pass, and
// several narrow keys sort as one.

import { types } from "../../arrow/type.js";
import { withFixedShape } from "../../device/tiers.js";
import { type Fold, reduceToHost } from "../reduce.js";
import { atRows } from "../rows/lower.js";
import { apply, parameter, type RowExpr } from "../rows/row-expr.js";

/** A key as kernels compare it: its class, words that are null where they say nothing, and then perhaps a string. */
export interface WordKey {
  readonly words: readonly RowExpr[];
  readonly text?: RowExpr;
  /** All ones if the string is in descending order, and otherwise zero. */
  readonly flip: RowExpr;
  readonly descending?: boolean;
  readonly nullsFirst?: boolean;
}

/** Rows that earlier words left tied. */
export interface Ties {
  /** The length of the keys. */
  readonly keyRows: number;
  /** For each tied row: its number, that of the one before it, and whether it is the first of its run. */
  readonly row: RowExpr;
  readonly before: RowExpr;
  readonly startsRun: RowExpr;
}

export interface Packed {
  /** A uint64 that never falls as the keys rise. */
  readonly word: RowExpr;
  readonly bits: number;
  /** Whether equal words mean equal keys. */
  readonly exact: boolean;
}

/** The bits of `word - base` that tell rows apart. Only a string's may have gaps. */
interface Field {
  readonly word: RowExpr;
  readonly mask: bigint;
  readonly base: bigint;
  readonly gaps: boolean;
}

interface Measured {
  readonly fields: Field[];
  /** False if a string goes on past its fields. */
  readonly complete: boolean;
}

const shader = "keys/order";
/** Where each word of a string that one round looks at starts. */
const WINDOW = [0, 8, 16];
const WINDOW_BYTES = 24;
const ALL_ONES = 2n ** 64n - 1n;

const widthOfBits = (x: bigint): number => (x === 0n ? 0 : x.toString(2).length);
const lowestBit = (x: bigint): number => Math.max(0, widthOfBits(x & -x) - 1);
const countBits = (x: bigint): number => x.toString(2).replaceAll("0", "").length;
/** Ones from the highest bit of `top` down to the lowest of `bottom`. */
const spanning = (top: bigint, bottom: bigint): bigint =>
  bottom === 0n ? 0n : (1n << BigInt(widthOfBits(top))) - (bottom & -bottom);

const wordOp = (name: string, args: RowExpr[], nulls?: "absorb"): RowExpr =>
  apply({ name, shader, nulls }, args, types.uint64);

const textSize = (text: RowExpr, most: bigint, flip: RowExpr): RowExpr =>
  wordOp("op_text_order_size", [text, parameter(most), flip]);

function wordsAt({ words, text, flip }: WordKey, depth: bigint): RowExpr[] {
  if (!text) return [...words];
  const window = WINDOW.map((start) => wordOp("op_text_order_word", [text, parameter(depth + BigInt(start)), flip]));
  // Past the window, a size says nothing of order.
  return [...words, ...window, textSize(text, depth + BigInt(WINDOW_BYTES), flip)];
}

const inWindow = ({ words }: WordKey, n: number): boolean => n >= words.length && n < words.length + WINDOW.length;

function longestText({ text }: WordKey): Fold[] {
  return text ? [{ op: "max", value: textSize(text, ALL_ONES, parameter(0)) }] : [];
}

/** The mask's highest `count` bits. */
function leading(mask: bigint, count: number): bigint {
  let kept = mask;
  for (let extra = countBits(mask) - count; extra > 0; extra--) kept &= kept - 1n;
  return kept;
}

/** A uint64 that never falls as the key rises. It needs no look at the data, but wastes bits. */
export function leadingWord(key: WordKey): RowExpr {
  const args = [...wordsAt(key, 0n).slice(0, 2), parameter(key.nullsFirst ? 3 : 0)];
  return apply({ name: "op_leading_word", shader: "keys/bins", nulls: "absorb" }, args, types.uint64);
}

export class WordPacker {
  /** What the first round took from each word. Later rounds take the same, so that they go on where it stopped. */
  readonly #bases = new Map<RowExpr, bigint>();

  constructor(readonly keys: readonly WordKey[]) {}

  /** Up to `room` bits for each of `length` rows, or up to `textRoom` once a string is reached. */
  pack(length: number, room: number, textRoom: number, ties?: Ties): Packed {
    const taken: Field[] = [];
    let [bits, limit, exact] = [0, room, true];
    for (const key of this.keys) {
      exact &&= bits < limit;
      if (!exact) break;
      if (key.text) limit = textRoom;
      const { fields, complete } = ties ? this.#measureTies(key, length, ties) : this.#measure(key, length);
      for (const field of fields) {
        const mask = leading(field.mask, limit - bits);
        exact &&= complete && mask === field.mask;
        bits += countBits(mask);
        taken.push({ ...field, mask });
      }
    }

    let place = bits;
    const word = taken.reduce((packed, { word, mask, base, gaps }) => {
      place -= countBits(mask);
      const where = gaps ? [mask, place % 64] : [base, mask, lowestBit(mask), place % 64];
      const args = [packed, word, ...where.map((value) => parameter(value))];
      return wordOp(gaps ? "op_pack_bits" : "op_pack_range", args, "absorb");
    }, ZERO);
    return { word, bits, exact };
  }

  #measure(key: WordKey, length: number): Measured {
    const words = wordsAt(key, 0n);
    const folds = words.flatMap((value, n): Fold[] => [
      { op: "or", value },
      { op: "or", value: wordOp("op_complement", [value]) },
      ...(inWindow(key, n) ? [] : (["min", "max"] as const).map((op) => ({ op, value }))),
    ]);
    const found = withFixedShape(() => reduceToHost([...folds, ...longestText(key)], { length }));
    const fields = words.map((word, n): Field => {
      const [ones, zeros, base = 0n, highest] = found.splice(0, inWindow(key, n) ? 2 : 4);
      const varying = ones & zeros;
      if (inWindow(key, n)) return { word, mask: varying, base, gaps: true };
      this.#bases.set(word, base);
      return { word, mask: spanning(highest - base, varying), base, gaps: false };
    });
    return { fields, complete: !key.text || found[0] <= WINDOW_BYTES };
  }

  /** Only what varies within a run counts, so a string is read from the first byte at which some neighbours differ. */
  #measureTies(key: WordKey, length: number, { keyRows, row, before, startsRun }: Ties): Measured {
    const [own, previous] = [row, before].map((index) => {
      const done = new Map<RowExpr, RowExpr>();
      return (expr: RowExpr): RowExpr => atRows(expr, keyRows, index, done);
    });
    let [depth, longest] = [0n, 0n];
    if (key.text) {
      const prefix = wordOp("op_tied_prefix", [own(key.text), previous(key.text), startsRun], "absorb");
      const folds: Fold[] = [{ op: "min", value: prefix }, ...longestText({ ...key, text: own(key.text) })];
      [depth, longest] = reduceToHost(folds, { length });
      if (depth === ALL_ONES) depth = longest;
    }
    const words = wordsAt(key, depth);
    const bases = words.map((word) => this.#bases.get(word) ?? 0n);
    const folds = words.map((word, n): Fold => {
      const args = [own(word), previous(word), startsRun, parameter(bases[n])];
      return { op: "or", value: wordOp("op_tied_difference", args, "absorb") };
    });
    const fields = reduceToHost(folds, { length }).map((varying, n): Field => {
      const gaps = inWindow(key, n);
      return { word: own(words[n]), mask: gaps ? varying : spanning(varying, varying), base: bases[n], gaps };
    });
    return { fields, complete: longest <= depth + BigInt(WINDOW_BYTES) };
  }
}

/** A bare parameter would reach `op_pack_range` without its `Maybe`. */
const ZERO: RowExpr = apply({ name: "op_identity", shader: "core/basic" }, [parameter(0)], types.uint64);
