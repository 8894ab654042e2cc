// The operator of each kind of node.

import type { PlanNode } from "../../plan/node.js";
import type { Context } from "../context.js";
import { type Demand, type Flow, flatMapped } from "../flow.js";
import { aggregate } from "./aggregate.js";
import { asof } from "./asof.js";
import { concat, reuse } from "./combine.js";
import { number, project, window } from "./compute.js";
import { explode } from "./explode.js";
import { filter } from "./filter.js";
import { distinct, groupHead } from "./first-rows.js";
import { join } from "./join.js";
import { pivot } from "./pivot.js";
import { sample } from "./sample.js";
import { scan } from "./scan.js";
import { slice, take } from "./slice.js";
import { sort } from "./sort.js";
import { table } from "./table.js";
import { zip } from "./zip.js";

type Operator<Node> = (node: Node, context: Context, demand: Demand) => Flow;

const OPERATORS: { readonly [Kind in PlanNode["kind"]]: Operator<PlanNode & { readonly kind: Kind }> } = {
  table,
  scan,
  filter,
  project,
  window,
  aggregate,
  join,
  asof,
  sort,
  slice,
  take,
  distinct,
  groupHead,
  concat,
  zip,
  explode,
  pivot,
  sample,
  number,
  reuse,
};

/** The node's batches, each with exactly the node's columns. */
export function start(node: PlanNode, context: Context, demand: Demand): Flow {
  const flow = (OPERATORS[node.kind] as Operator<PlanNode>)(node, context, demand);
  return flatMapped(flow, (batch) => [batch.only(node.columns)]);
}
