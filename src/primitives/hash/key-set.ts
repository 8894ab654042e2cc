// A set of integer keys as a bitmap over their range. It takes a bit for each possible key, so it stays in a cache where
// a hash table of the same keys would not, and testing a key takes one load and no branch.

import { type ArrayData, arrayData } from "../../arrow/data.js";
import { bitmapBytes, widthOf } from "../../arrow/layout.js";
import { integerType, types } from "../../arrow/type.js";
import { at, type Place } from "../../device/arguments.js";
import { DataBuffer } from "../../device/buffer.js";
import { type Arguments, Shader } from "../../device/shader.js";
import { withFixedShape } from "../../device/tiers.js";
import { evaluate } from "../evaluate.js";
import { type Fold, reduceToHost } from "../reduce.js";
import { bitmapStart, nullsOf } from "../rows/accessors.js";
import { converted, isValid } from "../rows/basic-ops.js";
import { ctypeOf } from "../rows/ctype.js";
import { apply, column, parameter, position, type RowExpr, table, word } from "../rows/row-expr.js";
import { scan } from "../scan.js";

const shader = "keys/key_set";

/** The range of an integer key. Without a valid row, it holds only 0. */
export interface Bounds {
  readonly lowest: bigint;
  /** How many values lie in the range. */
  readonly places: bigint;
}

/** A column of integer keys, and what one pass over it shows. */
export interface MeasuredKeys extends Bounds {
  readonly data: ArrayData;
  /** How many rows are not null. */
  readonly valid: number;
  /** Whether every row has a key that is greater than the one before it, as the ids of a table usually are. */
  readonly rises: boolean;
}

const startOf = (data: ArrayData): Place => at(data.buffers[0], data.offset * widthOf(data.type));

/** `isIntegerKey` must accept the key. */
export function measureKeys(key: RowExpr, length: number): MeasuredKeys {
  const stored = evaluate(ctypeOf(key.type) === "bool" ? converted(key, types.uint8) : key, length);
  const ctype = ctypeOf(stored.type);
  const type = integerType(widthOf(stored.type), !ctype.startsWith("u"));
  const data = { ...arrayData(type, length, stored.buffers, nullsOf(stored)), offset: stored.offset };
  const own = column(data);
  const value = converted(own, ctype === "ulong" ? types.uint64 : types.int64);
  const all = table(ctype, () => startOf(data));
  const folds: Fold[] = [
    { op: "min", value },
    { op: "max", value },
    { op: "add", value: converted(isValid(own), types.uint64) },
    { op: "or", value: apply({ name: "op_fails_to_rise", shader }, [own, all, position], types.uint64) },
  ];
  const [lowest, highest, valid, falls] = withFixedShape(() => reduceToHost(folds, { length }));
  if (valid === 0n) return { data, lowest: 0n, places: 1n, valid: 0, rises: false };
  const rises = falls === 0n && Number(valid) === length;
  return { data, lowest, places: highest - lowest + 1n, valid: Number(valid), rises };
}

/** Whether a bitmap of the range costs little beside the work on `rows` rows. Each word takes about as long as a row. */
export const suitsKeySet = ({ places }: Bounds, rows: number): boolean =>
  places <= Math.min(2 ** 31, Math.max(2 ** 16, 32 * rows));

/** Several integer keys as one uint64: `before` stands for the earlier ones. It is null where `key` is out of bounds. */
export function packedKey(before: RowExpr | undefined, key: RowExpr, { lowest, places }: Bounds): RowExpr {
  const args = [before ?? parameter(0), key, parameter(lowest), parameter(places)];
  return apply({ name: "op_pack_key", shader, nulls: "make" }, args, types.uint64);
}

/** Runs an entry of common/key_set.metal, by default for each row of the keys. */
function run(entry: string, { data, lowest, places }: MeasuredKeys, args: Arguments, count = data.length): void {
  new Shader("common/key_set", { types: { Key: ctypeOf(data.type) } }).run(entry, count, {
    keys: startOf(data),
    validity: bitmapStart(data.validity, data),
    shift: data.offset % 8,
    lowest,
    last: Number(places) - 1,
    ...args,
  });
}

export class KeySet {
  readonly bounds: Bounds;
  readonly bits: DataBuffer;
  /** For each word of `bits` that has a key, how many keys come before it. */
  readonly ranks: DataBuffer;
  /** The number of distinct keys. */
  readonly count: number;

  constructor(keys: MeasuredKeys) {
    this.bounds = { lowest: keys.lowest, places: keys.places };
    this.bits = DataBuffer.filled(bitmapBytes(Number(keys.places)), 0);
    if (keys.rises) {
      this.ranks = DataBuffer.filled(this.bits.size, 0);
      run("mark_rising_keys", keys, { new_bits: this.bits, new_ranks: this.ranks });
      this.count = keys.valid;
      return;
    }
    const counts = arrayData(types.uint32, this.bits.size / 4, [DataBuffer.allocate(this.bits.size)]);
    run("mark_keys", keys, { new_bits: this.bits });
    run("count_keys", keys, { bits: this.bits, counts: counts.buffers[0] }, counts.length);
    const { offsets, total } = scan(counts, types.uint32);
    [this.ranks] = offsets.buffers;
    this.count = total();
  }

  /** For each rank, the row that has its key. They must be the keys that the set was made of, and none may repeat. */
  rowsByRank(keys: MeasuredKeys): ArrayData {
    const rows = DataBuffer.allocate(this.count * 4);
    run("store_rows", keys, { bits: this.bits, ranks: this.ranks, rows_by_rank: rows });
    return arrayData(types.uint32, this.count, [rows]);
  }

  /** Whether the key is in the set, or null where the key is. */
  has(key: RowExpr): RowExpr {
    return apply({ name: "op_in_key_set", shader }, this.#arguments(key), types.bool);
  }

  /**
   * The key's place among the distinct keys in ascending order, as uint32. A key that is not in the set gives null, or
   * with `isMember` any place, which spares the kernels that follow a validity bitmap.
   */
  rankOf(key: RowExpr, isMember = false): RowExpr {
    const args = [...this.#arguments(key), table("uint", () => this.ranks)];
    return isMember && this.count > 0
      ? apply({ name: "op_rank_of_member", shader }, [...args, word(this.count - 1)], types.uint32)
      : apply({ name: "op_rank_in_key_set", shader, nulls: "make" }, args, types.uint32);
  }

  #arguments(key: RowExpr): RowExpr[] {
    const { lowest, places } = this.bounds;
    return [key, table("uint", () => this.bits), parameter(lowest), word(Number(places) - 1)];
  }
}
