// Running a declared function on data.

import { type ArrayData, type ChunkedData, type Datum, isScalar, isTable, oneChunk, scalarOf } from "../arrow/data.js";
import { structOf } from "../arrow/type.js";
import { BroadheadError } from "../errors.js";
import { sourceOf } from "../primitives/columns/ready.js";
import { evaluate } from "../primitives/evaluate.js";
import { operation } from "../primitives/routing/operation.js";
import type { Cost } from "../primitives/routing/router.js";
import { placeholder, type RowExpr } from "../primitives/rows/row-expr.js";
import { Groups } from "./aggregation.js";
import type { AggregateFunction, Declaration, VectorFunction } from "./declaration.js";
import { matched } from "./dispatch.js";
import { type GivenOptions, readOptions } from "./options.js";

/** The length of the arguments that have one, which must agree. Undefined when all are scalars. */
export function commonLength(name: string, args: readonly Datum[]): number | undefined {
  let length: number | undefined;
  for (const arg of args) {
    if (isScalar(arg)) continue;
    if (length !== undefined && arg.length !== length) {
      throw new BroadheadError(
        "invalid",
        `${name}: arguments must all be the same length, but one has ${length} rows and another ${arg.length}.`,
      );
    }
    length = arg.length;
  }
  return length;
}

/** An expression's result: a column, or without a length a scalar. */
export function datumOf(expr: RowExpr, length: number | undefined): Datum {
  const result = evaluate(expr, length ?? 1);
  return length === undefined ? scalarOf(result) : oneChunk(result);
}

function sourcesOf(declaration: Declaration, args: readonly Datum[]): RowExpr[] {
  return args.map((arg, i) => {
    if (!isTable(arg)) return sourceOf(arg);
    if (i === 0 && declaration.kind === "vector" && declaration.takesTable) return placeholder(structOf({}));
    throw new BroadheadError("type", `${declaration.name} takes a column, not a table. Pick one with column(name).`);
  });
}

function runVector(declaration: VectorFunction, args: readonly Datum[], options: GivenOptions): Datum {
  const sources = sourcesOf(declaration, args);
  const converted = matched(declaration, sources).map((expr, i) =>
    expr === sources[i] ? args[i] : datumOf(expr, commonLength(declaration.name, [args[i]])),
  );
  return declaration.run(converted, options);
}

/** Runs it on the current device, within whatever operation is under way. `options` have been read. */
export function run(declaration: Declaration, args: readonly Datum[], options: GivenOptions): Datum {
  const { name } = declaration;
  if (declaration.kind === "vector") return runVector(declaration, args, options);
  if (declaration.kind === "grouped") {
    throw new BroadheadError("unsupported", `${name} needs groups. Use it through a table's groupBy.`);
  }
  const exprs = matched(declaration, sourcesOf(declaration, args));
  const length = commonLength(name, args);
  if (declaration.kind === "row") return datumOf(declaration.build(exprs, options), length);
  return scalarOf(
    new Groups({ length: length ?? Math.min(args.length, 1) }).aggregate([declaration.plan(exprs, options)])[0],
  );
}

export function costOf({ name, kind, costsLike }: Declaration): Cost {
  return { name, like: costsLike ?? (kind === "row" ? "multiply" : kind === "vector" ? "unique" : "sum") };
}

/** Runs it as an operation of its own. */
export function callDeclared(declaration: Declaration, args: readonly Datum[], given?: GivenOptions): Datum {
  const options = readOptions(declaration.name, declaration.options, given);
  return operation(costOf(declaration), args, () => run(declaration, args, options));
}

/** Several aggregates of one column in one operation, so that they share the sums and counts that they have in common. */
export function callAggregates(
  calls: readonly (readonly [declaration: AggregateFunction, options?: GivenOptions])[],
  data: ChunkedData,
): ArrayData[] {
  return operation(costOf(calls[0][0]), [data], () => {
    const source = [sourceOf(data)];
    const plans = calls.map(([declaration, given]) =>
      declaration.plan(matched(declaration, source), readOptions(declaration.name, declaration.options, given)),
    );
    return new Groups({ length: data.length }).aggregate(plans);
  });
}
