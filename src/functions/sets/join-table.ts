// The build side of a hash join. It gives each distinct key a number, and knows the build rows that have each number.

import { type ArrayData, arrayData } from "../../arrow/data.js";
import { type DataType, types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { Shader } from "../../device/shader.js";
import { rowsPerBlock } from "../../primitives/columns/concatenate-buffers.js";
import { evaluate } from "../../primitives/evaluate.js";
import { indexKeys } from "../../primitives/hash/key-index.js";
import { type Bounds, KeySet, measureKeys, packedKey, suitsKeySet } from "../../primitives/hash/key-set.js";
import { isPlainKey } from "../../primitives/hash/keys.js";
import { hasLongKeys, withoutLongKeys } from "../../primitives/hash/long-keys.js";
import { isIntegerKey } from "../../primitives/hash/slots.js";
import { mapValues } from "../../primitives/map.js";
import { reduceToHost } from "../../primitives/reduce.js";
import { isValid } from "../../primitives/rows/basic-ops.js";
import { apply, column, lookup, type RowExpr, table, word } from "../../primitives/rows/row-expr.js";
import { scan } from "../../primitives/scan.js";
import { sortByGroup } from "../../primitives/sort/sort.js";
import { countOf } from "../aggregates/nulls.js";
import { comparedKey, matchKeys, type Side } from "./match.js";

const shader = "keys/join";

/** Numbers for the distinct keys of the build side. */
interface Numbering {
  /** Every number is below this. */
  readonly limit: number;
  /** As `JoinTable` has it. */
  numberOf(keys: readonly RowExpr[], length: number, mustMatch?: boolean): RowExpr;
  /** Whether some keys are in several build rows. */
  hasRepeats(): boolean;
  /** For keys that do not repeat, the build row of each number. Absent when each number is that row. */
  readonly rowsByNumber?: () => ArrayData;
  readonly set?: KeySet;
  /** The buffers that `numberOf` reads. */
  readonly held: unknown;
}

function numberOne(key: RowExpr, length: number, probes: number): Numbering {
  const measured = isIntegerKey(key) ? measureKeys(key, length) : undefined;
  if (measured && suitsKeySet(measured, length + probes)) {
    const set = new KeySet(measured);
    return {
      limit: set.count,
      numberOf: ([wanted], _, mustMatch) => set.rankOf(wanted, mustMatch),
      hasRepeats: () => set.count < measured.valid,
      rowsByNumber: measured.rises ? undefined : () => set.rowsByRank(measured),
      set,
      held: set,
    };
  }
  const { find, distinct, held } = indexKeys(key, length, probes);
  const hasRepeats = (): boolean =>
    !measured?.rises && distinct() < (measured?.valid ?? reduceToHost([countOf("valid", key)], { length })[0]);
  return { limit: length, numberOf: ([wanted]) => find(wanted), hasRepeats, held };
}

/** The keys are packed into one integer, each by its place in its range or, if that is too wide, by its own number. */
function numberSeveral(keys: readonly RowExpr[], length: number, probes: number): Numbering {
  const held: unknown[] = [];
  type Reader = (keys: readonly RowExpr[]) => RowExpr;
  const renumbered = (read: Reader): [Reader, Bounds] => {
    const { numberOf, limit, held: own } = numberOne(read(keys), length, probes);
    held.push(own);
    return [(given) => numberOf([read(given)], 0), { lowest: 0n, places: BigInt(Math.max(limit, 1)) }];
  };
  let packed: Reader | undefined;
  let places = 1n;
  for (const [n, key] of keys.entries()) {
    const own = isIntegerKey(key) ? measureKeys(key, length) : undefined;
    const plain: Reader = (given) => given[n];
    const [read, bounds] = own && own.places < 2 ** 32 ? [plain, own] : renumbered(plain);
    if (packed && places * bounds.places >= 2n ** 64n) {
      const [numbers, few] = renumbered(packed);
      [packed, places] = [(given) => packedKey(undefined, numbers(given), few), few.places];
    }
    const before = packed;
    packed = (given) => packedKey(before?.(given), read(given), bounds);
    places *= bounds.places;
  }
  const all = packed as Reader;
  const last = numberOne(column(evaluate(all(keys), length)), length, probes);
  return { ...last, numberOf: (given) => last.numberOf([all(given)], 0), held: [held, last.held] };
}

/** Nested and very long keys have no index that lasts, so each batch of probe rows is numbered beside the build rows. */
function numberTogether(build: Side): Numbering {
  const { length } = build;
  const numberOf = (keys: readonly RowExpr[], rows: number): RowExpr =>
    column(evaluate(matchKeys("join", { keys, length: rows }, build), rows));
  return { limit: length, numberOf, hasRepeats: () => true, held: build.keys };
}

/** Pairs of a probe row and a build row, as uint32. They are in the order of the probe rows, and then of the build rows. */
export interface Pairs {
  readonly probe: ArrayData;
  /** Null for a probe row that is kept without a match. */
  readonly build: ArrayData;
}

/** The pairs that some probe rows make, counted before any is written. */
export interface CountedPairs {
  readonly count: number;
  write(): Pairs;
}

export class JoinTable {
  /** Every key's number is below this. */
  readonly limit: number;
  /** Set when the one key is an integer of a narrow range. */
  readonly keySet?: KeySet;
  /** Whether `rowOf` applies. Otherwise `pairsOf` does. */
  readonly isUnique: boolean;
  /** The buffers that its expressions read, for the caller to retain. */
  readonly held: unknown[];
  readonly #types: readonly DataType[];
  readonly #numbering: Numbering;
  readonly #isPlain: boolean;
  /** The build rows by the numbers of their keys, and if keys repeat, where each number's rows start. */
  readonly #rows?: ArrayData;
  readonly #starts?: ArrayData;

  /**
   * Keys are compared in `keyTypes`, and a null matches nothing. About `probes` rows will be looked up. Without
   * `findsRows`, the table can only number keys.
   */
  constructor({ keys: given, length }: Side, keyTypes: readonly DataType[], probes: number, findsRows: boolean) {
    this.#types = keyTypes;
    const stored = given.map((key, n) => column(evaluate(comparedKey("join", key, keyTypes[n], length), length)));
    this.#isPlain = keyTypes.every(isPlainKey) && !stored.some((key) => hasLongKeys(key, length));
    if (!this.#isPlain) this.#numbering = numberTogether({ keys: stored, length });
    else if (stored.length > 1) this.#numbering = numberSeveral(stored, length, probes);
    else this.#numbering = numberOne(stored[0], length, probes);

    const { limit, set, numberOf, hasRepeats, rowsByNumber, held } = this.#numbering;
    this.limit = limit;
    this.keySet = stored.length === 1 ? set : undefined;
    this.isUnique = findsRows && !hasRepeats();
    if (this.isUnique) this.#rows = rowsByNumber?.();
    else if (findsRows) {
      const numbers = column(evaluate(numberOf(stored, length), length));
      const sorted = sortByGroup(numbers, limit, { length, predicates: [isValid(numbers)] });
      [this.#rows, this.#starts] = [sorted.rows, sorted.offsets];
    }
    this.held = [held, this.#rows, this.#starts];
  }

  /** Whether its expressions can fuse with others, and so be given rows that a predicate drops. */
  get fuses(): boolean {
    return this.#isPlain;
  }

  /**
   * The number of each row's keys as uint32, or null if the build side lacks them. With `mustMatch`, the caller drops such
   * rows, so if there is a `keySet` they may get any number.
   */
  numberOf(keys: readonly RowExpr[], length: number, mustMatch = false): RowExpr {
    return this.#numbering.numberOf(this.#compared(keys, length), length, mustMatch);
  }

  /** True where the build side has the keys, and otherwise false or null. */
  has(keys: readonly RowExpr[], length: number): RowExpr {
    return this.keySet?.has(this.#compared(keys, length)[0]) ?? isValid(this.numberOf(keys, length));
  }

  /** The one build row that has the keys of this number. */
  rowOf(number: RowExpr): RowExpr {
    return this.#rows ? lookup(this.#rows, number) : number;
  }

  /** For probe rows whose keys have these numbers. With `keepsUnmatched`, a row without a match gives one pair too. */
  pairsOf(numbers: ArrayData, keepsUnmatched: boolean): CountedPairs {
    const [rows, starts] = [this.#rows as ArrayData, this.#starts as ArrayData];
    const args = [column(numbers), table("uint", () => starts.buffers[0])];
    const ofProbeRow = (name: string, ...more: RowExpr[]): ArrayData =>
      mapValues(apply({ name, shader, nulls: "absorb" }, [...args, ...more], types.uint32), { length: numbers.length });
    const { offsets, total } = scan(ofProbeRow("op_join_rows", word(Number(keepsUnmatched))), types.uint32);
    const count = total();
    const write = (): Pairs => {
      const [left, right] = [DataBuffer.allocate(count * 4), DataBuffer.allocate(count * 4)];
      const block = rowsPerBlock();
      const inputs = {
        offsets: offsets.buffers[0],
        sources: ofProbeRow("op_run_start").buffers[0],
        rows: numbers.length,
      };
      const all = { ...inputs, matches: rows.buffers[0], left, right, block };
      new Shader("common/join_pairs").run("join_pairs", Math.ceil(count / block), all, block);
      const [probe, build] = [left, right].map((buffer) => arrayData(types.uint32, count, [buffer]));
      if (!keepsUnmatched) return { probe, build };
      const orNull = apply({ name: "op_row_or_null", shader, nulls: "make" }, [column(build)], types.uint32);
      return { probe, build: mapValues(orNull, { length: count }) };
    };
    return { count, write };
  }

  #compared(keys: readonly RowExpr[], length: number): RowExpr[] {
    const compared = keys.map((key, n) => comparedKey("join", key, this.#types[n], length));
    return this.#isPlain ? compared.map(withoutLongKeys) : compared;
  }
}
