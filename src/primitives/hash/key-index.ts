// Looking values up in a column: the probing side of the hash table, for set lookups and joins.

import type { ArrayData } from "../../arrow/data.js";
import { layoutOf, widthOf } from "../../arrow/layout.js";
import { types } from "../../arrow/type.js";
import { at } from "../../device/arguments.js";
import { evaluate } from "../evaluate.js";
import { copyBytes } from "../map-bytes.js";
import { nullsOf } from "../rows/accessors.js";
import { isValid } from "../rows/basic-ops.js";
import { ctypeOf } from "../rows/ctype.js";
import { apply, column, parameter, type RowExpr, table, word } from "../rows/row-expr.js";
import type { Rows } from "../rows/row-program.js";
import { KeyProgram } from "./key-program.js";
import { hashSlots, isIntegerKey, placesOf, rangeOf, rangeSlots, type Slots, takenSlots } from "./slots.js";

/** A range of this many slots stays in a cache, however few keys lie in it. */
const CACHED_RANGE = 2 ** 20;
/** Comparing a key with so many others costs no more than hashing it. */
const MOST_SEARCHED_KEYS = 4;

export interface KeyIndex {
  /** The first row that has this key, as uint32, or null. The key has the build side's shader type. */
  find(key: RowExpr): RowExpr;
  /** Counts the distinct keys. */
  distinct(): number;
  /** The buffers that `find` reads, which whoever keeps the index must retain. */
  readonly held: unknown;
}

/** A column that the row functions of rows/keys/slots.metal can read through plain pointers. */
function stored(key: RowExpr, rows: number): [ArrayData, RowExpr[]] {
  let data = evaluate(key, rows);
  const isBytes = ctypeOf(key.type) === "Bytes";
  if (isBytes && layoutOf(data.type).kind !== "bytes") {
    data = copyBytes(apply({ name: "op_identity", shader: "core/basic" }, [column(data)], types.large_binary), rows);
  }
  const { buffers, offset, type } = data;
  const element = !isBytes ? ctypeOf(type) : widthOf(type) === 8 ? "long" : "int";
  const values = table(element, () => at(buffers[0], offset * widthOf(type)));
  return [data, isBytes ? [values, table("uchar", () => buffers[1])] : [values]];
}

function indexOver(slots: Slots, name: string, more: readonly RowExpr[], keys?: ArrayData): KeyIndex {
  const op = { name, shader: "keys/slots", nulls: "make", guarded: name === "op_find_hashed" } as const;
  const args = [table("uint", () => slots.entries), word(slots.count), ...more];
  return {
    find: (key) => apply(op, [key, ...args], types.uint32),
    distinct: () => takenSlots(slots),
    held: [slots, keys],
  };
}

/** An index of the valid values of one of `keysOf`'s keys, which about `probes` values will be looked up in. */
export function indexKeys(key: RowExpr, length: number, probes: number): KeyIndex {
  const validIn = (value: RowExpr): Rows => ({ length, predicates: [isValid(value)] });
  const most = Math.max(4096, 8 * length, Math.min(probes, CACHED_RANGE));
  const range = isIntegerKey(key) ? rangeOf([key], placesOf([key], validIn(key)), most) : undefined;
  if (range) return indexOver(rangeSlots(range, validIn(key)), "op_find_in_range", [parameter(range.lowest)]);
  const [data, pointers] = stored(key, length);
  const values = column(data);
  if (length <= MOST_SEARCHED_KEYS && !nullsOf(data)) {
    const op = { name: "op_find_among", shader: "keys/slots", nulls: "make", guarded: true } as const;
    return {
      find: (wanted) => apply(op, [wanted, word(length), ...pointers], types.uint32),
      distinct: () => takenSlots(hashSlots(new KeyProgram([values], validIn(values)))),
      held: data,
    };
  }
  const slots = hashSlots(new KeyProgram([values], validIn(values)));
  return indexOver(slots, "op_find_hashed", [word(slots.rowMask), ...pointers], data);
}
