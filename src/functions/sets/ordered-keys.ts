// What the joins that compare keys by order share: keys as unsigned words, and a search among sorted words.

import { type ArrayData, type ChunkedData, oneChunk, sliceArray } from "../../arrow/data.js";
import { type DataType, isBytes, isDecimal, isInteger, isTemporal, sameType, types } from "../../arrow/type.js";
import type { DataBuffer } from "../../device/buffer.js";
import { ready } from "../../primitives/columns/ready.js";
import { Selection } from "../../primitives/compact.js";
import { evaluate } from "../../primitives/evaluate.js";
import { gather } from "../../primitives/gather.js";
import { mapValues } from "../../primitives/map.js";
import { reduceToHost } from "../../primitives/reduce.js";
import { converted, isValid } from "../../primitives/rows/basic-ops.js";
import { apply, column, parameter, type RowExpr, table, word } from "../../primitives/rows/row-expr.js";
import { runStarts, sortRows } from "../../primitives/sort/sort.js";
import type { VectorFunction } from "../declaration.js";
import { searchSorted } from "../sorts/search.js";
import { signed, tickOf, zoneOf } from "../temporal/clock.js";
import { inClass } from "../type-class.js";

export const shader = "keys/ranges";

export const isFloatKey = ({ id }: DataType): boolean => id === "float32" || id === "float64";

/** Such keys do not fit a word, so their places among the build side's keys stand in for them. */
export const isRankedKey = (type: DataType): boolean => isBytes(type) || isDecimal(type);

/** Whether `OrderWords` can compare keys of these two types. */
export function haveOrderWords(one: DataType, other: DataType): boolean {
  const both = (test: (type: DataType) => boolean): boolean => test(one) && test(other);
  if (sameType(one, other)) return [isInteger, isFloatKey, isTemporal, isRankedKey].some((is) => is(one));
  return (
    both(isFloatKey) ||
    both((type) => isInteger(type) && type.id !== "uint64") ||
    both(({ id }) => id === "timestamp") ||
    both(({ id }) => id === "duration") ||
    both((type) => inClass(type, "date") || (type.id === "timestamp" && !zoneOf(type)))
  );
}

/** Makes keys into uint64 words, so that a key of either side compares with the build side's as their words do. */
export class OrderWords {
  /** The build side's keys in order, if they are ranked. The caller retains them. */
  readonly sorted?: ArrayData;
  /** The finer of the two sides' units of time. */
  readonly #tick: bigint = 1n;

  constructor(build: RowExpr, length: number, probeType: DataType) {
    if (isRankedKey(build.type)) {
      const values = evaluate(build, length);
      this.sorted = gather(values, column(sortRows([{ value: column(values) }], length).rows), length);
    } else if (isTemporal(build.type)) {
      this.#tick = tickOf(tickOf(build.type) < tickOf(probeType) ? build.type : probeType);
    }
  }

  /** Null where the key is. It may run kernels. */
  of(key: RowExpr, length: number): RowExpr {
    const { sorted } = this;
    if (sorted) {
      const args = [sorted, evaluate(key, length)].map(oneChunk);
      const ends = ["left", "right"].map((side) => (searchSorted as VectorFunction).run(args, { side }));
      const places = ends.map((end) => column(ready(end as ChunkedData)));
      return apply({ name: "op_step", shader: "core/positions" }, places, types.uint64);
    }
    if (key.type.id === "uint64") return key;
    if (isFloatKey(key.type))
      return apply({ name: "op_total_order_word", shader }, [converted(key, types.float64)], types.uint64);
    const factor = isTemporal(key.type) ? tickOf(key.type) / this.#tick : 1n;
    const args = [converted(key, types.int64), parameter(factor), signed((2n ** 63n - 1n) / factor)];
    return apply({ name: "op_scaled_order_word", shader }, args, types.uint64);
  }
}

/** For uint64 words without nulls. */
export function isAscending(words: ArrayData): boolean {
  const length = words.length - 1;
  if (length < 1) return true;
  const pair = [words, sliceArray(words, 1, length)].map(column);
  const falls = apply({ name: "op_greater", shader: "core/compare" }, pair, types.bool);
  return reduceToHost([{ op: "or", value: converted(falls, types.uint64) }], { length })[0] === 0n;
}

/** Some rows of some columns that have no nulls there. */
export interface Arranged {
  readonly columns: readonly ArrayData[];
  /** Which rows they are, as uint32. Absent if they are all the rows, in their own order. */
  readonly rows?: ArrayData;
}

/** The rows in which none of the columns is null. */
export function withoutNulls(columns: readonly ArrayData[]): Arranged {
  const predicates = columns.filter(({ validity }) => validity).map((data) => isValid(column(data)));
  if (predicates.length === 0) return { columns };
  const kept = Selection.of({ length: columns[0].length, predicates });
  return {
    columns: columns.map((data) => kept.apply({ ...data, validity: undefined, nullCount: 0 })),
    rows: kept.indices(),
  };
}

export function inOrder({ columns, rows }: Arranged, order: ArrayData): Arranged {
  const moved = (data: ArrayData): ArrayData => gather(data, column(order), order.length);
  return { columns: columns.map(moved), rows: rows ? moved(rows) : order };
}

/** Words that ascend within each group, with the buckets that shaders/rows/keys/ranges.metal searches. */
export class SearchedWords {
  /** Its buffers are the caller's to retain. */
  readonly parts: { words: DataBuffer; starts: DataBuffer; lowest: bigint; shift: number; buckets: number };

  /** `groups` ascend too, and are below `groupCount`, which is at least 1. */
  constructor(words: ArrayData, groups: RowExpr = word(0), groupCount = 1) {
    const { length } = words;
    const [lowest, highest] = reduceToHost(
      (["min", "max"] as const).map((op) => ({ op, value: column(words) })),
      { length },
    );
    const buckets = Math.max(1, Math.floor(length / groupCount));
    let shift = 0;
    while (shift < 63 && (highest - lowest) >> BigInt(shift) >= buckets) shift++;
    const layout = [parameter(lowest), word(shift), word(buckets)];
    const bucket = apply({ name: "op_bucket", shader }, [groups, column(words), ...layout], types.uint32);
    const starts = runStarts(mapValues(bucket, { length }), groupCount * buckets);
    this.parts = { words: words.buffers[0], starts: starts.buffers[0], lowest, shift, buckets };
  }

  /** The parts as the first arguments of a row function. */
  get args(): RowExpr[] {
    const { words, starts, lowest, shift, buckets } = this.parts;
    return [table("ulong", () => words), table("uint", () => starts), parameter(lowest), word(shift), word(buckets)];
  }
}
