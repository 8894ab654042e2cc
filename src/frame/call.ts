// Calling functions on handles, expressions and plain values, by name and as methods.

import { fromValues, inferType } from "../arrow/build.js";
import {
  type ChunkedData,
  type Datum,
  isScalar,
  isTable,
  oneChunk,
  type ScalarData,
  type TableData,
} from "../arrow/data.js";
import { isRecord } from "../arrow/infer.js";
import { type DataType, field, type PlainId, types } from "../arrow/type.js";
import { toValues } from "../arrow/values.js";
import { buffersIn } from "../device/buffer.js";
import { describe } from "../display/describe.js";
import { columnPlots } from "../display/plot.js";
import { BroadheadError, checkNoMore } from "../errors.js";
import { type Trace, traced } from "../exec/trace.js";
import { callDeclared } from "../functions/call.js";
import type { Declaration } from "../functions/declaration.js";
import { arityOf, checkArity, isVariadic, literalScalar } from "../functions/dispatch.js";
import { declarations, publicDeclarationOf } from "../functions/index.js";
import { camelCase, type GivenOptions, readOptions } from "../functions/options.js";
import { idsOf } from "../functions/type-class.js";
import { callTerm } from "../plan/term.js";
import { explained } from "../plan/verbs/explain-types.js";
import { noted } from "../plan/written.js";
import { Column, columnData, paddedData, wrapColumn } from "./column.js";
import { Expr } from "./expr.js";
import { isColumnLike, isOutput, kept, TypedValue, toTerm } from "./operands.js";
import { Table, tableData, wrapTable } from "./table.js";
import { callUncounted, type Padded } from "./uncounted.js";
import { intervalValue } from "./vocabulary/intervals.js";
import { withTextPattern } from "./vocabulary/patterns.js";

function handleData(value: unknown): Datum | undefined {
  if (value instanceof TypedValue) return value.data;
  return value instanceof Column ? columnData(value) : value instanceof Table ? tableData(value) : undefined;
}

/** An array with no values to infer a type from takes the first that the function has for it. */
function arrayArgument(values: ArrayLike<unknown>, { signatures }: Declaration, position: number): ChunkedData {
  const inferred = inferType(values);
  const wanted = inferred.id === "null" ? idsOf(signatures[0]?.[position] ?? "any")?.[0] : undefined;
  return oneChunk(fromValues(values, types[wanted as PlainId] ?? inferred));
}

function withData(options: GivenOptions | undefined): GivenOptions | undefined {
  if (options !== undefined && !isRecord(options)) throw new BroadheadError("type", "Options must be an object.");
  return (
    options && Object.fromEntries(Object.entries(options).map(([name, value]) => [name, handleData(value) ?? value]))
  );
}

/** `add_interval` takes its interval as text too. */
function withIntervals(name: string, args: readonly unknown[]): readonly unknown[] {
  return name === "add_interval" && typeof args[1] === "string"
    ? args.with(1, intervalValue("addInterval", args[1]))
    : args;
}

/** `call` without expressions, and with the result as data. */
export function callValues(name: string, args: readonly unknown[], options?: GivenOptions): [Datum, Trace] {
  const declaration = publicDeclarationOf(name);
  const typed = args.map(
    (arg, i) => handleData(arg) ?? (isColumnLike(arg) ? arrayArgument(arg, declaration, i) : undefined),
  );
  const others: DataType[] = [];
  for (const datum of typed) if (datum && !isTable(datum)) others.push(datum.type);
  const data = typed.map((datum, i) => datum ?? literalScalar(args[i], others));
  return traced(() => callDeclared(declaration, data, withData(options)));
}

/** Filters, and calls on their results, while the lengths are still on the GPU. */
function callWithoutWaiting(
  name: string,
  args: readonly unknown[],
  given?: GivenOptions,
): [Padded | ScalarData, Trace] | undefined {
  const columns = args.filter((arg) => arg instanceof Column);
  if (columns.length === 0 || (name !== "filter" && !paddedData(columns[0]).count)) return undefined;
  if (args.some((arg) => arg instanceof Table || isColumnLike(arg))) return undefined;
  const declaration = publicDeclarationOf(name);
  const types = columns.map(({ type }) => type);
  const data = args.map((arg) =>
    arg instanceof Column ? paddedData(arg) : arg instanceof TypedValue ? arg.data : literalScalar(arg, types),
  );
  const [result, trace] = traced(() =>
    callUncounted(declaration, data, readOptions(name, declaration.options, withData(given))),
  );
  return result && [result, trace];
}

/** `callValues` for a result that stays in the engine: a column comes as a Column, whose length may not be known yet. */
export function callForHandle(
  name: string,
  args: readonly unknown[],
  options?: GivenOptions,
): Column | Table | ScalarData {
  const operands = withIntervals(name, args);
  const [result, trace] = callWithoutWaiting(name, operands, options) ?? callValues(name, operands, options);
  if ("data" in result) return wrapColumn(result.data, { trace, count: result.count });
  if (isScalar(result)) return result;
  return isTable(result) ? wrapTable(result) : wrapColumn(result, { trace });
}

/**
 * Calls a compute function by pyarrow's name for it. Arguments are Columns, Tables, arrays and plain values, and the
 * result is a Column, a Table or a plain value. If an argument is an expression, so is the result.
 */
export function call<Result = unknown>(name: string, args: readonly unknown[], options?: GivenOptions): Result;
export function call<Result>(
  name: string,
  args: readonly unknown[],
  options?: GivenOptions,
  ...more: unknown[]
): Result {
  checkNoMore("call", more);
  if (!Array.isArray(args)) throw new BroadheadError("type", `call takes the arguments of ${name} as an array.`);
  if (args.includes(undefined))
    throw new BroadheadError("type", `${name} got undefined as an argument. For a null, pass null.`);
  const [called, settings] = withTextPattern(name, options);
  if (args.some((arg) => arg instanceof Expr)) return callExpr(called, args, settings) as Result;
  const result = explained(
    () => callForHandle(called, args, settings),
    () => args.map((arg) => (arg instanceof Column ? { name: arg.name, type: arg.type } : { value: arg })),
  );
  if (result instanceof Column || result instanceof Table) return result as Result;
  const [value] = toValues(result.scalar);
  for (const buffer of buffersIn(result)) buffer.discard();
  return value as Result;
}

/** A call as an expression, whatever its arguments. */
export function callExpr(name: string, args: readonly unknown[], options?: GivenOptions): Expr {
  // Alone, `quantile` gives a row for each level. In an expression it aggregates, as its grouped twin does.
  const named = publicDeclarationOf(name);
  const declaration = (named.kind === "vector" && declarations.get(`hash_${name}`)) || named;
  checkArity(declaration, args.length);
  const settings = kept(readOptions(name, declaration.options, withData(options)));
  return new Expr(noted(name, callTerm(declaration.name, withIntervals(name, args).map(toTerm), settings)));
}

/** The number of rows, or of each group's rows, as an expression. */
export function countAll(): Expr;
export function countAll(...given: unknown[]): Expr {
  checkNoMore("countAll", given);
  return callExpr("count_all", []).alias("count");
}

/** After a method's arguments come its options: some by position, in their declared order, and then an object. */
function callMethod(declaration: Declaration, given: unknown[]): unknown {
  const arity = arityOf(declaration);
  const last = given.at(-1);
  // Further conditions must hold too.
  if (declaration.name === "filter" && given.length > arity && isOutput(last))
    return call("filter", [given[0], given.slice(1).reduce((all, condition) => call("and_kleene", [all, condition]))]);
  const isOptions = given.length > arity && isRecord(last) && !("id" in last);
  const named = isOptions ? (given.pop() as GivenOptions) : undefined;
  if (isVariadic(declaration) || given.length <= arity) return call(declaration.name, given, named);
  const names = Object.keys(declaration.options?.fields ?? {});
  if (given.length > arity + names.length) checkArity(declaration, given.length);
  const positional = Object.fromEntries(given.slice(arity).map((value, i) => [names[i], value]));
  const twice = Object.keys(named ?? {}).find((key) => positional[camelCase(key)] !== undefined);
  if (twice) throw new BroadheadError("type", `${camelCase(declaration.name)} got two values for ${twice}.`);
  return call(declaration.name, given.slice(0, arity), { ...positional, ...named });
}

function asTable(column: Column): TableData {
  return { fields: [field(column.name || "value", column.type)], columns: [columnData(column)], length: column.length };
}

/** The methods of a Column that need tables, which are built on columns. */
const TABLE_METHODS: ThisType<Column> & Pick<Column, "describe" | "plot"> = {
  describe() {
    return wrapTable(describe(asTable(this)));
  },
  get plot() {
    return columnPlots(() => wrapTable(asTable(this)));
  },
};

/** Makes every function that takes an argument a method of columns and expressions, with `this` as the first. */
export function installMethods(): void {
  for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(TABLE_METHODS))) {
    Object.defineProperty(Column.prototype, name, { ...member, enumerable: false });
  }
  for (const declaration of declarations.values()) {
    const name = methodName(declaration);
    if (!name) continue;
    const { [name]: value } = {
      [name](this: unknown, ...rest: unknown[]): unknown {
        return callMethod(declaration, [this, ...rest]);
      },
    };
    for (const { prototype } of [Column, Expr]) {
      if (name in prototype) throw new Error(`The function ${declaration.name} would hide a method.`);
      Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
    }
  }
}

/** Undefined for a function that is no method. A grouped aggregate is one only where it has no plain twin. */
export function methodName({ name, kind, args }: Declaration): string | undefined {
  if (args.length === 0) return undefined;
  if (kind !== "grouped") return camelCase(name);
  const plain = name.replace(/^hash_/, "");
  return declarations.has(plain) ? undefined : camelCase(plain);
}
