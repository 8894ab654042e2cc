// Aggregates, by groups or over all rows. One batch is aggregated where it lies, in the kernels of its predicates and
// probes. Of several, each gives a row of states for each of its groups if every aggregate says how to merge those.
// Otherwise the rows themselves are kept.

import { field } from "../../arrow/type.js";
import { type Aggregation, Groups, type Split } from "../../functions/aggregation.js";
import type { RowBinder } from "../../plan/bind.js";
import type { AggregateNode } from "../../plan/node.js";
import { type PlanColumn, planColumn } from "../../plan/term.js";
import { checkedPlan, traitsOf } from "../../plan/traits.js";
import { isInMemory, readBy } from "../../plan/walk.js";
import { word } from "../../primitives/rows/row-expr.js";
import { Batch, FEWEST_THINNED_ROWS } from "../batch.js";
import type { Context } from "../context.js";
import type { Flow } from "../flow.js";
import { Picker } from "../picker.js";
import { Reader, Stored } from "../vector.js";
import { groupsOf, MOST_GROUPED_SHARE, type Reduced, type Reduction, reduced } from "./grouping.js";

/** With arguments that cost more than this, a whole column's aggregate does better to drop the rows first. */
const MOST_FUSED_COST = 6;
/** One key and one value are grouped where they lie sooner than they are gathered, unless very few rows are kept. */
const MOST_LIGHTLY_GROUPED_SHARE = 0.15;

interface Pass {
  readonly reads: readonly PlanColumn[];
  /** One for each aggregation. */
  readonly outputs: readonly PlanColumn[];
  plan(binder: RowBinder): readonly Aggregation[];
  /** Set for the steps of a split, whose float sums must be exact even without keys. */
  readonly isSplit?: boolean;
}

function passOver(
  context: Context,
  node: AggregateNode,
  batch: Batch,
  { reads, outputs, plan, isSplit }: Pass,
): Reduced {
  const { arena } = batch;
  const keys = batch.vectorsOf(node.keys);
  return context.step(node, batch, batch.vectorsOf(reads), () => {
    const reader = new Reader();
    const rows = batch.rows(reader);
    const aggregations = plan(batch.binder(reader));
    const grouping = keys.length > 0 ? groupsOf(keys, rows, reader, node.ordered) : undefined;
    const sumsFloats = aggregations.some(({ folds }) =>
      folds.some(({ op, value }) => op === "add" && value.type.id === "float64"),
    );
    const groups = new Groups(rows, grouping ?? (isSplit && sumsFloats ? { count: 1, ids: word(0) } : undefined));
    const results = groups.aggregate(aggregations).map((data, i) => [outputs[i], Stored.of(data, arena)] as const);
    if (grouping?.values)
      return { batch: Batch.of([[node.keys[0], Stored.of(grouping.values, arena)], ...results], groups.count, arena) };
    const firstRows = grouping && Stored.of(grouping.firstRows, arena);
    const picker = firstRows && new Picker(firstRows, arena);
    const picked = picker ? node.keys.map((key, i) => [key, picker.pick(keys[i])] as const) : [];
    return { batch: Batch.of([...picked, ...results], groups.count, arena), firstRows };
  });
}

/** The columns of the states, and for each aggregate where its own start and end among them. */
function statesOf(splits: readonly Split[]): [PlanColumn[], PlanColumn[][]] {
  const own = splits.map(({ states }) => states.map(({ type }) => planColumn(field("state", type))));
  return [own.flat(), own];
}

export function aggregate(node: AggregateNode, context: Context): Flow {
  const { keys, aggregates } = node;
  const calls = aggregates.map(({ term }) => term);
  const outputs = aggregates.map(({ column }) => column);
  const reads = readBy(node);
  const checked = calls.map(checkedPlan);
  const args = [...new Set(calls.flatMap((call) => call.args))].map(traitsOf);
  const needsKeptRows = checked.some((each) => each.needsKeptRows) || args.some(({ fuses }) => !fuses);
  // An aggregate without folds makes passes of its own, as a count of distinct values does.
  const hasCostlyCalls =
    args.some(({ cost }) => cost > MOST_FUSED_COST) || checked.some(({ folds }) => folds.length === 0);
  const isLight = !hasCostlyCalls && keys.length === 1 && reads.length <= 2 && args.every(({ cost }) => cost <= 1);

  const prepared = (batch: Batch, mustDrop = false): Batch => {
    if (needsKeptRows || mustDrop) return context.kept(node, batch);
    const gains = (keys.length > 0 || hasCostlyCalls) && batch.length >= FEWEST_THINNED_ROWS;
    const isStored = isLight && batch.vectorsOf(reads).every((vector) => vector instanceof Stored);
    const share = isStored ? MOST_LIGHTLY_GROUPED_SHARE : MOST_GROUPED_SHARE;
    return gains || batch.isCrowded ? context.thinned(node, batch, share) : batch;
  };
  const direct = (batch: Batch): Reduced =>
    passOver(context, node, prepared(batch), {
      reads,
      outputs,
      plan: (binder) => calls.map((call) => binder.plan(call)),
    });
  const whole = (batch: Batch): Batch => direct(batch).batch;

  const splits = checked.map((each) => each.split?.());
  // Data in memory gets the very same result however it is chunked, so there nothing is split whose last bits could move.
  const rounds = splits.some((split) => split?.rounds);
  if (!splits.every((split) => split !== undefined) || (rounds && isInMemory(context.plan))) {
    const keepingRows: Reduction = { keys, whole, columns: reads, partial: (batch) => batch, finish: direct };
    return reduced(context, node, context.flowOf(node.inputs[0], { reads: "whole" }), keepingRows);
  }

  const [states, ofAggregate] = statesOf(splits);
  const overStates = (
    batch: Batch,
    made: readonly PlanColumn[],
    plan: (split: Split, own: ReturnType<RowBinder["bindAll"]>) => readonly Aggregation[],
  ): Reduced =>
    passOver(context, node, batch, {
      reads: [...keys, ...states],
      outputs: made,
      plan: (binder) => splits.flatMap((split, i) => plan(split, binder.bindAll(ofAggregate[i]))),
      isSplit: true,
    });
  const partial = (given: Batch): Batch => {
    // A group has at least one row, so the one group of an exact sum without keys must not be all dropped rows.
    const batch = prepared(given, rounds && keys.length === 0);
    const plan = (binder: RowBinder): Aggregation[] =>
      calls.flatMap((call) => binder.plan(call).split?.().states ?? []);
    return passOver(context, node, batch, { reads, outputs: states, plan, isSplit: true }).batch;
  };
  return reduced(context, node, context.flowOf(node.inputs[0], { reads: "all" }), {
    keys,
    whole,
    columns: [...new Set(keys), ...states],
    partial,
    merge: (batch) => overStates(batch, states, (split, own) => split.merge(own)).batch,
    finish: (batch) => overStates(batch, outputs, (split, own) => [split.finish(own)]),
  });
}
