// The optimiser: a list of rules from plan to plan. No rule changes a value, a type or an order that a user can see, and
// none raises an error that the plan as written would not. So any rule after the first can be left out.

import type { Plan } from "../plan/node.js";
import { addJoinRanges } from "./add-join-ranges.js";
import { addKeyFilters } from "./add-key-filters.js";
import { Estimator } from "./estimator.js";
import { hintScans } from "./hint-scans.js";
import { mergeSorts } from "./merge-sorts.js";
import { orderJoins } from "./order-joins.js";
import { pruneColumns } from "./prune-columns.js";
import { pushLimits } from "./push-limits.js";
import { pushPredicates } from "./push-predicates.js";
import { shareSubplans } from "./share-subplans.js";
import { waiveOrder } from "./waive-order.js";

export type Rule = (plan: Plan, estimator: Estimator) => Plan;

/** In the order in which they run. Unused columns are pruned twice, since what they need can stand in a rule's way. */
export const RULES: readonly Rule[] = [
  pruneColumns,
  pushPredicates,
  pushLimits,
  waiveOrder,
  orderJoins,
  mergeSorts,
  addJoinRanges,
  addKeyFilters,
  hintScans,
  pruneColumns,
];

export interface OptimizerSettings {
  readonly rules?: readonly Rule[];
  /** Joins stay as they are written if no source has this many rows, because sampling would cost more than it saves. */
  readonly fewestRows?: number;
}

export function optimize(written: Plan, { rules = RULES, fewestRows = 2 ** 14 }: OptimizerSettings = {}): Plan {
  let plan = shareSubplans(written);
  const estimator = new Estimator(fewestRows);
  for (const rule of rules) plan = rule(plan, estimator.over(plan));
  return plan;
}
