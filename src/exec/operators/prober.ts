// A join's build side in memory, and what each batch of the probe side makes with it.
//
// Where no key repeats on the build side, a probe is a predicate and the build side's columns are lookups, so both run in
// the kernels of whatever reads the rows. Otherwise the pairs of rows are written out, as row numbers only.

import { fromValues } from "../../arrow/build.js";
import { type ArrayData, arrayData, sliceArray } from "../../arrow/data.js";
import { bitmapBytes } from "../../arrow/layout.js";
import { type DataType, sameType, types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { nullOf } from "../../functions/numbers/operands.js";
import { promoted } from "../../functions/numbers/promote.js";
import { type CountedPairs, JoinTable } from "../../functions/sets/join-table.js";
import { RangeTable } from "../../functions/sets/range-table.js";
import type { JoinKind, JoinNode } from "../../plan/node.js";
import type { PlanColumn } from "../../plan/term.js";
import { typeOf } from "../../plan/traits.js";
import { testsExistence } from "../../plan/walk.js";
import { evaluate } from "../../primitives/evaluate.js";
import { KeySet, measureKeys, suitsKeySet } from "../../primitives/hash/key-set.js";
import { visit } from "../../primitives/map.js";
import { bothTrue, isValid, nullUnless, valueOr } from "../../primitives/rows/basic-ops.js";
import { startsRun } from "../../primitives/rows/positions.js";
import {
  apply,
  column,
  decoded,
  lookup,
  parameter,
  placeholder,
  type RowExpr,
  table,
  word,
} from "../../primitives/rows/row-expr.js";
import { markedRows } from "../../primitives/scatter.js";
import { Arena } from "../arena.js";
import { type Batch, FEWEST_THINNED_ROWS } from "../batch.js";
import type { Context } from "../context.js";
import { type Flow, TURN } from "../flow.js";
import { Picker } from "../picker.js";
import { Counting, type Formula, Gathered, Reader, Stored, type Vector } from "../vector.js";
import { MOST_THINNED_SHARE, withPredicates } from "./filter.js";
import { checkJoinSize } from "./join-size.js";

/** About the memory that a pair takes on its way through the operators above. */
const BYTES_PER_PAIR = 64;
const YES = parameter(true, types.bool);

const not = (condition: RowExpr): RowExpr =>
  apply({ name: "op_invert", shader: "core/logic" }, [valueOr(condition, false)], types.bool);
const formula = (type: DataType, build: Formula["build"], size = 2): Formula => ({ type, build, size });

/** Without keys, every row has the same one. */
const orConstant = (keys: readonly RowExpr[]): readonly RowExpr[] => (keys.length > 0 ? keys : [word(0)]);

export class Prober {
  readonly #table: JoinTable;
  readonly #probeKeys: readonly PlanColumn[];
  readonly #buildKeys: readonly Vector[];
  /** Whether a probe row without a match is kept, with nulls. */
  readonly #keepsProbeRows: boolean;
  /** Set if the result depends on which build rows have matched. Without `where`, it has a bit for each key and not each row. */
  readonly #marks?: ArrayData;
  readonly #ranges?: RangeTable;
  #pairs = 0;

  /** `build` has no pending predicates. With `isKept`, a result that cannot fit in memory is refused. */
  constructor(
    private readonly context: Context,
    private readonly node: JoinNode,
    private readonly build: Batch,
    private readonly probeColumns: readonly PlanColumn[],
    private readonly isKept = false,
  ) {
    const { keys, where } = node;
    const buildsLeft = node.build === "left";
    this.#probeKeys = keys.map((key) => (buildsLeft ? key.right : key.left));
    this.#buildKeys = build.vectorsOf(keys.map((key) => (buildsLeft ? key.left : key.right)));
    this.#keepsProbeRows = !buildsLeft && this.#is("left", "full");
    const marks = buildsLeft ? !this.#is("inner") : this.#is("right", "full");
    [this.#table, this.#marks] = context.step(node, build, this.#buildKeys, () => {
      const side = { keys: orConstant(this.#buildKeys.map((key) => column(key.data()))), length: build.length };
      const keyTypes = keys.length > 0 ? keys.map(({ type }) => type) : [types.uint32];
      const made = new JoinTable(
        side,
        keyTypes,
        Math.min(node.probeRows ?? build.length, 2 ** 28),
        !testsExistence(node) || where.length > 0,
      );
      build.arena.keep(made.held);
      const places = where.length > 0 ? build.length : made.limit;
      return [
        made,
        marks
          ? build.arena.keep(arrayData(types.bool, places, [DataBuffer.filled(bitmapBytes(places), 0)]))
          : undefined,
      ] as const;
    });
    this.#ranges = this.#rangeTable();
  }

  /** Gives the key filters of the probe side their sets. */
  publishKeys(): void {
    const { context, node, build } = this;
    for (const [n, { filter }] of node.keys.entries()) {
      if (filter === undefined) continue;
      const key = this.#buildKeys[n];
      const ownSet = (): KeySet | undefined => {
        const measured = measureKeys(column(key.data()), key.length);
        const suits = suitsKeySet(measured, key.length + (node.probeRows ?? 0));
        return suits ? build.arena.keep(new KeySet(measured)) : undefined;
      };
      const set = node.keys.length === 1 ? this.#table.keySet : context.step(node, build, [key], ownSet);
      if (set) context.keySets.set(filter, { set, filtered: new Set() });
    }
  }

  *probe(given: Batch): Flow {
    const { context, node } = this;
    const joinTable = this.#table;
    yield TURN;
    using arena = new Arena().hold(this.build.arena);
    // A key that must be cast can fail, and so may be computed only for rows that are kept.
    const isSafe =
      joinTable.fuses &&
      this.#probeKeys.every(({ field }, n) => sameType(decoded(placeholder(field.type)).type, node.keys[n].type));
    let batch = given.within(arena);
    if (!isSafe) batch = context.kept(node, batch);
    else if (batch.length >= FEWEST_THINNED_ROWS || batch.isCrowded)
      batch = context.thinned(node, batch, MOST_THINNED_SHARE);

    const keys = batch.vectorsOf(this.#probeKeys);
    const needsEveryRow = this.#keepsProbeRows || (this.#is("anti") && node.build === "right");
    const numbers = this.#numbersOf(batch, keys, !needsEveryRow);
    // A hash table is probed once, and its answers are kept. A bitmap is quicker to ask again.
    if (!joinTable.keySet) context.step(node, batch, [numbers], () => numbers.data());
    const matches = joinTable.keySet
      ? batch.apply(
          formula(types.bool, (exprs, length) => joinTable.has(orConstant(exprs), length), 5),
          keys,
        )
      : batch.apply(
          formula(types.bool, ([number]) => isValid(number)),
          [numbers],
        );
    const matching = this.#isFilteredAlready ? batch : batch.where(matches);

    const isSimple = node.where.length === 0;
    if (this.#marks && isSimple)
      this.#mark(context.thinned(node, matching.with([[MARKED, numbers]], true), MOST_THINNED_SHARE));
    if (isSimple && testsExistence(node)) {
      const lacks = formula(types.bool, ([found]) => not(found));
      if (node.build === "right") yield this.#is("semi") ? matching : batch.where(batch.apply(lacks, [matches]));
      return;
    }
    const candidates = (needsEveryRow ? batch : matching).with([[NUMBER, numbers]]);
    if (joinTable.isUnique && isSimple) {
      // Where few rows match, looking up the build side for just those repays finding them.
      yield this.#finished(
        this.#paired(
          candidates,
          candidates.apply(
            formula(types.uint32, ([number]) => joinTable.rowOf(number)),
            [numbers],
          ),
        ),
      );
    } else yield* this.#expanded(context.kept(node, candidates));
  }

  /** What follows the last batch: the build rows that have matched, or those that have not. */
  *rest(): Flow {
    const { build, node } = this;
    const marks = this.#marks;
    if (!marks) return;
    yield TURN;
    using arena = new Arena();
    const batch = build.within(arena);
    const places =
      node.where.length > 0 ? new Counting(0, batch.length, arena) : this.#numbersOf(batch, this.#buildKeys);
    const wanted = formula(types.bool, ([place]) =>
      this.#is("semi") ? lookup(marks, place) : not(lookup(marks, place)),
    );
    const rows = batch.where(batch.apply(wanted, [places]));
    if (testsExistence(node)) return yield rows;
    const none = rows.apply(
      formula(types.uint32, () => nullOf(types.uint32)),
      [],
    );
    const nulls = this.probeColumns.map(
      (each) => [each, new Gathered(Stored.of(fromValues([], each.field.type), arena), none, arena)] as const,
    );
    yield this.#finished(this.context.kept(node, rows.with(nulls)), "right");
  }

  #is(...kinds: JoinKind[]): boolean {
    return kinds.includes(this.node.how);
  }

  /** Whether a key filter below has left only probe rows that match. */
  get #isFilteredAlready(): boolean {
    const [key, ...others] = this.node.keys;
    if (key?.filter === undefined || others.length > 0) return false;
    return this.context.keySets.get(key.filter)?.filtered.has(this.#probeKeys[0]) ?? false;
  }

  #rangeTable(): RangeTable | undefined {
    const { context, node, build } = this;
    const { ranges } = node;
    if (!ranges || build.length < 2) return undefined;
    const keys = ranges.map((range) => build.derive(range[node.build]));
    return context.step(node, build, keys, () => {
      const bounds = ranges.map((range, n) => ({
        key: column(keys[n].data()),
        probeType: typeOf(range[node.build === "left" ? "right" : "left"]),
        isUpper: range.lower === node.build,
      }));
      const made = new RangeTable(bounds, build.length, node.ordered);
      build.arena.keep(made.held);
      return made;
    });
  }

  /** The pairs that the join's ranges leave, if it has any and they are worth using. */
  #pairsInRanges(batch: Batch): CountedPairs | undefined {
    const { ranges = [], build } = this.node;
    const reader = new Reader();
    const keys = ranges.map((range) => reader.read(batch.derive(range[build === "left" ? "right" : "left"])));
    return this.#ranges?.pairsOf({ keys, length: batch.length }, this.#keepsProbeRows);
  }

  #numbersOf(batch: Batch, keys: readonly Vector[], mustMatch = false): Vector {
    const joinTable = this.#table;
    const size = joinTable.fuses ? 6 * Math.max(keys.length, 1) : Number.POSITIVE_INFINITY;
    return batch.apply(
      formula(types.uint32, (exprs, length) => joinTable.numberOf(orConstant(exprs), length, mustMatch), size),
      keys,
    );
  }

  /** The probe rows, each beside the given build row. */
  #paired(batch: Batch, buildRows: Vector): Batch {
    const picker = new Picker(buildRows, batch.arena, true);
    return batch.with(Array.from(this.build.vectors, ([each, vector]) => [each, picker.pick(vector)]));
  }

  /** The batch with the keys that a right or full join takes from whichever side has the row. */
  #finished(given: Batch, side: "left" | "right" = "left"): Batch {
    const keys = this.node.keys.filter(({ merged }) => merged);
    if (keys.length === 0) return given;
    const batch = this.context.kept(this.node, given);
    const merged = keys.map((key) => {
      const [own, vector] = [key.merged as PlanColumn, batch.vector(key[side])];
      const { type } = own.field;
      const converted = formula(type, ([value]) => promoted(value, type, "join"), Number.POSITIVE_INFINITY);
      return [own, sameType(key[side].field.type, type) ? vector : batch.apply(converted, [vector])] as const;
    });
    return batch.with(merged);
  }

  /** Sets the marks that the batch's `MARKED` column names. */
  #mark(batch: Batch): void {
    const [places, [bits]] = [batch.vector(MARKED), (this.#marks as ArrayData).buffers];
    this.context.step(this.node, batch, [places], () => {
      const reader = new Reader();
      const args = [table("atomic_uint", () => bits, true), reader.read(places), YES];
      visit(apply({ name: "op_mark", shader: "core/scatter", guarded: true }, args, types.bool), batch.rows(reader));
    });
  }

  /** Writes out the pairs of a batch without pending predicates, for a part of its rows at a time if they are many. */
  *#expanded(given: Batch, isPart = false): Flow {
    const { context, node } = this;
    const joinTable = this.#table;
    yield TURN;
    using arena = new Arena();
    const batch = given.within(arena);
    const { length } = batch;
    const numbers = batch.vector(NUMBER);
    const pairsBefore = this.#pairs;
    const pairs = context.step(node, batch, [numbers], () => {
      if (joinTable.isUnique) {
        const rows = evaluate(joinTable.rowOf(column(numbers.data())), length);
        return [Stored.of(new Counting(0, length, arena, types.uint32).data(), arena), Stored.of(rows, arena)];
      }
      const counted =
        this.#pairsInRanges(batch) ?? joinTable.pairsOf(sliceArray(numbers.data(), 0, length), this.#keepsProbeRows);
      if (this.isKept && !isPart && node.where.length === 0) {
        this.#pairs = pairsBefore + counted.count;
        checkJoinSize(
          this.#pairs,
          node.columns.flatMap((each) => batch.vectors.get(each) ?? this.build.vectors.get(each) ?? []),
        );
      }
      if (counted.count > Math.max(2 * length, Math.min(context.budget / BYTES_PER_PAIR, 2 ** 30)) && length > 1)
        return undefined;
      const written = counted.write();
      return [Stored.of(written.probe, arena), Stored.of(written.build, arena)];
    });
    if (!pairs) {
      const half = Math.floor(length / 2);
      yield* this.#expanded(batch.sliced(0, half), true);
      yield* this.#expanded(batch.sliced(half, length - half), true);
    } else if (node.where.length === 0) yield this.#finished(this.#paired(batch.picked(pairs[0]), pairs[1]));
    else yield* this.#tested(batch, pairs[0], pairs[1]);
  }

  /** What the pairs give when they must also meet the join's further conditions. */
  *#tested(batch: Batch, probeRows: Stored, buildRows: Stored): Flow {
    const { context, node } = this;
    const { arena } = batch;
    const all = this.#paired(batch.picked(probeRows), buildRows).with([
      [PROBE_ROW, probeRows],
      [MARKED, buildRows],
      [PAIR, new Counting(0, probeRows.length, arena, types.uint32)],
    ]);
    const real = all.where(
      all.apply(
        formula(types.bool, ([row]) => isValid(row)),
        [buildRows],
      ),
    );
    const passed = context.kept(node, withPredicates(context, node, real, node.where));
    if (this.#marks) this.#mark(passed);
    if (testsExistence(node) && node.build === "left") return;
    if (!testsExistence(node) && !this.#keepsProbeRows) return yield this.#finished(passed);

    const marked = (of: PlanColumn, places: number): Stored =>
      context.step(node, passed, [passed.vector(of)], () =>
        Stored.of(markedRows(column(passed.vector(of).data()), YES, { length: passed.length }, places), arena),
      );
    const matched = marked(PROBE_ROW, batch.length);
    if (testsExistence(node))
      return yield batch.where(
        this.#is("semi")
          ? matched
          : batch.apply(
              formula(types.bool, ([found]) => not(found)),
              [matched],
            ),
      );
    // A probe row none of whose pairs has passed keeps its first, with nulls in place of the build row.
    const passes = marked(PAIR, all.length);
    const kept = context.step(node, all, [passes], () => {
      const standsIn = bothTrue(startsRun(probeRows.data()), not(lookup(matched.data(), column(probeRows.data()))));
      const either = apply({ name: "op_or", shader: "core/logic" }, [column(passes.data()), standsIn], types.bool);
      return Stored.of(evaluate(either, all.length), arena);
    });
    const orNull = all.apply(
      formula(types.uint32, ([row, isPassed]) => nullUnless(row, isPassed)),
      [buildRows, passes],
    );
    yield this.#finished(this.#paired(batch.picked(probeRows), orNull).where(kept));
  }
}

/** Columns that a batch carries only within the join. */
const [NUMBER, MARKED, PROBE_ROW, PAIR] = ["key", "mark", "probe row", "pair"].map(
  (name): PlanColumn => ({ kind: "column", field: { name, type: types.uint32, nullable: true } }),
);
