// Which rows a hash join pairs. The right is the build side and the left probes it, so pairs come in the order of the left
// rows, and each one's matches in the order of the right rows.

import { type ArrayData, arrayData, checkRows } from "../../arrow/data.js";
import { types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { Shader } from "../../device/shader.js";
import { BroadheadError } from "../../errors.js";
import { rowsPerBlock } from "../../primitives/columns/concatenate-buffers.js";
import { Selection } from "../../primitives/compact.js";
import { evaluate } from "../../primitives/evaluate.js";
import { gather } from "../../primitives/gather.js";
import { group } from "../../primitives/hash/group.js";
import { indexKeys } from "../../primitives/hash/key-index.js";
import { mapValues } from "../../primitives/map.js";
import { reduceToHost } from "../../primitives/reduce.js";
import { isValid } from "../../primitives/rows/basic-ops.js";
import { apply, column, lookup, type RowExpr, table, word } from "../../primitives/rows/row-expr.js";
import { scan } from "../../primitives/scan.js";
import { sortByGroup } from "../../primitives/sort/sort.js";
import { countOf, lacksValue } from "../aggregates/nulls.js";
import { type Matches, matchKeys, type Side } from "./match.js";

export const JOIN_KINDS = ["inner", "left", "right", "full", "semi", "anti"] as const;
export type JoinKind = (typeof JOIN_KINDS)[number];

/** Picks some rows of a column. */
export type Pick = (data: ArrayData) => ArrayData;

export interface Pairs {
  readonly length: number;
  /** Absent when each left row comes once. */
  readonly left?: Pick;
  /** Absent from a semi or anti join. */
  readonly right?: Pick;
  /** In a right or full join, the right rows that nothing matches. */
  readonly rightOnly?: Selection;
}

const shader = "keys/join";

const picking =
  (index: RowExpr, length: number): Pick =>
  (data) =>
    gather(data, index, length);

const selecting = (selection: Selection): Pairs => ({
  length: selection.count,
  left: selection.count === selection.length ? undefined : (data) => selection.apply(data),
});

function checkSize(rows: number, bytesPerRow: number): void {
  checkRows(rows, "The join's result");
  const { capacity } = currentDevice();
  if (rows * bytesPerRow <= capacity) return;
  const gigabytes = (bytes: number): string => `${(bytes / 1e9).toFixed(1)} GB`;
  throw new BroadheadError(
    "memory",
    `The join's result has ${rows} rows, which need about ${gigabytes(rows * bytesPerRow)}, but there are only ` +
      `${gigabytes(capacity)}. Check the keys for repeats, or select fewer rows or columns first.`,
  );
}

/** When no two right rows have the same key. */
function singlePairs(found: ArrayData, keepsUnmatched: boolean): Pairs {
  if (keepsUnmatched) return { length: found.length, right: picking(column(found), found.length) };
  const matched = Selection.ofBitmaps(found);
  const rows = matched.apply({ ...found, validity: undefined });
  return { ...selecting(matched), right: picking(column(rows), matched.count) };
}

/** The size of the result is known, and checked, before any of it is made. */
function multiplePairs(found: ArrayData, own: ArrayData, keepsUnmatched: boolean, bytesPerRow: number): Pairs {
  const rights = { length: own.length, predicates: [isValid(column(own))] };
  const { count, ids } = group([column(own)], rights);
  const runs = evaluate(ids, own.length);
  const sorted = sortByGroup(column(runs), count, rights);
  const args = [lookup(runs, column(found)), table("uint", () => sorted.offsets.buffers[0])];
  const ofLeft = (name: string, ...more: RowExpr[]): ArrayData =>
    mapValues(apply({ name, shader, nulls: "absorb" }, [...args, ...more], types.uint32), { length: found.length });

  const { offsets, total } = scan(ofLeft("op_join_rows", word(Number(keepsUnmatched))), types.uint32);
  const length = total();
  checkSize(length, bytesPerRow + 8);
  const [left, right] = [DataBuffer.allocate(length * 4), DataBuffer.allocate(length * 4)];
  const block = rowsPerBlock();
  const inputs = { offsets: offsets.buffers[0], sources: ofLeft("op_run_start").buffers[0], rows: found.length };
  const all = { ...inputs, matches: sorted.rows.buffers[0], left, right, block };
  new Shader("common/join_pairs").run("join_pairs", Math.ceil(length / block), all, block);

  const [lefts, matches] = [left, right].map((rows) => column(arrayData(types.uint32, length, [rows])));
  const orNull = apply({ name: "op_row_or_null", shader, nulls: "make" }, [matches], types.uint32);
  return { length, left: picking(lefts, length), right: picking(keepsUnmatched ? orNull : matches, length) };
}

function hasRepeats({ distinct, ofBuild }: Matches, length: number): boolean {
  const keys = distinct();
  return keys < length && keys < reduceToHost([countOf("valid", ofBuild)], { length })[0];
}

/** `bytesPerRow` is about what a row of the result will take. */
export function joinPairs(left: Side, right: Side, kind: JoinKind, bytesPerRow: number): Pairs {
  const matches = matchKeys("join", left, right);
  const { ofProbe, ofBuild } = matches;
  if (kind === "semi" || kind === "anti") {
    return selecting(
      Selection.of({ length: left.length, predicates: [(kind === "semi" ? isValid : lacksValue)(ofProbe)] }),
    );
  }
  const found = mapValues(ofProbe, { length: left.length });
  const keepsLeft = kind === "left" || kind === "full";
  const pairs = hasRepeats(matches, right.length)
    ? multiplePairs(found, mapValues(ofBuild, { length: right.length }), keepsLeft, bytesPerRow)
    : singlePairs(found, keepsLeft);
  if (kind === "inner" || kind === "left") return pairs;
  const matchedBy = indexKeys(column(found), left.length, right.length).find(ofBuild);
  const rightOnly = Selection.of({ length: right.length, predicates: [lacksValue(matchedBy)] });
  checkRows(pairs.length + rightOnly.count, "The join's result");
  return { ...pairs, rightOnly };
}
