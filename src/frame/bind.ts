// Ties terms to columns, which makes them row expressions. Tied to placeholders, they are only checked.

import { type ArrayData, type ChunkedData, isScalar, oneChunk, scalarOf } from "../arrow/data.js";
import { BroadheadError } from "../errors.js";
import { type Aggregation, Groups } from "../functions/aggregation.js";
import { run } from "../functions/call.js";
import { literalScalar, matched } from "../functions/dispatch.js";
import { ready, sourceOf } from "../primitives/columns/ready.js";
import { evaluate } from "../primitives/evaluate.js";
import { Partition } from "../primitives/hash/partition.js";
import { isMaterialised, materialised, type RowExpr } from "../primitives/rows/row-expr.js";
import type { Call, Term } from "./term.js";

export function isAggregate(term: Term): boolean {
  return term.kind === "call" && (term.declaration.kind === "aggregate" || term.declaration.kind === "grouped");
}

/** Binds terms over rows. An aggregate among them gives every row its value. */
export class RowBinder {
  readonly #bound = new Map<Term, RowExpr>();

  constructor(private readonly input: (index: number) => RowExpr) {}

  bind(term: Term): RowExpr {
    const expr = this.#bound.get(term) ?? this.bindNew(term);
    this.#bound.set(term, expr);
    return expr;
  }

  bindAll(terms: readonly Term[]): RowExpr[] {
    return terms.map((term) => this.bind(term));
  }

  /** The call's arguments, in types that it takes. */
  argumentsOf({ declaration, args }: Call): readonly RowExpr[] {
    const types = args.filter((arg) => arg.kind !== "literal").map((arg) => this.bind(arg).type);
    const bound = args.map((arg) =>
      arg.kind === "literal" ? sourceOf(literalScalar(arg.value, types)) : this.bind(arg),
    );
    return matched(declaration, bound);
  }

  plan(call: Call): Aggregation {
    if (!("plan" in call.declaration)) throw new Error(`${call.declaration.name} is not an aggregate.`);
    return call.declaration.plan(this.argumentsOf(call), call.options);
  }

  protected bindNew(term: Term): RowExpr {
    switch (term.kind) {
      case "name":
        throw new Error(`The name ${term.name} was not resolved.`);
      case "input":
        return this.input(term.index);
      case "literal":
        return sourceOf(literalScalar(term.value, []));
      case "data": {
        const { data } = term;
        if (isScalar(data)) return sourceOf(data);
        return materialised(data.type, (rows) => {
          if (rows === data.length) return ready(data);
          throw new BroadheadError("invalid", `A column of ${data.length} rows cannot be used in a table of ${rows}.`);
        });
      }
      case "call":
        return this.#bindCall(term);
    }
  }

  #bindCall(call: Call): RowExpr {
    const { declaration, options } = call;
    if (declaration.kind === "row") return declaration.build(this.argumentsOf(call), options);
    if (declaration.kind !== "vector") {
      const aggregation = this.plan(call);
      return materialised(aggregation.type, (length) => scalarOf(new Groups({ length }).aggregate([aggregation])[0]));
    }
    const args = this.argumentsOf(call);
    if (!declaration.rowType) {
      throw new BroadheadError(
        "unsupported",
        `${declaration.name} changes the number of rows, so it cannot stand in an expression. Call it on a column.`,
      );
    }
    const types = args.map(({ type }) => type);
    return materialised(declaration.rowType(types, options), (rows) => {
      if (declaration.perGroup) return evaluate(declaration.perGroup(args, options, new Partition(rows)), rows);
      const data = args.map((arg) => (arg.kind === "scalar" ? scalarOf(arg.data) : oneChunk(evaluate(arg, rows))));
      const result = run(declaration, data, options);
      return isScalar(result) ? result : ready(result as ChunkedData);
    });
  }
}

/** Binds terms over groups: aggregates of the rows, and functions of those. All the aggregates share one pass. */
export class GroupBinder extends RowBinder {
  readonly #aggregations: Aggregation[] = [];
  #results: ArrayData[] = [];
  /** Whether some aggregate cannot fuse with a filter, so that the filter must be applied first. */
  needsKeptRows = false;

  constructor(private readonly rows: RowBinder) {
    super(() => {
      throw new BroadheadError("invalid", 'Each column in agg needs an aggregate, as in col("a").sum().');
    });
  }

  /** Call it after binding all terms, and before evaluating any. */
  aggregate(groups: Groups): void {
    this.#results = groups.aggregate(this.#aggregations);
  }

  protected override bindNew(term: Term): RowExpr {
    if (term.kind !== "call" || !isAggregate(term)) return super.bindNew(term);
    const aggregation = this.rows.plan(term);
    this.needsKeptRows ||= aggregation.needsKeptRows || this.rows.argumentsOf(term).some((arg) => isMaterialised(arg));
    const place = this.#aggregations.push(aggregation) - 1;
    return materialised(aggregation.type, () => this.#results[place]);
  }
}
