// Predicates are added to a batch, to run in the kernel that reads its rows. Before a costly one, those so far are
// computed, so that it is given only the rows which are left.

import { types } from "../../arrow/type.js";
import type { FilterNode, KeyFilter, PlanNode } from "../../plan/node.js";
import { columnsIn, type PlanColumn, type Term } from "../../plan/term.js";
import { traitsOf } from "../../plan/traits.js";
import { type Batch, FEWEST_THINNED_ROWS } from "../batch.js";
import { predicateOnCodes } from "../coded.js";
import type { Context } from "../context.js";
import { type Demand, type Flow, mapped } from "../flow.js";
import { Derived, Stored, type Vector } from "../vector.js";
import { scan } from "./scan.js";

/** Comparing two narrow columns costs no more than this. */
const MOST_CHEAP_COST = 2;
/** With more of the rows left than this, finding them by number costs more than it saves. */
export const MOST_THINNED_SHARE = 0.5;
/** A key filter that would keep more than this is ignored. One that keeps less than the second runs before anything else. */
const MOST_KEPT_BY_KEYS = 0.6;
const FEW_KEPT_BY_KEYS = 0.1;

interface Condition {
  readonly reads: readonly PlanColumn[];
  readonly cost: number;
  /** Set if it cannot run beside predicates that drop rows. */
  readonly needsKeptRows?: boolean;
  /** Set if it is expected to leave few rows. */
  readonly isSelective?: boolean;
  vectorIn(batch: Batch): Vector;
}

function conditionOf(term: Term): Condition {
  const { cost, fuses } = traitsOf(term);
  const vectorIn = (batch: Batch): Vector => predicateOnCodes(batch, term) ?? batch.derive(term);
  return { reads: columnsIn([term]), cost, needsKeptRows: !fuses, vectorIn };
}

/** Whether a key filter is applied must not depend on where it stands, since one may rely on another of the same id. */
function conditionsOfKeys(filters: readonly KeyFilter[], context: Context): Condition[] {
  return filters.flatMap(({ id, column, distinct }) => {
    const keys = context.keySets.get(id);
    if (!keys) return [];
    const { set, filtered } = keys;
    const share = set.count / distinct;
    if (share > MOST_KEPT_BY_KEYS) return [];
    filtered.add(column);
    const isSelective = share < FEW_KEPT_BY_KEYS;
    const vectorIn = (batch: Batch): Vector =>
      batch.apply({ type: types.bool, size: 4, build: ([key]) => set.has(key) }, [batch.vector(column)]);
    return { reads: [column], cost: isSelective ? share : MOST_CHEAP_COST + share, isSelective, vectorIn };
  });
}

/** Whether it is a stored column, or one step from that. */
const isReadInPlace = (vector: Vector): boolean =>
  vector instanceof Stored || (vector instanceof Derived && vector.size <= 2 && vector.inputs.every(isReadInPlace));

/** The batch with these conditions pending, or applied. */
function applied(context: Context, node: PlanNode, given: Batch, conditions: readonly Condition[]): Batch {
  let batch = given;
  let before: Condition | undefined;
  for (const condition of conditions) {
    const isCheap = condition.cost <= MOST_CHEAP_COST && batch.vectorsOf(condition.reads).every(isReadInPlace);
    const readsMore = !condition.reads.every((column) => before?.reads.includes(column));
    const gains = batch.length >= FEWEST_THINNED_ROWS && (before?.isSelective || (!isCheap && readsMore));
    if (condition.needsKeptRows) batch = context.kept(node, batch);
    else if (gains || batch.isCrowded) batch = context.thinned(node, batch, MOST_THINNED_SHARE);
    batch = batch.where(condition.vectorIn(batch));
    before = condition;
  }
  return batch;
}

/** The batch with these predicates pending, in order. */
export function withPredicates(context: Context, node: PlanNode, batch: Batch, predicates: readonly Term[]): Batch {
  return applied(context, node, batch, predicates.map(conditionOf));
}

export function* filter(node: FilterNode, context: Context, { reads, isSparse }: Demand): Flow {
  const [input] = node.inputs;
  const conditions = [...conditionsOfKeys(node.keyFilters, context), ...node.predicates.map(conditionOf)];
  if (node.predicates.every((term) => traitsOf(term).isSafe)) conditions.sort((a, b) => a.cost - b.cost);
  const demand = { reads, isSparse: isSparse || conditions.length > 0 };
  const rows = input.kind === "scan" ? scan(input, context, demand, node) : context.flowOf(input, demand);
  yield* mapped(rows, (batch) => applied(context, node, batch, conditions));
}
