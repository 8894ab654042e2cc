// The build side of an as-of join: its rows in order of their groups and keys. Neither side has to come sorted.

import { type ArrayData, arrayData, MAX_ROWS, retyped } from "../../arrow/data.js";
import { widthOf } from "../../arrow/layout.js";
import { type DataType, isTemporal, types } from "../../arrow/type.js";
import { at } from "../../device/arguments.js";
import { DataBuffer } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { Shader } from "../../device/shader.js";
import { rowsPerBlock } from "../../primitives/columns/concatenate-buffers.js";
import { evaluate } from "../../primitives/evaluate.js";
import { mapValues } from "../../primitives/map.js";
import { bothTrue, converted, isValid } from "../../primitives/rows/basic-ops.js";
import { apply, column, lookup, parameter, type RowExpr, word } from "../../primitives/rows/row-expr.js";
import { scan } from "../../primitives/scan.js";
import { markedRows } from "../../primitives/scatter.js";
import { sortByGroup, sortRows } from "../../primitives/sort/sort.js";
import { JoinTable } from "./join-table.js";
import type { Side } from "./match.js";
import { inOrder, isAscending, isFloatKey, OrderWords, SearchedWords, withoutNulls } from "./ordered-keys.js";

export const ASOF_STRATEGIES = ["backward", "forward", "nearest"] as const;

export interface AsofRules {
  readonly strategy: (typeof ASOF_STRATEGIES)[number];
  /** Whether a row can match one with an equal key. */
  readonly takesEqual: boolean;
  /** The greatest distance between matching keys: a number for floats, and otherwise a bigint in the keys' own unit. */
  readonly tolerance?: number | bigint;
}

/** The tolerance as the shader compares it. */
function toleranceWord({ tolerance }: AsofRules): bigint {
  if (typeof tolerance === "number") return new BigUint64Array(Float64Array.of(Math.abs(tolerance)).buffer)[0];
  const most = 2n ** 64n - 1n;
  return tolerance !== undefined && tolerance < most ? tolerance : most;
}

/** Consecutive numbers for the build side's combinations of the keys that must be equal. */
class GroupNumbers {
  readonly count: number;
  readonly held: unknown;
  readonly #table: JoinTable;
  /** The group of each of the join table's numbers, which have gaps. */
  readonly #groups: ArrayData;
  readonly ofBuild: ArrayData;

  constructor(build: Side, keyTypes: readonly DataType[]) {
    const { keys, length } = build;
    this.#table = new JoinTable(build, keyTypes, length, false);
    const { limit } = this.#table;
    const numbers = column(evaluate(this.#table.numberOf(keys, length), length));
    const used = markedRows(numbers, parameter(true, types.bool), { length }, limit);
    const { offsets, total } = scan(mapValues(converted(column(used), types.uint32), { length: limit }), types.uint32);
    [this.#groups, this.count] = [offsets, Math.max(1, total())];
    this.ofBuild = mapValues(lookup(offsets, numbers), { length });
    this.held = [this.#table.held, offsets];
  }

  /** Null where the build side lacks the keys. */
  of({ keys, length }: Side): RowExpr {
    return lookup(this.#groups, this.#table.numberOf(keys, length));
  }
}

export class AsofTable {
  /** The buffers that `rowsOf` reads, for the caller to retain. */
  readonly held: unknown;
  readonly #groups?: GroupNumbers;
  readonly #order: OrderWords;
  readonly #words: SearchedWords;
  readonly #rows?: ArrayData;

  /** `key` has the same type on both sides. `by` are the keys that must be equal, as `byTypes`. */
  constructor(key: RowExpr, by: Side, byTypes: readonly DataType[]) {
    const { length } = by;
    const numbers = by.keys.length > 0 ? new GroupNumbers(by, byTypes) : undefined;
    this.#order = new OrderWords(key, length, key.type);
    const all = mapValues(this.#order.of(key, length), { length });
    let arranged = withoutNulls(numbers ? [all, numbers.ofBuild] : [all]);
    const [words, groups] = arranged.columns;
    if (!isAscending(words)) {
      const keys = arranged.columns.toReversed().map((data) => ({ value: column(data) }));
      arranged = inOrder(arranged, sortRows(keys, words.length).rows);
    } else if (numbers) {
      arranged = inOrder(arranged, sortByGroup(column(groups), numbers.count, { length: words.length }).rows);
    }
    this.#words = new SearchedWords(arranged.columns[0], numbers && column(arranged.columns[1]), numbers?.count);
    [this.#groups, this.#rows] = [numbers, arranged.rows];
    this.held = [numbers?.held, this.#order.sorted, this.#words.parts, this.#rows];
  }

  /** The build row that each probe row matches as uint32, or null. */
  rowsOf(key: RowExpr, by: Side, rules: AsofRules): ArrayData {
    const { length } = by;
    const groups = this.#groups;
    // Times and other signed keys of 64 bits differ from their words only in the top bit, and are read where they lie.
    const isLong = key.type.id === "int64" || (isTemporal(key.type) && widthOf(key.type) === 8);
    const needles = isLong
      ? retyped(evaluate(key, length), types.uint64)
      : mapValues(this.#order.of(key, length), { length });
    const ids = groups && mapValues(groups.of(by), { length });
    const constants = {
      FLOAT: isFloatKey(key.type),
      GROUPED: groups !== undefined,
      LOOKS_BACK: rules.strategy !== "forward",
      LOOKS_AHEAD: rules.strategy !== "backward",
    };
    const matches = DataBuffer.allocate(length * 4);
    // A CPU's block starts without knowing any group's last match, so it must be long enough to meet each group often.
    const block = groups && currentDevice().form === "cpu" ? 2 ** 16 : rowsPerBlock();
    const args = {
      ...this.#words.parts,
      sources: this.#rows?.buffers[0],
      needles: at(needles.buffers[0], needles.offset * 8),
      flip: isLong ? 2n ** 63n : 0n,
      groups: ids?.buffers[0],
      last_group: (groups?.count ?? 1) - 1,
      matches,
      tolerance: toleranceWord(rules),
      takes_equal: Number(rules.takesEqual),
      rows: length,
      block,
    };
    new Shader("common/asof", { constants }).run("asof", Math.ceil(length / block), args, block);
    const rows = column(arrayData(types.uint32, length, [matches]));
    const found = apply({ name: "op_not_equal", shader: "core/compare" }, [rows, word(MAX_ROWS)], types.bool);
    const hasKeys = bothTrue(isValid(column(needles)), isValid(column(ids ?? needles)));
    return arrayData(types.uint32, length, [matches], mapValues(bothTrue(found, hasKeys), { length }).buffers[0]);
  }
}
