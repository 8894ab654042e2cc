// Estimates of how many rows each node gives, from the sizes of the sources and from samples of them.

import type { ArrayData } from "../arrow/data.js";
import { isInteger } from "../arrow/type.js";
import type { FilterNode, JoinKey, Plan, PlanNode, ScanNode, TableNode } from "../plan/node.js";
import { columnsIn, type PlanColumn } from "../plan/term.js";
import { traitsOf } from "../plan/traits.js";
import { madeBy, nodesOf } from "../plan/walk.js";
import { type Distinct, distinctIn, sampleOf, sampleOfSource, shareOfNewValues, sharePassing } from "./sample.js";

/** A source of unknown size is taken to be large, so that it is not the side of a join that is held in memory. */
const UNKNOWN_ROWS = 2 ** 32;
/** The share of rows that a predicate is taken to keep where no sample can tell. */
const USUAL_SHARE = 0.3;
const USUAL_LIST_LENGTH = 4;

type Leaf = TableNode | ScanNode;

const isLeaf = (node: PlanNode): node is Leaf => node.kind === "table" || node.kind === "scan";
const rowsOfLeaf = (leaf: Leaf): number => (leaf.kind === "table" ? leaf.length : (leaf.source.rows ?? UNKNOWN_ROWS));

function sampleFrom(leaf: Leaf, column: PlanColumn): ArrayData | undefined {
  const place = leaf.columns.indexOf(column);
  return leaf.kind === "table"
    ? sampleOf(leaf.data[place])
    : sampleOfSource(leaf.source, leaf.positions[place])?.sample;
}

function newValuesIn(leaf: Leaf, place: number): number {
  if (leaf.kind === "table") return shareOfNewValues(leaf.data[place]);
  return sampleOfSource(leaf.source, leaf.positions[place])?.newValues ?? 1;
}

export class Estimator {
  #plan!: Plan;
  #makers?: Map<PlanColumn, PlanNode>;
  readonly #rows = new Map<PlanNode, number>();
  /** By a filter's list of predicates, which stays the same object when its node is rebuilt. */
  readonly #shares = new Map<object, number>();

  constructor(private readonly fewestRows: number) {}

  /** Makes it answer for the nodes and columns of this plan. */
  over(plan: Plan): this {
    [this.#plan, this.#makers] = [plan, undefined];
    return this;
  }

  /** Whether the plan has a join, and enough rows to repay estimating. */
  get isWorthAsking(): boolean {
    const nodes = nodesOf(this.#plan);
    return (
      nodes.some(({ kind }) => kind === "join") &&
      nodes.some((node) => isLeaf(node) && rowsOfLeaf(node) >= this.fewestRows)
    );
  }

  rowsOf(node: PlanNode): number {
    const rows = this.#rows.get(node) ?? this.#estimate(node);
    this.#rows.set(node, rows);
    return rows;
  }

  /** The distinct values of the column at its source. A filter lowers the rows but not this, which is how its effect reaches joins. */
  distinctOf(given: PlanColumn): Distinct {
    const [maker, column] = this.#originOf(given);
    const rows = Math.max(1, this.rowsOf(maker));
    if (!isLeaf(maker)) return { fewest: 1, most: rows };
    const place = maker.columns.indexOf(column);
    const span =
      maker.kind === "scan"
        ? (isInteger(column.field.type) && maker.source.span?.(maker.positions[place])) || rows
        : undefined;
    const sample = sampleFrom(maker, column);
    const { fewest, most } = sample?.length
      ? distinctIn(sample, rows, span)
      : { fewest: 1, most: Math.min(rows, span ?? rows) };
    if (fewest === most) return { fewest, most };
    return { fewest, most: Math.max(fewest, Math.min(most, rows * newValuesIn(maker, place))) };
  }

  /** One in so many pairs of rows is expected to match on these keys. */
  combinationsOf(keys: readonly Pick<JoinKey, "left" | "right">[]): number {
    const bySources: { sources: PlanNode[]; combinations: number }[] = [];
    for (const { left, right } of keys) {
      const [one, other] = [left, right].map((column) => this.distinctOf(column));
      // Usually one side's values are all among the other's.
      const values = Math.max(one.fewest, other.fewest, Math.min(one.most, other.most));
      const sources = [left, right].map((column) => this.#originOf(column)[0]);
      const same = bySources.find((known) => sources.every((source) => known.sources.includes(source)));
      if (!same) bySources.push({ sources, combinations: values });
      // Several keys between the same two tables are most likely one key of the smaller.
      else
        same.combinations = Math.max(
          same.combinations,
          values,
          Math.min(same.combinations * values, ...sources.map((source) => this.rowsOf(source))),
        );
    }
    return bySources.reduce((product, { combinations }) => product * combinations, 1);
  }

  #originOf(column: PlanColumn): [PlanNode, PlanColumn] {
    this.#makers ??= new Map(nodesOf(this.#plan).flatMap((node) => madeBy(node).map((made) => [made, node] as const)));
    const maker = this.#makers.get(column) as PlanNode;
    return maker.kind === "reuse" ? this.#originOf(maker.sources[maker.columns.indexOf(column)]) : [maker, column];
  }

  #shareOf({ predicates, inputs: [input] }: FilterNode): number {
    let share = this.#shares.get(predicates);
    if (share !== undefined) return share;
    const safe = isLeaf(input) ? predicates.filter((term) => traitsOf(term).isSafe) : [];
    const samples = columnsIn(safe).map((column) => [column, sampleFrom(input as Leaf, column)] as const);
    const isSampled = samples.length > 0 && samples.every(([, sample]) => sample) && predicates.length <= 32;
    share = USUAL_SHARE ** Math.min(2, predicates.length - (isSampled ? safe.length : 0));
    if (isSampled) share *= sharePassing(safe, new Map(samples as [PlanColumn, ArrayData][]));
    this.#shares.set(predicates, share);
    return share;
  }

  #estimate(node: PlanNode): number {
    const [rows, others] = node.inputs.map((input) => this.rowsOf(input));
    const groupsOf = (keys: readonly PlanColumn[]): number =>
      Math.min(
        rows,
        keys.reduce((product, key) => (product < rows ? product * this.distinctOf(key).most : product), 1),
      );
    switch (node.kind) {
      case "table":
      case "scan":
        return rowsOfLeaf(node);
      case "reuse":
        return this.rowsOf(this.#plan.shared[node.shared]);
      case "filter":
        return rows * this.#shareOf(node);
      case "aggregate":
      case "distinct":
        return groupsOf(node.keys);
      case "pivot":
        return groupsOf(node.index);
      case "groupHead":
        return Math.min(rows, groupsOf(node.keys) * node.count);
      case "sort":
        return Math.min(rows, node.limit ?? rows);
      case "slice":
        return Math.min(rows, node.length ?? rows, node.start < 0 ? -node.start : rows);
      case "take":
        return node.indices.length;
      case "sample":
        return "rows" in node.size ? node.size.rows : rows * node.size.fraction;
      case "explode":
        return rows * USUAL_LIST_LENGTH;
      case "concat":
        return node.inputs.reduce((sum, input) => sum + this.rowsOf(input), 0);
      case "join": {
        const pairs = (rows * others) / this.combinationsOf(node.keys);
        if (node.how === "inner") return pairs;
        if (node.how === "semi") return Math.min(rows, pairs);
        if (node.how === "anti") return Math.max(rows - pairs, rows * USUAL_SHARE);
        return Math.max(pairs, node.how === "right" ? 0 : rows, node.how === "left" ? 0 : others);
      }
      default:
        return rows;
    }
  }
}
