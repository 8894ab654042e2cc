// Ties terms to data, which makes them row expressions. Tied to placeholders, they are only checked.

import { fromValues } from "../arrow/build.js";
import { type ChunkedData, isScalar, oneChunk, type ScalarData, scalarOf } from "../arrow/data.js";
import { lasting } from "../device/buffer.js";
import { BroadheadError } from "../errors.js";
import { type Aggregation, Groups } from "../functions/aggregation.js";
import { run } from "../functions/call.js";
import type { AggregateFunction, VectorFunction } from "../functions/declaration.js";
import { matched } from "../functions/dispatch.js";
import { declarationOf } from "../functions/index.js";
import { once } from "../once.js";
import { ready, sourceOf } from "../primitives/columns/ready.js";
import { evaluate } from "../primitives/evaluate.js";
import { gather } from "../primitives/gather.js";
import { group } from "../primitives/hash/group.js";
import { Partition } from "../primitives/hash/partition.js";
import { column, materialised, placeholder, position, type RowExpr } from "../primitives/rows/row-expr.js";
import { permuted } from "../primitives/scatter.js";
import { sortRows } from "../primitives/sort/sort.js";
import { sortInGroups } from "../primitives/sort/sort-in-groups.js";
import { checkOrdered } from "../primitives/sort/sort-keys.js";
import { type Call, type Literal, type Over, type PlanColumn, partsOf, partsOfOver, type Term } from "./term.js";

/** A kernel's argument has room for the columns and constants of about this many terms. */
export const MOST_FUSED_TERMS = 100;

const scalars = new WeakMap<Literal, ScalarData>();

function scalarOfLiteral(literal: Literal): ScalarData {
  const scalar = scalars.get(literal) ?? lasting(() => scalarOf(fromValues([literal.value], literal.type)));
  scalars.set(literal, scalar);
  return scalar;
}

export const isConstant = (term: Term): boolean =>
  term.kind === "literal" || (term.kind === "data" && isScalar(term.data));

/** Where a binder remembers what it has bound. */
type Memory = Pick<WeakMap<Term, RowExpr>, "get" | "set">;

/** Binds terms over rows. An aggregate among them gives every row its value. */
export class RowBinder {
  readonly #sizes = new Map<Term, number>();

  /** With `splits`, parts of an expression that is too large for one kernel are materialised. */
  constructor(
    private readonly input: (column: PlanColumn) => RowExpr,
    private readonly splits = true,
    private readonly bound: Memory = new Map(),
  ) {}

  bind(term: Term): RowExpr {
    const expr = this.bound.get(term) ?? this.bindNew(term);
    this.bound.set(term, expr);
    return expr;
  }

  bindAll(terms: readonly Term[]): RowExpr[] {
    return terms.map((term) => this.bind(term));
  }

  /** The call's arguments, in types that it takes. */
  argumentsOf(call: Call): readonly RowExpr[] {
    const args = this.bindAll(call.args);
    return matched(declarationOf(call.name), this.splits ? this.#withinLimit(call, args) : args);
  }

  plan(call: Call): Aggregation {
    return (declarationOf(call.name) as AggregateFunction).plan(this.argumentsOf(call), call.options);
  }

  protected bindNew(term: Term): RowExpr {
    switch (term.kind) {
      case "name":
      case "macro":
        throw new Error(`The ${term.kind} ${term.name} was not resolved.`);
      case "column":
        return this.input(term);
      case "literal":
        return sourceOf(scalarOfLiteral(term));
      case "data":
        return isScalar(term.data) ? sourceOf(term.data) : linedUp(term.data);
      case "over":
        return bindWindow(term, this);
      case "call":
        return this.#bindCall(term);
    }
  }

  #withinLimit(call: Call, args: readonly RowExpr[]): readonly RowExpr[] {
    const sizes = call.args.map((arg) => this.#sizes.get(arg) ?? 1);
    const size = sizes.reduce((sum, own) => sum + own, 1);
    this.#sizes.set(call, size > MOST_FUSED_TERMS ? 1 + args.length : size);
    if (size <= MOST_FUSED_TERMS) return args;
    return args.map((arg, i) => {
      if (sizes[i] === 1 || arg.kind === "scalar") return arg;
      const stored = materialised(arg.type, (rows) => evaluate(arg, rows));
      this.bound.set(call.args[i], stored);
      return stored;
    });
  }

  #bindCall(call: Call): RowExpr {
    const declaration = declarationOf(call.name);
    if (declaration.kind === "row") return declaration.build(this.argumentsOf(call), call.options, true);
    if (declaration.kind === "vector") return bindVector(declaration, this.argumentsOf(call), call);
    const aggregation = this.plan(call);
    return materialised(aggregation.type, (length) => scalarOf(new Groups({ length }).aggregate([aggregation])[0]));
  }
}

function linedUp(data: ChunkedData): RowExpr {
  return materialised(data.type, (rows) => {
    if (rows === data.length) return ready(data);
    throw new BroadheadError("invalid", `A column of ${data.length} rows cannot be used in a table of ${rows}.`);
  });
}

function bindVector(declaration: VectorFunction, args: readonly RowExpr[], { options }: Call): RowExpr {
  if (!declaration.rowType) {
    throw new BroadheadError(
      "unsupported",
      `${declaration.name} changes the number of rows, so it cannot stand in an expression. Call it on a column.`,
    );
  }
  const types = args.map(({ type }) => type);
  return materialised(declaration.rowType(types, options), (rows) => {
    if (declaration.perGroup) return evaluate(declaration.perGroup(args, options, new Partition(rows)), rows);
    // The first argument has a value in every row, even if it is a constant.
    const data = args.map((arg, i) =>
      i > 0 && arg.kind === "scalar" ? scalarOf(arg.data) : oneChunk(evaluate(arg, rows)),
    );
    const result = run(declaration, data, options);
    return isScalar(result) ? result : ready(result as ChunkedData);
  });
}

/** Binds terms so that aggregates and whole-column functions see only each row's own group. */
class WindowBinder extends RowBinder {
  /** `outer` binds what does not depend on the groups: columns, and windows of their own. */
  constructor(
    private readonly outer: (term: Term) => RowExpr,
    private readonly partition: Partition,
    private readonly groups: () => Groups,
  ) {
    super(outer);
  }

  protected override bindNew(term: Term): RowExpr {
    if (term.kind !== "call") return isConstant(term) ? super.bindNew(term) : this.outer(term);
    const declaration = declarationOf(term.name);
    if (declaration.kind === "row") return super.bindNew(term);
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
    const types = args.map(({ type }) => type);
    return materialised(rowType(types, term.options), (length) =>
      evaluate(perGroup(args, term.options, this.partition), length),
    );
  }
}

/** Where the order of rows matters, they are laid out group after group, and the results are moved back afterwards. */
function bindWindow(window: Over, outer: RowBinder): RowExpr {
  const { value, keys: keyTerms, order: orderTerms } = partsOfOver(window);
  const keys = outer.bindAll(keyTerms);
  const order = outer.bindAll(orderTerms).map((key, i) => ({ value: key, ...window.directions[i] }));
  for (const key of order) checkOrdered("over", key.value.type);
  const none = new Partition(0);
  const checker = new WindowBinder(
    (term) => placeholder(outer.bind(term).type),
    none,
    () => new Groups(none),
  );
  const needsOrder =
    order.length > 0 ||
    [...partsOf([value])].some((part) => part.kind === "call" && declarationOf(part.name).kind === "vector");

  return materialised(checker.bind(value).type, (length) => {
    const stored = (term: Term): ReturnType<typeof evaluate> => evaluate(outer.bind(term), length);
    if (!needsOrder) {
      const groups = once(() => new Groups({ length }, group(keys, { length })));
      return evaluate(
        new WindowBinder((term) => column(stored(term)), new Partition(length), groups).bind(value),
        length,
      );
    }
    const [rows, layout] = keys.length > 0 ? sortInGroups(keys, order, length) : [sortRows(order, length).rows];
    const partition = new Partition(length, layout);
    const moved = (term: Term): RowExpr => column(gather(stored(term), column(rows), length));
    const binder = new WindowBinder(moved, partition, () => new Groups({ length }, partition.grouping));
    return gather(evaluate(binder.bind(value), length), column(permuted(position, rows)), length);
  });
}
