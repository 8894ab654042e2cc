// Turns the plan that the verbs built into the form that the other rules expect: a tree in which each column is made by
// exactly one node, and no node only renames. A subplan that is used several times is computed once if that saves work,
// and is otherwise copied, so that each use can have its own predicates and columns.

import type { Plan, PlanNode } from "../plan/node.js";
import { type PlanColumn, planColumn, rewriter } from "../plan/term.js";
import { madeBy, mapTerms, withInputs } from "../plan/walk.js";
import { Fingerprints } from "./fingerprint.js";

/** Filtering a table or a file again costs less than storing the rows would. */
function isCheap(node: PlanNode): boolean {
  if (node.kind === "scan") return !node.source.readsOnce;
  return node.kind === "table" || ((node.kind === "filter" || node.kind === "project") && isCheap(node.inputs[0]));
}

/** A quick look at only the kinds of nodes and at their sources, which rules out most plans. */
function mayRepeat(root: PlanNode): boolean {
  if (root.inputs.length <= 1) return root.inputs.some(mayRepeat);
  const numbers = new Map<unknown, number>();
  let repeats = false;
  const shapeOf = (node: PlanNode): number => {
    const inputs = node.inputs.map((input) => (repeats ? 0 : shapeOf(input)));
    const source = node.kind === "scan" ? node.source : node.kind === "table" ? node.data[0] : undefined;
    const key = source ?? `${node.kind} ${inputs}`;
    repeats ||= numbers.has(key) && !isCheap(node);
    if (!numbers.has(key)) numbers.set(key, numbers.size);
    return numbers.get(key) as number;
  };
  shapeOf(root);
  return repeats;
}

/** A copy of a node, and the copy's column for each of the node's. */
type Copy = readonly [PlanNode, readonly PlanColumn[]];

export function shareSubplans({ root, outputs }: Plan): Plan {
  const prints = new Fingerprints();
  const uses = new Map<number, number>();
  const count = (node: PlanNode): void => {
    const print = prints.ofNode(node);
    uses.set(print, (uses.get(print) ?? 0) + 1);
    if (uses.get(print) === 1) node.inputs.forEach(count);
  };
  const branches = mayRepeat(root);
  if (branches) count(root);

  const shared: PlanNode[] = [];
  const sharedAs = new Map<number, readonly [place: number, columns: readonly PlanColumn[]]>();

  function copied(node: PlanNode): Copy {
    const copies = node.inputs.map(copiedOrReused);
    const renamed = new Map<PlanColumn, PlanColumn>();
    const sources: PlanColumn[][] = [];
    for (const [n, input] of node.inputs.entries()) {
      for (const [i, column] of input.columns.entries()) renamed.set(column, copies[n][1][i]);
      // Two inputs of a concatenation may have the very same columns, so each is looked up while it is the latest.
      if (node.kind === "concat") sources.push(node.sources[n].map((column) => renamed.get(column) as PlanColumn));
    }

    let own = node;
    if (node.kind === "project") {
      for (const { column, term } of node.computed)
        if (term.kind === "column") renamed.set(column, renamed.get(term) as PlanColumn);
      own = { ...node, computed: node.computed.filter(({ term }) => term.kind !== "column") };
    }
    for (const column of madeBy(own)) renamed.set(column, planColumn(column.field));
    const copy = mapTerms(
      own,
      rewriter((term) => (term.kind === "column" ? renamed.get(term) : undefined)),
    );
    const inputs = copies.map(([input]) => input);
    if (copy.kind === "project" && copy.computed.length === 0) return [inputs[0], copy.columns];
    return [withInputs(copy.kind === "concat" ? { ...copy, sources } : copy, inputs), copy.columns];
  }

  function copiedOrReused(node: PlanNode): Copy {
    const print = branches ? prints.ofNode(node) : -1;
    if ((uses.get(print) ?? 0) < 2 || isCheap(node)) return copied(node);
    if (!sharedAs.has(print)) {
      const [copy, columns] = copied(node);
      sharedAs.set(print, [shared.push(copy) - 1, columns]);
    }
    const [place, sources] = sharedAs.get(print) as [number, PlanColumn[]];
    const columns = node.columns.map(({ field }) => planColumn(field));
    return [{ kind: "reuse", inputs: [], columns, shared: place, sources }, columns];
  }

  const [copy, columns] = copied(root);
  const places = new Map(root.columns.map((column, i) => [column, i]));
  return { root: copy, outputs: outputs.map((column) => columns[places.get(column) as number]), shared };
}
