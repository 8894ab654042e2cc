// The nodes of a plan. Each is plain data: what it does, its inputs, and the columns that it gives.

import type { ChunkedData, ScalarData } from "../arrow/data.js";
import type { DataType } from "../arrow/type.js";
import type { AsofRules } from "../functions/sets/asof-table.js";
import type { ScanHint, Source } from "../io/source.js";
import type { Call, Direction, PlanColumn, Term } from "./term.js";

interface Base {
  readonly inputs: readonly PlanNode[];
  /** Its schema: some of the columns that it makes, and of those that it passes on from its inputs. */
  readonly columns: readonly PlanColumn[];
}

interface Reordering extends Base {
  /** False when its rows may come in any order, because the user has waived it or because it cannot show. */
  readonly ordered: boolean;
}

export interface Computed<T extends Term = Term> {
  readonly column: PlanColumn;
  readonly term: T;
}

export interface OrderKey extends Direction {
  readonly column: PlanColumn;
}

/** Rows in memory. */
export interface TableNode extends Base {
  readonly kind: "table";
  /** One for each column. */
  readonly data: readonly ChunkedData[];
  readonly length: number;
}

/** Rows that are read in batches. */
export interface ScanNode extends Base {
  readonly kind: "scan";
  readonly source: Source;
  /** Where each column is among the source's fields. */
  readonly positions: readonly number[];
  readonly hints: readonly ScanHint[];
}

/** Drops rows whose key is not among those of a join's build side. The executor may also ignore it. */
export interface KeyFilter {
  /** The same as in the join's key. */
  readonly id: number;
  readonly column: PlanColumn;
  /** About how many distinct values the column has, to tell whether the filter would drop enough. */
  readonly distinct: number;
}

export interface FilterNode extends Base {
  readonly kind: "filter";
  /** One that can fail sees only the rows that those before it keep. */
  readonly predicates: readonly Term[];
  readonly keyFilters: readonly KeyFilter[];
}

/** Computes columns. Those of a `project` go row by row, and those of a `window` need all rows at once. */
export interface ComputeNode extends Base {
  readonly kind: "project" | "window";
  readonly computed: readonly Computed[];
}

/** A row for each combination of the keys, in order of first appearance, or without keys one row. */
export interface AggregateNode extends Reordering {
  readonly kind: "aggregate";
  readonly keys: readonly PlanColumn[];
  readonly aggregates: readonly Computed<Call>[];
}

export const JOIN_KINDS = ["inner", "left", "right", "full", "semi", "anti"] as const;
export type JoinKind = (typeof JOIN_KINDS)[number];

export interface JoinKey {
  readonly left: PlanColumn;
  readonly right: PlanColumn;
  /** The type in which the two are compared. */
  readonly type: DataType;
  /** In a right or full join, the column that takes the key from whichever side has the row. */
  readonly merged?: PlanColumn;
  /** The id of the key filters that use this key's values on the build side. */
  readonly filter?: number;
}

/** A term of each side of a join. In every pair of rows that the query keeps, that of the `lower` side is not the greater. */
export interface JoinRange {
  readonly left: Term;
  readonly right: Term;
  readonly lower: "left" | "right";
}

/** Without keys, every row matches every row. */
export interface JoinNode extends Reordering {
  readonly kind: "join";
  readonly how: JoinKind;
  readonly keys: readonly JoinKey[];
  /** Further conditions that a pair of rows must meet to match. */
  readonly where: readonly Term[];
  /** Pairs come in the order of the other side's rows. A right or full join always builds on the right. */
  readonly build: "left" | "right";
  /** The optimiser's estimate, which sizes the table. */
  readonly probeRows?: number;
  /** The optimiser sets them where there are no keys. The executor may leave out the pairs that they rule out. */
  readonly ranges?: readonly JoinRange[];
}

/** Each left row, beside the right row whose key is closest to its own, or beside nulls. */
export interface AsofNode extends Base, AsofRules {
  readonly kind: "asof";
  /** The ordered keys, which have one type. */
  readonly on: Pick<JoinKey, "left" | "right">;
  /** The keys that must be equal. */
  readonly by: readonly Pick<JoinKey, "left" | "right" | "type">[];
}

/** A stable sort. */
export interface SortNode extends Reordering {
  readonly kind: "sort";
  readonly keys: readonly OrderKey[];
  /** Set when only so many of the first rows are wanted. */
  readonly limit?: number;
  /** So many of the last keys come from an earlier sort, and only break the ties that the others leave. */
  readonly tieKeys?: number;
  /** Set if its order shows only in the ties of the next sort above it. The executor may skip it where there are none. */
  readonly isForTies?: boolean;
}

export interface SliceNode extends Base {
  readonly kind: "slice";
  /** A negative start counts from the end. */
  readonly start: number;
  readonly length?: number;
}

export interface TakeNode extends Base {
  readonly kind: "take";
  readonly indices: ChunkedData;
}

/** One row for each combination of the keys. */
export interface DistinctNode extends Reordering {
  readonly kind: "distinct";
  readonly keys: readonly PlanColumn[];
  /** Which row that is, if not the first. With `none`, a combination that several rows have gives no row. */
  readonly keep?: "last" | "none";
}

/** The first `count` rows of each group in the given order, group after group. */
export interface GroupHeadNode extends Reordering {
  readonly kind: "groupHead";
  readonly keys: readonly PlanColumn[];
  readonly order: readonly OrderKey[];
  readonly count: number;
}

export interface ConcatNode extends Base {
  readonly kind: "concat";
  /** For each input, its column for each of this node's. */
  readonly sources: readonly (readonly PlanColumn[])[];
}

/** The columns of its inputs side by side. */
export interface ZipNode extends Base {
  readonly kind: "zip";
  /** Whether the shorter inputs are filled with nulls. Otherwise all must have the same number of rows. */
  readonly pads: boolean;
}

/** A row for each item of some lists, which must have one length in each row. */
export interface ExplodeNode extends Base {
  readonly kind: "explode";
  /** Each column of lists, and the column of its items. */
  readonly lists: readonly { readonly list: PlanColumn; readonly column: PlanColumn }[];
  /** Whether an empty list, and a null one, give a row with a null item. Otherwise they give no row. */
  readonly emptyAsNull: boolean;
  readonly keepNulls: boolean;
}

/** A row for each combination of the index, in order of first appearance, with a column for each label. */
export interface PivotNode extends Base {
  readonly kind: "pivot";
  readonly index: readonly PlanColumn[];
  /** The columns that hold each row's label. The labels that have columns are given row by row, and differ from each other. */
  readonly on: readonly { readonly column: PlanColumn; readonly labels: ChunkedData }[];
  readonly values: readonly {
    readonly source: PlanColumn;
    /** The value of a cell that no row fills, if that is not null. */
    readonly fill?: ScalarData;
    /** The columns over which it is spread, each with the place of its label. */
    readonly columns: readonly { readonly column: PlanColumn; readonly label: number }[];
  }[];
  /** Whether several rows may belong to one cell, which is an error. */
  readonly mayRepeat: boolean;
}

export interface SampleNode extends Base {
  readonly kind: "sample";
  readonly size: { readonly rows: number } | { readonly fraction: number };
  readonly withReplacement: boolean;
  /** Otherwise the rows keep their order. */
  readonly shuffle: boolean;
  readonly seed: bigint;
}

/** Adds an unsigned integer that rises from row to row. */
export interface NumberNode extends Base {
  readonly kind: "number";
  readonly column: PlanColumn;
  /** The first of consecutive numbers. Without it, the numbers only serve to restore an order, and some may be skipped. */
  readonly first?: number;
}

/** The rows of a subplan that is computed once for several uses. */
export interface ReuseNode extends Base {
  readonly kind: "reuse";
  /** Its place among the plan's shared subplans. */
  readonly shared: number;
  /** The subplan's column for each of this node's. */
  readonly sources: readonly PlanColumn[];
}

export type PlanNode =
  | TableNode
  | ScanNode
  | FilterNode
  | ComputeNode
  | AggregateNode
  | JoinNode
  | AsofNode
  | SortNode
  | SliceNode
  | TakeNode
  | DistinctNode
  | GroupHeadNode
  | ConcatNode
  | ZipNode
  | ExplodeNode
  | PivotNode
  | SampleNode
  | NumberNode
  | ReuseNode;

export interface Plan {
  readonly root: PlanNode;
  /** The root's columns that make the result, in order. */
  readonly outputs: readonly PlanColumn[];
  /** The subplans that `reuse` nodes name. Each may reuse earlier ones. */
  readonly shared: readonly PlanNode[];
}
