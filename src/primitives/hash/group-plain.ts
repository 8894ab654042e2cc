// Turns keys into dense group numbers, in order of first appearance, without a sort. Each row first gets a slot: its
// offset in the keys' range if that is narrow, or else a slot of a hash table. Marking the slots' first rows in a
// bitmap then ranks them.

import { type ArrayData, arrayData, MAX_ROWS, retyped } from "../../arrow/data.js";
import { bitmapBytes, widthOf } from "../../arrow/layout.js";
import { integerType, types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { Shader } from "../../device/shader.js";
import { once } from "../../once.js";
import { Selection } from "../compact.js";
import { FEW_ROWS } from "../grid.js";
import { mapValues } from "../map.js";
import { converted, nullUnless } from "../rows/basic-ops.js";
import { atRows } from "../rows/lower.js";
import { stepped } from "../rows/positions.js";
import { apply, column, parameter, position, type RowExpr, table, word } from "../rows/row-expr.js";
import type { Rows } from "../rows/row-program.js";
import { scan } from "../scan.js";
import { markedRows } from "../scatter.js";
import { firstEquals, suitsPartitions } from "./first-equals.js";
import { KeyProgram } from "./key-program.js";
import {
  asCodeBelow,
  estimates,
  hashSlots,
  isIntegerKey,
  isSpread,
  type KeyRange,
  type Places,
  packedKeys,
  placesOf,
  rangeOf,
  rangeSlots,
  type Slots,
} from "./slots.js";

export interface Grouping {
  readonly count: number;
  /** Each kept row's group, as uint32. It is computed when it is first read. */
  readonly ids: RowExpr;
  /** Each group's first row, as uint32. Likewise. */
  readonly firstRows: ArrayData;
  /** Slots indexed by key value, when the keys are dense enough to skip the lookup of each row's group. */
  readonly perfectHash?: () => PerfectHash | undefined;
  /** Each group's key. It is set only if the groups are not in order of first appearance. */
  readonly values?: ArrayData;
}

/** A perfect hash: each key's slot is its offset in the keys' range. Unlike a row's group, its slot takes no lookup. */
export interface PerfectHash {
  readonly count: number;
  /** Each kept row's slot, and each group's, as uint32. */
  readonly ids: RowExpr;
  readonly ofGroup: RowExpr;
}

/** Below this, a pass saved is worth less than the launches that it takes to save it. */
export const MANY_ROWS = 2 ** 18;

const shader = "keys/slots";

function groupingOf(firsts: Selection, makeIds: () => RowExpr): Grouping {
  const ids = once(makeIds);
  return {
    count: firsts.count,
    get ids(): RowExpr {
      return ids();
    },
    get firstRows(): ArrayData {
      return firsts.indices();
    },
  };
}

function entryOf({ entries, count }: Slots, slot: RowExpr, mask: number): RowExpr {
  const args = [table("uint", () => entries), slot, word(count), word(mask)];
  return apply({ name: "op_slot_entry", shader }, args, types.uint32);
}

/** Replaces each slot's first row, which is one of the first `length`, by its group. */
function numberSlots(slots: Slots, ofRow: RowExpr, rows: Rows, length = rows.length): Grouping {
  const args = { entries: slots.entries, row_mask: slots.rowMask };
  const marks = DataBuffer.filled(bitmapBytes(length), 0);
  const kernels = new Shader("common/number_slots");
  kernels.run("mark", slots.count, { ...args, marks });
  const firsts = new Selection(marks, length);
  return groupingOf(firsts, () => {
    kernels.run("number", slots.count, { ...args, mask: marks, starts: firsts.starts });
    const ids = entryOf(slots, ofRow, MAX_ROWS);
    return rows.length < MANY_ROWS ? column(mapValues(ids, rows)) : ids;
  });
}

/** How many of the marks come before `place`, which is taken to be no greater than `most`. */
function rankAmong(marks: DataBuffer, place: RowExpr, most: RowExpr): RowExpr {
  const words = arrayData(types.uint32, marks.size / 4, [marks]);
  const counts = mapValues(apply({ name: "op_bit_count", shader }, [column(words)], types.uint32), words);
  const ranks = scan(counts, types.uint32).offsets.buffers[0];
  const args = [place, most, table("uint", () => marks), table("uint", () => ranks)];
  return apply({ name: "op_group_of", shader }, args, types.uint32);
}

/** The groups, from the first row that has each row's keys. A dropped row has any but its own. */
function numberFirsts(firstOfRow: ArrayData): Grouping {
  const { length } = firstOfRow;
  const first = column(firstOfRow);
  const isFirst = apply({ name: "op_is_own_row", shader }, [first, position], types.bool);
  const marks = mapValues(isFirst, { length }).buffers[0];
  const firsts = new Selection(marks, length);
  return groupingOf(firsts, () => {
    if (firsts.count === length) return column(firstOfRow);
    const ids = mapValues(rankAmong(marks, first, position), { length });
    firstOfRow.buffers[0].discard();
    return column(ids);
  });
}

/** For a table about as long as the rows: each row reads its slot once, and needs no atomic to mark itself. */
function numberRows(slots: Slots, ofRow: RowExpr, rows: Rows): Grouping {
  const firstOfRow = mapValues(entryOf(slots, ofRow, slots.rowMask), rows);
  slots.entries.discard();
  return numberFirsts(firstOfRow);
}

const isLong = (slots: Slots, { length }: Rows): boolean => length >= MANY_ROWS && slots.count > length / 4;

/** Keys that fill their range have usually all appeared early, and then the rest of the rows can change nothing. */
function groupByEarlyRows(range: KeyRange, rows: Rows): Grouping | undefined {
  const start = 20 * range.count + 4096;
  if (start >= rows.length / 4) return undefined;
  const early = numberSlots(rangeSlots(range, rows, start), range.ofRow, rows, start);
  return early.count === range.count ? early : undefined;
}

function groupInRange(range: KeyRange, rows: Rows): Grouping {
  const slots = rangeSlots(range, rows);
  return (isLong(slots, rows) ? numberRows : numberSlots)(slots, range.ofRow, rows);
}

/** Fewer groups than this lie largely in threadgroup memory, and their lookups in the nearest cache. */
const FEWEST_PERFECT_SLOTS = 2 ** 14;

/** Each CPU thread has a copy of this many groups, so the heavy ones need not come first. */
const MOST_CPU_PERFECT_SLOTS = 2 ** 17;

function withPerfectHash(grouping: Grouping, range: KeyRange, rows: Rows): Grouping {
  const { count } = grouping;
  const onGpu = currentDevice().form === "gpu";
  const suits = onGpu ? count >= FEWEST_PERFECT_SLOTS : range.count <= MOST_CPU_PERFECT_SLOTS;
  if (!suits || rows.length < MANY_ROWS || count < range.count / 2) return grouping;
  const perfectHash = once((): PerfectHash | undefined => {
    if (onGpu && !isSpread(range, rows)) return undefined;
    const ofGroup = mapValues(atRows(range.ofRow, rows.length, column(grouping.firstRows)), { length: count });
    return { count: range.count, ids: range.ofRow, ofGroup: column(ofGroup) };
  });
  return Object.assign(grouping, { perfectHash });
}

/**
 * The groups of one key in the order of its values. That needs only a bit for each value, where the order of first
 * appearance needs a word. Undefined where it would gain little, or where a GPU needs its heavy groups to come first.
 */
function groupByValue(key: RowExpr, { hasNull }: Places, range: KeyRange, rows: Rows): Grouping | undefined {
  if (rows.length < MANY_ROWS || range.count < FEWEST_PERFECT_SLOTS) return undefined;
  if (currentDevice().form === "gpu" && !isSpread(range, rows)) return undefined;
  const [marks] = markedRows(range.ofRow, parameter(true, types.bool), rows, range.count).buffers;
  const present = new Selection(marks, range.count);
  const [{ count }, last] = [present, word(range.count - 1)];
  const slot = column(present.indices());
  const value = converted(stepped(slot, range.lowest), integerType(widthOf(key.type), false));
  const isValue = apply({ name: "op_not_equal", shader: "core/compare" }, [slot, last], types.bool);
  const ids = once(() => rankAmong(marks, range.ofRow, last));
  const firstRows = once(() => mapValues(entryOf(rangeSlots(range, rows), slot, MAX_ROWS), { length: count }));
  return {
    count,
    values: retyped(mapValues(hasNull ? nullUnless(value, isValue) : value, { length: count }), key.type),
    perfectHash: () => (count < range.count / 2 ? undefined : { count: range.count, ids: range.ofRow, ofGroup: slot }),
    get ids(): RowExpr {
      return ids();
    },
    get firstRows(): ArrayData {
      return firstRows();
    },
  };
}

function groupFew(keys: readonly RowExpr[], rows: Rows): Grouping {
  const { length } = rows;
  const program = new KeyProgram(keys, rows);
  const [ids, firsts, groups] = [length, length, 1].map((words) => DataBuffer.allocate(words * 4));
  const args = { ids, first_rows: firsts, groups, rows: length };
  program.shader("cpu/group_few", { constants: { FEW_ROWS } }).run("group_few", 1, args);
  program.finish();
  const count = groups.view().getUint32(0, true);
  const firstRows = arrayData(types.uint32, count, [firsts]);
  return { count, ids: column(arrayData(types.uint32, length, [ids])), firstRows };
}

/**
 * The generic kernel for several keys is a few times slower than those for one. So each key that is no integer is first
 * replaced by its own groups, and integers are packed into one if they fit.
 */
function simplerKeys(
  keys: readonly RowExpr[],
  ranges: readonly Places[] | undefined,
  rows: Rows,
): RowExpr[] | undefined {
  if (ranges) return packedKeys(keys, ranges, rows);
  return keys.map((key) => {
    if (isIntegerKey(key)) return key;
    const { ids, count } = groupPlain([key], rows);
    return asCodeBelow(column(mapValues(ids, rows)), count);
  });
}

/** `group` for keys whose types `isPlainKey` accepts. */
export function groupPlain(keys: readonly RowExpr[], { length, predicates }: Rows, inAnyOrder = false): Grouping {
  // Without a `limit`, which would leave some rows unwritten.
  const rows = { length, predicates };
  if (length <= FEW_ROWS && currentDevice().form === "cpu") return groupFew(keys, rows);
  const ranges = keys.every(isIntegerKey) ? placesOf(keys, rows) : undefined;
  const range = ranges && rangeOf(keys, ranges, Math.max(4096, 2 * length));
  if (range) {
    const early = groupByEarlyRows(range, rows);
    const byValue = !early && inAnyOrder && groupByValue(keys[0], ranges[0], range, rows);
    return byValue || withPerfectHash(early ?? groupInRange(range, rows), range, rows);
  }
  const isGeneric = keys.length > 1 && length >= MANY_ROWS && !new KeyProgram(keys, rows).isFused;
  const fewer = isGeneric ? simplerKeys(keys, ranges, rows) : undefined;
  if (fewer) return groupPlain(fewer, rows);
  const program = new KeyProgram(keys, rows);
  const guesses = estimates(program);
  const firsts = suitsPartitions(length, guesses[0] ?? 0) ? firstEquals(program) : undefined;
  if (firsts) return numberFirsts(firsts);
  const slotOfRow = DataBuffer.allocate(length * 4);
  const slots = hashSlots(program, slotOfRow, guesses);
  const ofRow = column(arrayData(types.uint32, length, [slotOfRow]));
  if (!isLong(slots, rows)) return numberSlots(slots, ofRow, rows);
  const grouping = numberRows(slots, ofRow, rows);
  slotOfRow.discard();
  return grouping;
}
