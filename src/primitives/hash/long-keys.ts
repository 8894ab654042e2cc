// A GPU hashes and compares each key in one thread, so one very long string would hold up all the others. Such strings
// are cut into pieces, which are numbered as keys of their own, and the numbers stand in for the string.

import { types } from "../../arrow/type.js";
import { currentDevice } from "../../device/current.js";
import { evaluate } from "../evaluate.js";
import { mapValues } from "../map.js";
import { reduceToHost } from "../reduce.js";
import { nullUnless } from "../rows/basic-ops.js";
import { ctypeOf } from "../rows/ctype.js";
import { atRows, lower } from "../rows/lower.js";
import { apply, canFail, column, contains, parameter, position, type RowExpr, table, word } from "../rows/row-expr.js";
import { scan } from "../scan.js";
import { groupPlain } from "./group-plain.js";

const shader = "keys/pieces";
const LONGEST_KEY = 4096;
const PIECE_BYTES = 1024;
/** A column of fewer bytes is not worth a look. */
const FEWEST_BYTES = 2 ** 16;

/** The bytes of a string or binary, as uint64. A null has none. */
export const sizeOf = (key: RowExpr): RowExpr =>
  apply({ name: "op_key_size", shader, nulls: "absorb" }, [key], types.uint64);

/** Whether the current device would be slow on some row of one of `keysOf`'s keys. */
export function hasLongKeys(key: RowExpr, length: number): boolean {
  if (currentDevice().form !== "gpu" || ctypeOf(key.type) !== "Bytes" || contains(key, canFail)) return false;
  const node = lower(key, length);
  if ("data" in node && node.data.buffers.reduce((bytes, { size }) => bytes + size, 0) < FEWEST_BYTES) return false;
  return reduceToHost([{ op: "max", value: sizeOf(node) }], { length })[0] > LONGEST_KEY;
}

/** Keys that are all equal exactly where the given one is, and none of which is long. */
export function shortKeys(key: RowExpr, length: number): RowExpr[] {
  if (!hasLongKeys(key, length)) return [key];
  const limits = [word(LONGEST_KEY), word(PIECE_BYTES)];
  const counts = mapValues(apply({ name: "op_piece_count", shader }, [sizeOf(key), ...limits], types.uint32), {
    length,
  });
  const { offsets, total } = scan(counts, types.uint32);
  counts.buffers[0].discard();
  const starts = table("uint", () => offsets.buffers[0]);
  const pieces = { length: total() };

  const find = { name: "op_row_of_piece", shader, heavy: true };
  const row = column(mapValues(apply(find, [starts, word(length), position], types.uint32), pieces));
  const cut = [atRows(key, length, row), starts, row, position, word(PIECE_BYTES)];
  const ids = evaluate(groupPlain([apply({ name: "op_piece", shader }, cut, types.binary)], pieces).ids, pieces.length);

  const numbers = table("uint", () => ids.buffers[0]);
  const shortened = apply({ name: "op_shortened", shader }, [key, starts, position, numbers], types.binary);
  // A short string may have the same bytes as a long one's numbers.
  return [apply({ name: "op_has_pieces", shader }, [starts, position], types.bool), ...shortKeys(shortened, length)];
}

/** A key to look up in a table that has no long keys. On a GPU a long one becomes null, so that no thread hashes it. */
export function withoutLongKeys(key: RowExpr): RowExpr {
  if (currentDevice().form !== "gpu" || ctypeOf(key.type) !== "Bytes") return key;
  const isShort = apply(
    { name: "op_less_equal", shader: "core/compare" },
    [sizeOf(key), parameter(LONGEST_KEY)],
    types.bool,
  );
  return nullUnless(key, isShort);
}
