// Reading and rebuilding nodes, whatever their kind.

import { UserFunction } from "../functions/polars/user.js";
import type { Computed, FilterNode, JoinNode, Plan, PlanNode } from "./node.js";
import { type Call, columnsIn, type PlanColumn, partsOf, type Term } from "./term.js";

/** Whether the join gives only the left table's rows. */
export const testsExistence = ({ how }: Pick<JoinNode, "how">): boolean => how === "semi" || how === "anti";

/** The columns that the node itself makes. */
export function madeBy(node: PlanNode): readonly PlanColumn[] {
  switch (node.kind) {
    case "table":
    case "scan":
    case "concat":
    case "reuse":
      return node.columns;
    case "project":
    case "window":
      return node.computed.map(({ column }) => column);
    case "aggregate":
      return node.aggregates.map(({ column }) => column);
    case "join":
      return node.keys.flatMap(({ merged }) => merged ?? []);
    case "explode":
      return node.lists.map(({ column }) => column);
    case "pivot":
      return node.values.flatMap(({ columns }) => columns.map(({ column }) => column));
    case "number":
      return [node.column];
    default:
      return [];
  }
}

/** The terms that the node evaluates over its inputs. Keys count as terms. */
export function termsOf(node: PlanNode): readonly Term[] {
  switch (node.kind) {
    case "filter":
      return [...node.predicates, ...node.keyFilters.map(({ column }) => column)];
    case "project":
    case "window":
      return node.computed.map(({ term }) => term);
    case "aggregate":
      return [...node.keys, ...node.aggregates.map(({ term }) => term)];
    case "join":
      return [...[...node.keys, ...(node.ranges ?? [])].flatMap(({ left, right }) => [left, right]), ...node.where];
    case "asof":
      return [node.on, ...node.by].flatMap(({ left, right }) => [left, right]);
    case "pivot":
      return [...node.index, ...node.on.map(({ column }) => column), ...node.values.map(({ source }) => source)];
    case "sort":
      return node.keys.map(({ column }) => column);
    case "distinct":
      return node.keys;
    case "groupHead":
      return [...node.keys, ...node.order.map(({ column }) => column)];
    case "concat":
      return node.sources.flat();
    case "explode":
      return node.lists.map(({ list }) => list);
    default:
      return [];
  }
}

/** The columns of its inputs that the node reads. */
export const readBy = (node: PlanNode): PlanColumn[] => columnsIn(termsOf(node));

/** The node with `change` applied to its terms and to every column that it names. A column must stay a column. */
export function mapTerms(node: PlanNode, change: (term: Term) => Term): PlanNode {
  const one = (column: PlanColumn): PlanColumn => change(column) as PlanColumn;
  const within = <T extends { readonly column: PlanColumn }>(item: T): T => ({ ...item, column: one(item.column) });
  const sides = <T extends { readonly left: Term; readonly right: Term }>(pair: T): T => ({
    ...pair,
    left: change(pair.left),
    right: change(pair.right),
  });
  const computed = <T extends Term>({ column, term }: Computed<T>): Computed<T> => ({
    column: one(column),
    term: change(term) as T,
  });
  const own = ((): Partial<PlanNode> => {
    switch (node.kind) {
      case "filter":
        return { predicates: node.predicates.map(change), keyFilters: node.keyFilters.map(within) };
      case "project":
      case "window":
        return { computed: node.computed.map(computed) };
      case "aggregate":
        return { keys: node.keys.map(one), aggregates: node.aggregates.map(computed<Call>) };
      case "join":
        return {
          keys: node.keys.map((key) => ({ ...sides(key), merged: key.merged && one(key.merged) })),
          where: node.where.map(change),
          ranges: node.ranges?.map(sides),
        };
      case "asof":
        return { on: sides(node.on), by: node.by.map(sides) };
      case "pivot":
        return {
          index: node.index.map(one),
          on: node.on.map(within),
          values: node.values.map((each) => ({ ...each, source: one(each.source), columns: each.columns.map(within) })),
        };
      case "sort":
        return { keys: node.keys.map(within) };
      case "distinct":
        return { keys: node.keys.map(one) };
      case "groupHead":
        return { keys: node.keys.map(one), order: node.order.map(within) };
      case "concat":
        return { sources: node.sources.map((columns) => columns.map(one)) };
      case "explode":
        return { lists: node.lists.map(({ list, column }) => ({ list: one(list), column: one(column) })) };
      case "number":
        return { column: one(node.column) };
      default:
        return {};
    }
  })();
  return { ...node, ...own, columns: node.columns.map(one) } as PlanNode;
}

/** The node over other inputs. It gives every column that it can. */
export function withInputs<Node extends PlanNode>(node: Node, inputs: readonly PlanNode[]): Node {
  let passed = inputs[0]?.columns ?? [];
  if (node.kind === "concat") passed = [];
  else if (node.kind === "zip" || node.kind === "asof") passed = inputs.flatMap(({ columns }) => columns);
  else if (node.kind === "pivot") passed = [...new Set(node.index)];
  else if (node.kind === "aggregate") passed = [...new Set(node.keys)];
  else if (node.kind === "join" && !testsExistence(node)) passed = [...passed, ...inputs[1].columns];
  return { ...node, inputs, columns: [...passed, ...madeBy(node)] };
}

export function mapInputs(node: PlanNode, change: (input: PlanNode) => PlanNode): PlanNode {
  return node.inputs.length === 0 ? node : withInputs(node, node.inputs.map(change));
}

/** The plan with `change` applied to its root and to that of each shared subplan. */
export function mapRoots(plan: Plan, change: (root: PlanNode) => PlanNode): Plan {
  return { ...plan, shared: plan.shared.map((root) => change(root)), root: change(plan.root) };
}

/** The nodes and all below them, each once. */
export function nodesIn(roots: readonly PlanNode[], found = new Set<PlanNode>()): Set<PlanNode> {
  for (const node of roots) if (!found.has(node)) nodesIn(node.inputs, found.add(node));
  return found;
}

export const nodesOf = ({ root, shared }: Plan): PlanNode[] => [...nodesIn([root, ...shared])];

/** The input, less the rows where a predicate is not true. */
export function filterOver(input: PlanNode, predicates: readonly Term[]): PlanNode {
  if (predicates.length === 0) return input;
  return { kind: "filter", inputs: [input], columns: input.columns, predicates, keyFilters: [] } satisfies FilterNode;
}

/** Makes a test of whether a term reads only these columns. */
export function readsOnly(columns: readonly PlanColumn[]): (term: Term) => boolean {
  const known = new Set(columns);
  return (term) => columnsIn([term]).every((column) => known.has(column));
}

/** Whether the plan reads only tables in memory, and so never has to wait. */
export const isInMemory = (plan: Plan): boolean => nodesOf(plan).every(({ kind }) => kind !== "scan");

export function callsUserFunction(plan: Plan): boolean {
  const parts = [...partsOf(nodesOf(plan).flatMap(termsOf))];
  return parts.some((part) => part.kind === "call" && part.options.function instanceof UserFunction);
}
