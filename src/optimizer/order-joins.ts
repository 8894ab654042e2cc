// Chooses the order of inner joins, and the build side of every join. Where the order of the rows can show, it numbers
// the rows of each table first and sorts by those numbers afterwards, if that costs less than joining as written.

import { field, types } from "../arrow/type.js";
import type { JoinKey, JoinNode, Plan, PlanNode } from "../plan/node.js";
import { type PlanColumn, planColumn, type Term } from "../plan/term.js";
import { filterOver, mapInputs, mapRoots, readsOnly, testsExistence, withInputs } from "../plan/walk.js";
import type { Estimator } from "./estimator.js";
import { graphOf, isMovable, isWithin, type JoinGraph } from "./join-graph.js";

/** The work for a row of a build side, and for a row to sort, where that of a probe is 1. */
const BUILD_COST = 6;
const SORT_COST = 6;
/** The search takes cubic time. */
const MOST_LEAVES = 32;

/** Some of the graph's leaves, joined. */
interface Part {
  readonly node: PlanNode;
  /** For each class of equal columns, its members here that are not yet known to equal each other. */
  readonly members: readonly (readonly PlanColumn[])[];
}

function numbered(input: PlanNode): PlanNode & { readonly column: PlanColumn } {
  return withInputs({ kind: "number", inputs: [], columns: [], column: planColumn(field("row", types.uint64)) }, [
    input,
  ]);
}

function sortedBy(input: PlanNode, numbers: readonly { readonly column: PlanColumn }[]): PlanNode {
  const keys = numbers.map(({ column }) => ({ column, descending: false, nullsFirst: false }));
  return withInputs({ kind: "sort", inputs: [], columns: [], keys, ordered: true }, [input]);
}

class JoinOrderer {
  constructor(private readonly estimator: Estimator) {}

  rewritten(node: PlanNode): PlanNode {
    if (isMovable(node)) return this.#reordered(node);
    const own = mapInputs(node, (input) => this.rewritten(input));
    return own.kind === "join" ? this.#withBuildSide(own) : own;
  }

  #building(node: JoinNode, build: JoinNode["build"]): JoinNode {
    return { ...node, build, probeRows: this.estimator.rowsOf(node.inputs[build === "left" ? 1 : 0]) };
  }

  #withBuildSide(node: JoinNode): PlanNode {
    const [left, right] = node.inputs.map((input) => this.estimator.rowsOf(input));
    // A semi or anti join that builds on the left only marks its rows, and so keeps their order.
    const sorts = node.ordered && !testsExistence(node);
    const saving = (BUILD_COST - 1) * (right - left) - (sorts ? SORT_COST * this.estimator.rowsOf(node) : 0);
    if (node.how === "right" || node.how === "full" || saving <= 0) return this.#building(node, "right");
    if (!sorts) return this.#building(node, "left");
    const inputs = node.inputs.map(numbered);
    return sortedBy(this.#building(withInputs({ ...node, ordered: false }, inputs), "left"), inputs);
  }

  #reordered(top: JoinNode): PlanNode {
    const graph = graphOf(top);
    const leaves = new Map(graph.leaves.map((leaf) => [leaf, this.rewritten(leaf)]));
    const asWritten = (node: PlanNode): PlanNode => {
      const own = leaves.get(node) ?? mapInputs(node, asWritten);
      return own.kind === "join" && !leaves.has(node) ? this.#building(own, "right") : own;
    };
    if (leaves.size > MOST_LEAVES) return asWritten(top);
    if (!top.ordered) return this.#greedy({ ...graph, leaves: [...leaves.values()] });

    const written = asWritten(top);
    const rows = [...leaves.values()].map((leaf) => this.estimator.rowsOf(leaf));
    // When the largest table stands first, key filters do for the written order what another order would.
    if (rows[0] >= Math.max(...rows)) return written;
    const inputs = [...leaves.values()].map(numbered);
    const best = this.#greedy({ ...graph, leaves: inputs });
    const cost = this.#costOf(best, inputs) + SORT_COST * this.estimator.rowsOf(best);
    return cost < this.#costOf(written, [...leaves.values()]) ? sortedBy(best, inputs) : written;
  }

  #costOf(node: PlanNode, leaves: readonly PlanNode[]): number {
    if (leaves.includes(node) || !isWithin(node)) return 0;
    const below = node.inputs.reduce((sum, input) => sum + this.#costOf(input, leaves), 0);
    if (node.kind !== "join") return below;
    const [probe, build] = node.inputs.map((input) => this.estimator.rowsOf(input));
    return below + probe + BUILD_COST * build + this.estimator.rowsOf(node);
  }

  /** Joins, again and again, the two parts that give the fewest rows (Fegaras's greedy operator ordering). */
  #greedy({ leaves, classes, predicates }: JoinGraph): PlanNode {
    const { estimator } = this;
    let parts = leaves.map(
      (node): Part => ({
        node,
        members: classes.map(({ columns }) => columns.filter((column) => node.columns.includes(column))),
      }),
    );
    let waiting: readonly Term[] = predicates;

    const joinOf = (probe: Part, build: Part): JoinNode => {
      const keys = classes.flatMap(({ type }, n): JoinKey[] => {
        const [lefts, rights] = [probe.members[n], build.members[n]];
        if (lefts.length === 0 || rights.length === 0) return [];
        return [
          ...lefts.map((left) => ({ left, right: rights[0], type })),
          ...rights.slice(1).map((right) => ({ left: lefts[0], right, type })),
        ];
      });
      const node: JoinNode = {
        kind: "join",
        inputs: [],
        columns: [],
        how: "inner",
        keys,
        where: [],
        build: "right",
        ordered: false,
      };
      return this.#building(withInputs(node, [probe.node, build.node]), "right");
    };

    while (parts.length > 1) {
      const bySize = parts.toSorted((a, b) => estimator.rowsOf(b.node) - estimator.rowsOf(a.node));
      const all = bySize.flatMap((probe, i) =>
        bySize.slice(i + 1).map((build) => ({ probe, build, join: joinOf(probe, build) })),
      );
      const keyed = all.filter(({ join }) => join.keys.length > 0);
      const { probe, build, join } = (keyed.length > 0 ? keyed : all).reduce((a, b) =>
        estimator.rowsOf(b.join) < estimator.rowsOf(a.join) ? b : a,
      );
      const due = waiting.filter(readsOnly(join.columns));
      waiting = waiting.filter((term) => !due.includes(term));
      // Of columns that are now equal, the probe side's can be read without a lookup.
      const members = probe.members.map((own, n) =>
        own.length > 0 && build.members[n].length > 0 ? [own[0]] : [...own, ...build.members[n]],
      );
      parts = [...parts.filter((part) => part !== probe && part !== build), { node: filterOver(join, due), members }];
    }
    return parts[0].node;
  }
}

export function orderJoins(plan: Plan, estimator: Estimator): Plan {
  if (!estimator.isWorthAsking) return plan;
  const orderer = new JoinOrderer(estimator);
  return mapRoots(plan, (root) => orderer.rewritten(root));
}
