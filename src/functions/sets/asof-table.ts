// The build side of an as-of join: its rows in order of their groups and keys. Neither side has to come sorted.

import type { ArrayData } from "../../arrow/data.js";
import { type DataType, types } from "../../arrow/type.js";
import { evaluate } from "../../primitives/evaluate.js";
import { mapValues } from "../../primitives/map.js";
import { converted } from "../../primitives/rows/basic-ops.js";
import { apply, column, lookup, parameter, type RowExpr, word } from "../../primitives/rows/row-expr.js";
import { scan } from "../../primitives/scan.js";
import { markedRows } from "../../primitives/scatter.js";
import { sortByGroup, sortRows } from "../../primitives/sort/sort.js";
import { JoinTable } from "./join-table.js";
import type { Side } from "./match.js";
import { inOrder, isAscending, isFloatKey, OrderWords, SearchedWords, shader, withoutNulls } from "./ordered-keys.js";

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
    const used = markedRows(numbers, parameter(true, types.bool), length, limit);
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
    this.held = [numbers?.held, this.#order.sorted, this.#words.held, this.#rows];
  }

  /** The build row that each probe row matches as uint32, or null. */
  rowsOf(key: RowExpr, by: Side, rules: AsofRules): ArrayData {
    const { length } = by;
    const groups = this.#groups;
    const args = [
      ...this.#words.args,
      this.#order.of(key, length),
      groups ? column(mapValues(groups.of(by), { length })) : word(0),
      word((groups?.count ?? 1) - 1),
      parameter(rules.takesEqual, types.bool),
      parameter(toleranceWord(rules)),
    ];
    const templates = [`ASOF_${rules.strategy.toUpperCase()}`, isFloatKey(key.type)];
    const place = apply({ name: "op_asof_place", shader, templates, nulls: "make", heavy: true }, args, types.uint32);
    return mapValues(this.#rows ? lookup(this.#rows, place) : place, { length });
  }
}
