// Run-time filters. A join's build side is computed first, and its keys then drop rows at the sources of the probe side,
// before those rows are filtered by costly predicates, grouped, or joined to anything else.

import { type DataType, sameType } from "../arrow/type.js";
import type { JoinNode, KeyFilter, Plan, PlanNode } from "../plan/node.js";
import type { PlanColumn } from "../plan/term.js";
import { madeBy, mapInputs, mapRoots, withInputs } from "../plan/walk.js";
import { isIntegerKey } from "../primitives/hash/slots.js";
import { placeholder } from "../primitives/rows/row-expr.js";
import type { Estimator } from "./estimator.js";

const suitsFilter = (type: DataType): boolean =>
  isIntegerKey(placeholder(type)) && !("value" in type || "values" in type || "fields" in type || type.id === "null");

/** The node with the filter applied as far down as its column can be followed. */
function placed(node: PlanNode, filter: KeyFilter): PlanNode {
  const { column } = filter;
  const below = (input: PlanNode, own: PlanColumn | undefined): PlanNode =>
    own ? placed(input, { ...filter, column: own }) : input;
  if (node.kind === "concat") {
    const place = node.columns.indexOf(column);
    return withInputs(
      node,
      node.inputs.map((input, i) => below(input, node.sources[i][place])),
    );
  }
  if (node.kind === "join" && node.how !== "right" && node.how !== "full") {
    const [left, right] = node.inputs;
    const isLeft = left.columns.includes(column);
    // A row that could only match a dropped row can go too.
    const key = node.keys.find(
      (each) => (isLeft ? each.left : each.right) === column && sameType(each.left.field.type, each.right.field.type),
    );
    if (isLeft) return withInputs(node, [below(left, column), below(right, key?.right)]);
    if (node.how === "inner") return withInputs(node, [below(left, key?.left), below(right, column)]);
  }
  const isGrouping = node.kind === "aggregate" || node.kind === "distinct" || node.kind === "groupHead";
  const passes = isGrouping
    ? node.keys.includes(column)
    : ["filter", "project", "explode"].includes(node.kind) ||
      (node.kind === "number" && node.first === undefined) ||
      (node.kind === "sort" && node.limit === undefined);
  if (!passes || madeBy(node).includes(column)) {
    return { kind: "filter", inputs: [node], columns: node.columns, predicates: [], keyFilters: [filter] };
  }
  const input = placed(node.inputs[0], filter);
  if (node.kind !== "filter" || input.kind !== "filter" || input.predicates.length > 0)
    return withInputs(node, [input]);
  // In one node, the executor can choose which to apply first.
  return withInputs({ ...node, keyFilters: [...node.keyFilters, ...input.keyFilters] }, input.inputs);
}

/** Whether a probe row without a match plays no part in the result. */
const dropsUnmatched = ({ how, build }: JoinNode): boolean =>
  build === "left" || ["inner", "semi", "right"].includes(how);

export function addKeyFilters(plan: Plan, estimator: Estimator): Plan {
  if (!estimator.isWorthAsking) return plan;
  let filters = 0;
  const rewritten = (given: PlanNode): PlanNode => {
    const node = mapInputs(given, rewritten);
    if (node.kind !== "join" || !dropsUnmatched(node)) return node;
    const side = node.build === "left" ? 1 : 0;
    const inputs = [...node.inputs];
    const keys = node.keys.map((key) => {
      if (![key.left, key.right].every(({ field }) => sameType(field.type, key.type)) || !suitsFilter(key.type))
        return key;
      const filter = { id: ++filters, column: side ? key.right : key.left, distinct: estimator.combinationsOf([key]) };
      inputs[side] = placed(inputs[side], filter);
      return { ...key, filter: filter.id };
    });
    return withInputs({ ...node, keys }, inputs);
  };
  return mapRoots(plan, rewritten);
}
