// The build side of a join on inequalities. It rules out most pairs of rows, and the join's conditions test the rest.
//
// The rows are sorted by the first condition's key. For a condition that bounds a key from below, the key's running maximum
// ascends in that order, so a search finds the first row that can match. The running minimum from the end does the same
// for a bound from above. This finds the points in an interval exactly, and the intervals around a point nearly so, unless
// some intervals are far longer than the others.

import type { ArrayData } from "../../arrow/data.js";
import { type DataType, types } from "../../arrow/type.js";
import { parentRows, rangePlaces } from "../../primitives/expand.js";
import { gather } from "../../primitives/gather.js";
import { mapValues } from "../../primitives/map.js";
import { apply, column, lookup, parameter, type RowExpr, word } from "../../primitives/rows/row-expr.js";
import { running } from "../../primitives/running.js";
import { scan } from "../../primitives/scan.js";
import { sortRows } from "../../primitives/sort/sort.js";
import type { CountedPairs, Pairs } from "./join-table.js";
import type { Side } from "./match.js";
import { inOrder, isAscending, OrderWords, SearchedWords, shader, withoutNulls } from "./ordered-keys.js";

/** Putting a pair in order costs about as much as testing this many. */
const SORT_COST = 8;

export interface Bound {
  /** The build side's key. */
  readonly key: RowExpr;
  readonly probeType: DataType;
  /** Whether the build side's key must be at most the probe side's. Otherwise it must be at least that. */
  readonly isUpper: boolean;
}

export class RangeTable {
  /** The buffers that `pairsOf` reads, for the caller to retain. */
  readonly held: unknown;
  readonly #bounds: readonly { order: OrderWords; words: SearchedWords; isUpper: boolean }[];
  readonly #rows?: ArrayData;
  readonly #length: number;
  /** Set if a probe row's pairs must be sorted to come in the order of the build rows. */
  readonly #sorts: boolean;

  constructor(bounds: readonly Bound[], buildRows: number, ordered: boolean) {
    const orders = bounds.map(({ key, probeType }) => new OrderWords(key, buildRows, probeType));
    let arranged = withoutNulls(
      bounds.map(({ key }, n) => mapValues(orders[n].of(key, buildRows), { length: buildRows })),
    );
    const [first] = arranged.columns;
    const { length } = first;
    const isSorted = isAscending(first);
    if (!isSorted) arranged = inOrder(arranged, sortRows([{ value: column(first) }], length).rows);
    this.#bounds = bounds.map(({ isUpper }, n) => {
      const own = arranged.columns[n];
      const extremes =
        n === 0 ? own : running(isUpper ? "min" : "max", column(own), types.uint64, { length, reversed: isUpper });
      return { order: orders[n], words: new SearchedWords(extremes), isUpper };
    });
    [this.#rows, this.#length, this.#sorts] = [arranged.rows, length, ordered && !isSorted];
    this.held = [this.#rows, this.#bounds.map(({ order, words }) => [order.sorted, words.parts])];
  }

  /**
   * The pairs that may match, for a key of each bound. With `keepsUnmatched`, a row without any gives one pair too. It is
   * undefined if so many are left that testing all pairs is quicker.
   */
  pairsOf({ keys, length }: Side, keepsUnmatched: boolean): CountedPairs | undefined {
    const ends = [word(0), word(this.#length)];
    for (const [n, { order, words, isUpper }] of this.#bounds.entries()) {
      const args = [...words.args, order.of(keys[n], length), ends[Number(isUpper)], parameter(isUpper, types.bool)];
      const narrowed = apply({ name: "op_narrowed_range", shader, heavy: true }, args, types.uint32);
      ends[Number(isUpper)] = column(mapValues(narrowed, { length }));
    }
    const stored = ends.map((end) => (end.kind === "column" ? end : column(mapValues(end, { length }))));
    const ofRange = (name: string, ...more: RowExpr[]): ArrayData =>
      mapValues(apply({ name, shader, nulls: "absorb" }, [...stored, ...more], types.uint32), { length });
    const { offsets, total } = scan(ofRange("op_range_rows", word(Number(keepsUnmatched))), types.uint32);
    const count = total();
    if (this.#sorts && count * SORT_COST > length * this.#length) return undefined;
    const write = (): Pairs => {
      const probe = parentRows(offsets, count);
      const places = rangePlaces(offsets, count, ofRange("op_range_start"));
      const build = mapValues(this.#rows ? lookup(this.#rows, places) : places, { length: count });
      return { probe, build: this.#sorts ? inOrderOfPairs(probe, build) : build };
    };
    return { count, write };
  }
}

function inOrderOfPairs(probe: ArrayData, build: ArrayData): ArrayData {
  const { length } = probe;
  const pair = apply({ name: "op_pair_word", shader, nulls: "absorb" }, [probe, build].map(column), types.uint64);
  const words = mapValues(pair, { length });
  return isAscending(words) ? build : gather(build, column(sortRows([{ value: column(words) }], length).rows), length);
}
