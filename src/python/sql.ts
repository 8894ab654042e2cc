// SQL from TypeScript. Polars' front end, in Python, makes the plan, and translated/ runs it on the tables where they lie.

import { isRecord, showValue } from "../arrow/infer.js";
import { BroadheadError, type ErrorKind } from "../errors.js";
import { table } from "../frame/create.js";
import { Stream } from "../frame/stream.js";
import { Table } from "../frame/table.js";
import { PythonError } from "./session.js";

/** The values of `$name` by name, or those of `?` and `$1` in order. */
export type SqlParameters = Readonly<Record<string, unknown>> | readonly unknown[];

const KINDS: Readonly<Record<string, ErrorKind>> = {
  ColumnNotFoundError: "key",
  NameError: "key",
  SchemaError: "type",
  TypeError: "type",
  ArrowTypeError: "type",
  ArrowMemoryError: "memory",
  FileNotFoundError: "io",
  ImportError: "unsupported",
  ModuleNotFoundError: "unsupported",
};

/** Calls a function of broadhead/polars/_sql.py. */
export async function invokeSql(name: string, ...args: unknown[]): Promise<unknown> {
  const python = await (await import("./index.js")).python();
  try {
    return await python.invoke("broadhead.polars._sql", name, ...args);
  } catch (error) {
    if (!(error instanceof PythonError)) throw error;
    // Polars ends some messages with its plan, which says nothing to someone who wrote SQL.
    const [message] = error.message.slice(`${error.type}: `.length).split(/\s*Resolved plan until failure/);
    throw new BroadheadError(KINDS[error.type] ?? "invalid", `sql: ${message}`);
  }
}

/**
 * Runs a query in Polars' dialect of SQL, over tables and streams that it knows by these names. Values are bound to its
 * parameters, and never become part of its text. It needs a Python that has Polars.
 * @example
 * const t = bh.table({ town: ["Ayr", "Cork"], rain: [4.5, 0.5] });
 * (await bh.sql("select town from t where rain > $least", { t }, { least: 1 })).toArray(); // [{ town: "Ayr" }]
 */
export async function sql(
  text: string,
  tables: Readonly<Record<string, Table | Stream | object>> = {},
  params?: SqlParameters,
  ...none: never[]
): Promise<Table> {
  const refuse = (wanted: string, given: unknown): never => {
    throw new BroadheadError("type", `sql takes ${wanted}, not ${showValue(given)}.`);
  };
  if (typeof text !== "string") refuse("the query as a string", text);
  if (!isRecord(tables)) refuse("the tables by name, as in { flights }", tables);
  if (params !== undefined && !isRecord(params) && !Array.isArray(params))
    refuse("an object of values for $name, or an array of values for ? and $1", params);
  if (none.length > 0) refuse("nothing after the parameters", none[0]);
  for (const [name, value] of Object.entries(params ?? {})) {
    if (value === undefined) throw new BroadheadError("type", `sql: the parameter ${name} is undefined.`);
  }
  const frames = Object.entries(tables).map(([name, value]) => [
    name,
    value instanceof Table || value instanceof Stream ? value : table(value),
  ]);
  return (await invokeSql("run_for_typescript", text, new Map(frames as [string, object][]), params)) as Table;
}
