// The optimiser: a list of rules from plan to plan. No rule changes a value, a type or an order that a user can see, and
// none raises an error that the plan as written would not. So any rule after the first can be left out.

import type { Plan, PlanNode } from "../plan/node.js";
import { nodesOf } from "../plan/walk.js";
import { addJoinRanges } from "./add-join-ranges.js";
import { addKeyFilters } from "./add-key-filters.js";
import { deferSorts } from "./defer-sorts.js";
import { Estimator } from "./estimator.js";
import { hintScans } from "./hint-scans.js";
import { mergeSorts } from "./merge-sorts.js";
import { orderJoins } from "./order-joins.js";
import { pruneColumns } from "./prune-columns.js";
import { pushLimits } from "./push-limits.js";
import { pushPredicates } from "./push-predicates.js";
import { shareSubplans } from "./share-subplans.js";
import { waiveOrder } from "./waive-order.js";

export interface Rule {
  apply(plan: Plan, estimator: Estimator): Plan;
  /** It is skipped unless the written plan has one of these. A short query would spend much of its time in idle rules. */
  readonly needs?: readonly PlanNode["kind"][];
}

/** In the order in which they run. Unused columns are pruned twice, since what they need can stand in a rule's way. */
export const RULES: readonly Rule[] = [
  { apply: pruneColumns },
  { apply: pushPredicates, needs: ["filter", "join"] },
  { apply: pushLimits, needs: ["slice"] },
  { apply: waiveOrder },
  { apply: orderJoins, needs: ["join"] },
  { apply: mergeSorts, needs: ["sort", "join"] },
  { apply: deferSorts, needs: ["sort"] },
  { apply: addJoinRanges, needs: ["join"] },
  { apply: addKeyFilters, needs: ["join"] },
  { apply: hintScans, needs: ["scan"] },
  { apply: pruneColumns },
];

export interface OptimizerSettings {
  readonly rules?: readonly Rule[];
  /** Joins stay as they are written if no source has this many rows, because sampling would cost more than it saves. */
  readonly fewestRows?: number;
}

export function optimize(written: Plan, { rules = RULES, fewestRows = 2 ** 14 }: OptimizerSettings = {}): Plan {
  let plan = shareSubplans(written);
  const estimator = new Estimator(fewestRows);
  const kinds = new Set(nodesOf(plan).map(({ kind }) => kind));
  for (const { apply, needs } of rules) {
    if (needs?.some((kind) => kinds.has(kind)) ?? true) plan = apply(plan, estimator.over(plan));
  }
  return plan;
}
