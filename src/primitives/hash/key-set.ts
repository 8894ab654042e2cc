// A set of integer keys as a bitmap over their range. It takes a bit for each possible key, so it stays in a cache where
// a hash table of the same keys would not, and testing a key takes one load and no branch.

import { arrayData } from "../../arrow/data.js";
import { types } from "../../arrow/type.js";
import type { DataBuffer } from "../../device/buffer.js";
import { mapValues } from "../map.js";
import { type Fold, reduceToHost } from "../reduce.js";
import { converted, isValid } from "../rows/basic-ops.js";
import { ctypeOf } from "../rows/ctype.js";
import { apply, column, parameter, type RowExpr, table, word } from "../rows/row-expr.js";
import { scan } from "../scan.js";
import { markedRows } from "../scatter.js";
import { isAllValid } from "./slots.js";

const shader = "keys/key_set";

/** The range of an integer key. Without a valid row, it holds only 0. */
export interface Bounds {
  readonly lowest: bigint;
  /** How many values lie in the range. */
  readonly places: bigint;
  /** How many rows are not null. */
  readonly valid: number;
}

export function boundsOf(key: RowExpr, length: number): Bounds {
  const value = converted(key, ctypeOf(key.type) === "ulong" ? types.uint64 : types.int64);
  const folds: Fold[] = [
    { op: "min", value },
    { op: "max", value },
    ...(isAllValid(key) ? [] : [{ op: "add", value: converted(isValid(key), types.uint64) } as const]),
  ];
  const [lowest, highest, valid = length] = reduceToHost(folds, { length });
  return valid > 0 ? { lowest, places: highest - lowest + 1n, valid: Number(valid) } : NO_KEYS;
}

const NO_KEYS: Bounds = { lowest: 0n, places: 1n, valid: 0 };

/** Whether a bitmap of the range costs little beside the work on `rows` rows. Each word takes about as long as a row. */
export const suitsKeySet = ({ places }: Bounds, rows: number): boolean =>
  places <= Math.min(2 ** 31, Math.max(2 ** 16, 32 * rows));

/** Several integer keys as one uint64: `before` stands for the earlier ones. It is null where `key` is out of bounds. */
export function packedKey(before: RowExpr | undefined, key: RowExpr, { lowest, places }: Bounds): RowExpr {
  const args = [before ?? parameter(0), key, parameter(lowest), parameter(places)];
  return apply({ name: "op_pack_key", shader, nulls: "make" }, args, types.uint64);
}

export class KeySet {
  readonly bits: DataBuffer;
  /** For each word of `bits`, how many keys come before it. */
  readonly ranks: DataBuffer;
  /** The number of distinct keys. */
  readonly count: number;

  constructor(
    key: RowExpr,
    length: number,
    readonly bounds: Bounds,
  ) {
    const place = apply({ name: "op_place_of_key", shader }, [key, parameter(bounds.lowest)], types.uint32);
    [this.bits] = markedRows(place, parameter(true, types.bool), length, Number(bounds.places)).buffers;
    const words = arrayData(types.uint32, this.bits.size / 4, [this.bits]);
    const counts = mapValues(
      apply({ name: "op_bit_count", shader: "keys/slots" }, [column(words)], types.uint32),
      words,
    );
    const { offsets, total } = scan(counts, types.uint32);
    [this.ranks] = offsets.buffers;
    this.count = total();
  }

  /** Whether the key is in the set, or null where the key is. */
  has(key: RowExpr): RowExpr {
    return apply({ name: "op_in_key_set", shader }, this.#arguments(key), types.bool);
  }

  /** The key's place among the distinct keys in ascending order, as uint32, or null if it is not in the set. */
  rankOf(key: RowExpr): RowExpr {
    const args = [...this.#arguments(key), table("uint", () => this.ranks)];
    return apply({ name: "op_rank_in_key_set", shader, nulls: "make" }, args, types.uint32);
  }

  #arguments(key: RowExpr): RowExpr[] {
    const { lowest, places } = this.bounds;
    return [key, table("uint", () => this.bits), parameter(lowest), word(Number(places) - 1)];
  }
}
