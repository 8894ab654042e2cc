// Window expressions, and the verbs that keep some rows of each group. Both first lay the rows out group after group.

import { type ArrayData, isScalar, oneChunk, sliceArray } from "../arrow/data.js";
import { types } from "../arrow/type.js";
import { BroadheadError } from "../errors.js";
import { countOfRows, Groups } from "../functions/aggregation.js";
import { commonLength } from "../functions/call.js";
import { type Declaration, vectorFunction } from "../functions/declaration.js";
import { columnArgument } from "../functions/selections/filter-take.js";
import { once } from "../once.js";
import { sourceOf } from "../primitives/columns/ready.js";
import { Selection } from "../primitives/compact.js";
import { evaluate } from "../primitives/evaluate.js";
import { gather } from "../primitives/gather.js";
import { group } from "../primitives/hash/group.js";
import { type GroupLayout, Partition } from "../primitives/hash/partition.js";
import { startsRun } from "../primitives/rows/positions.js";
import { column, materialised, parameter, placeholder, position, type RowExpr } from "../primitives/rows/row-expr.js";
import { running } from "../primitives/running.js";
import { scan } from "../primitives/scan.js";
import { markedRows, permuted } from "../primitives/scatter.js";
import { sortByGroup, sortRows } from "../primitives/sort/sort.js";
import type { SortKey } from "../primitives/sort/sort-keys.js";
import { RowBinder } from "./bind.js";
import { binderOver, checker, startPipeline } from "./pipeline.js";
import { portable } from "./portable.js";
import { Relation, type Run } from "./relation.js";
import {
  boundKeys,
  keyTerms,
  type Ordering,
  orderingOf,
  type SortBy,
  type SortOptions,
  splitOptions,
  takenRows,
} from "./sort.js";
import { callTerm, partsOf, resolved, type Term } from "./term.js";

export interface WindowOptions extends SortOptions {
  /** The order of the rows within each group. Default: the table's. */
  readonly orderBy?: SortBy;
}

export type WindowArguments = SortBy[] | [...SortBy[], WindowOptions];

export const UNORDERED: Ordering = { terms: [], directions: [] };

/** The rows by group, in order of first appearance, and then by `order`. */
function byGroup(keys: readonly RowExpr[], order: readonly SortKey[], length: number): [ArrayData, GroupLayout] {
  const grouping = group(keys, { length });
  const { count } = grouping;
  if (order.length === 0) {
    const sorted = sortByGroup(grouping.ids, count, { length });
    return [sorted.rows, sorted];
  }
  const { rows } = sortRows([{ value: grouping.ids }, ...order], length);
  // The groups' sizes give each sorted row's group sooner than a gather would.
  const [sizes] = new Groups({ length }, grouping).fold([countOfRows]);
  const { offsets } = scan(evaluate(sizes, count), types.uint32);
  const ends = markedRows(column(sliceArray(offsets, 1, count)), parameter(true, types.bool), count, length + 1);
  return [rows, { ids: running("add", column(ends), types.uint32, { length }), offsets }];
}

/** Binds terms so that aggregates and whole-column functions see only each row's own group. */
class WindowBinder extends RowBinder {
  constructor(
    input: (index: number) => RowExpr,
    private readonly partition: Partition,
    private readonly groups: () => Groups,
  ) {
    super(input);
  }

  protected override bindNew(term: Term): RowExpr {
    if (term.kind !== "call" || term.declaration.kind === "row") return super.bindNew(term);
    const { declaration, options } = term;
    if (declaration.kind !== "vector") {
      const aggregation = this.plan(term);
      return materialised(aggregation.type, (length) => {
        const groups = this.groups();
        return evaluate(groups.perRow(column(groups.aggregate([aggregation])[0])), length);
      });
    }
    const { rowType, perGroup, name } = declaration;
    if (!rowType || !perGroup) throw new BroadheadError("unsupported", `${name} cannot work per group, inside over.`);
    const args = this.argumentsOf(term);
    const type = rowType(
      args.map((arg) => arg.type),
      options,
    );
    return materialised(type, (length) => evaluate(perGroup(args, options, this.partition), length));
  }
}

const windows = new WeakSet<Declaration>();

/** The term over numbered inputs, which are added to `inputs`: its columns, and windows of its own. */
function overInputs(term: Term, inputs: Term[], done = new Map<Term, Term>()): Term {
  if (term.kind === "literal" || (term.kind === "data" && isScalar(term.data))) return term;
  let result = done.get(term);
  if (term.kind !== "call" || windows.has(term.declaration)) result ??= { kind: "input", index: inputs.push(term) - 1 };
  else
    result ??= callTerm(
      term.declaration,
      term.args.map((arg) => overInputs(arg, inputs, done)),
      term.options,
    );
  done.set(term, result);
  return result;
}

const windowOf = portable("over", ([inner, keys, ordering]: [Term, Term[], Ordering]): Declaration => {
  const needsOrder =
    ordering.terms.length > 0 ||
    [...partsOf([inner])].some((part) => part.kind === "call" && part.declaration.kind === "vector");

  const declaration = vectorFunction({
    name: "over",
    doc: "A window expression.",
    args: ["*columns"],
    signatures: [["any"]],
    rowType(given) {
      const none = new Partition(0);
      const binder = new WindowBinder(
        (index) => placeholder(given[index]),
        none,
        () => new Groups(none),
      );
      binder.bindAll(keys);
      boundKeys("over", ordering, binder);
      return binder.bind(inner).type;
    },
    run(data) {
      const length = commonLength("over", data);
      if (length === undefined) throw new BroadheadError("invalid", "over needs a column to work on.");
      const input = (index: number): RowExpr => {
        const datum = data[index];
        return sourceOf(isScalar(datum) ? datum : columnArgument("over", datum));
      };
      const plain = new RowBinder(input);
      if (!needsOrder) {
        const groups = once(() => new Groups({ length }, group(plain.bindAll(keys), { length })));
        return oneChunk(evaluate(new WindowBinder(input, new Partition(length), groups).bind(inner), length));
      }
      const order = boundKeys("over", ordering, plain);
      const [rows, layout] =
        keys.length > 0 ? byGroup(plain.bindAll(keys), order, length) : [sortRows(order, length).rows];
      const partition = new Partition(length, layout);
      const moved = (index: number): RowExpr => column(gather(evaluate(input(index), length), column(rows), length));
      const binder = new WindowBinder(moved, partition, () => new Groups({ length }, partition.grouping));
      return oneChunk(gather(evaluate(binder.bind(inner), length), column(permuted(position, rows)), length));
    },
  });
  windows.add(declaration);
  return declaration;
});

/**
 * `value.over(...)`, as one whole-column call on the columns that it reads. So a column that an earlier verb computed
 * with an aggregate keeps its meaning, even when the two verbs fuse.
 */
export function windowTerm(value: Term, given: readonly unknown[]): Term {
  const [keyList, { orderBy, ...directions }] = splitOptions("over", given, ["orderBy", "descending", "nullsFirst"]);
  const ordered = orderBy !== undefined && orderBy !== null;
  if (!ordered && Object.keys(directions).length > 0) {
    throw new BroadheadError("invalid", "over takes descending and nullsFirst only together with orderBy.");
  }
  const inputs: Term[] = [];
  const inner = overInputs(value, inputs);
  const asInputs = (terms: readonly Term[]): Term[] =>
    terms.map((term) => ({ kind: "input", index: inputs.push(term) - 1 }));
  const keys = asInputs(ordered && keyList.flat().length === 0 ? [] : keyTerms("over", keyList));
  const named = ordered ? orderingOf("over", [orderBy, directions]) : UNORDERED;
  const ordering = { ...named, terms: asInputs(named.terms) };
  return callTerm(windowOf([inner, keys, ordering]), inputs, {});
}

const takingFirst = portable(
  "first of groups",
  ([verb, keys, ordering, count]: [string, Term[], Ordering, number]): Run =>
    ([data]) => {
      const { length } = data;
      const binder = binderOver(data);
      const [rows, { ids }] = byGroup(binder.bindAll(keys), boundKeys(verb, ordering, binder), length);
      const early = startsRun(ids, count);
      return takenRows(verb, data, Selection.of({ length, predicates: [early] }).apply(rows));
    },
);

/** The first `count` rows of each group in the given order, group after group. */
export function firstOfGroups(
  verb: string,
  relation: Relation,
  keys: readonly Term[],
  given: Ordering,
  count: number,
): Relation {
  const pipeline = startPipeline(relation);
  const keyTerms = resolved(keys, relation.fields, pipeline.columns);
  const ordering = { ...given, terms: resolved(given.terms, relation.fields, pipeline.columns) };
  boundKeys(verb, ordering, checker(pipeline));
  const run = takingFirst([verb, keyTerms, ordering, count]);
  return Relation.lazy(relation.schema, { name: verb, inputs: [relation], run });
}
