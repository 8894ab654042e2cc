// The sorting verb, and how it and others are told what to sort by.

import type { ArrayData, TableData } from "../arrow/data.js";
import { isRecord, showValue } from "../arrow/infer.js";
import { BroadheadError, suggest } from "../errors.js";
import { camelCase } from "../functions/options.js";
import { pickRows } from "../functions/selections/filter-take.js";
import { gather } from "../primitives/gather.js";
import { column } from "../primitives/rows/row-expr.js";
import { firstRows } from "../primitives/sort/radix-select.js";
import { sortRows } from "../primitives/sort/sort.js";
import { checkOrdered, type SortKey } from "../primitives/sort/sort-keys.js";
import type { RowBinder } from "./bind.js";
import { toTerm } from "./call.js";
import { Column } from "./column.js";
import { Expr } from "./expr.js";
import { binderOver, checker, startPipeline } from "./pipeline.js";
import { portable } from "./portable.js";
import { type Recipe, Relation, type Run } from "./relation.js";
import { resolved, type Term } from "./term.js";

/** Keys: names, expressions or Columns. */
export type SortBy = string | Expr | Column | readonly (string | Expr | Column)[];

/** Each is one value for all keys, or an array with one for each. */
export interface SortOptions {
  readonly descending?: boolean | readonly boolean[];
  /** NaNs go beside the nulls. */
  readonly nullsFirst?: boolean | readonly boolean[];
}

export type SortArguments = SortBy[] | [...SortBy[], SortOptions];

export type Direction = Omit<SortKey, "value">;

export interface Ordering {
  readonly terms: readonly Term[];
  readonly directions: readonly Direction[];
}

export function checkedCount(verb: string, rows: unknown): number {
  if (Number.isInteger(rows) && Number(rows) >= 0) return Number(rows);
  throw new BroadheadError("invalid", `${verb} takes a whole number of rows, 0 or more, not ${showValue(rows)}.`);
}

export function keyTerms(verb: string, keys: readonly unknown[]): Term[] {
  if (keys.flat().length === 0) throw new BroadheadError("invalid", `${verb} needs a key.`);
  return keys.flat().map((key) => {
    if (typeof key === "string") return { kind: "name", name: key };
    if (key instanceof Expr || key instanceof Column) return toTerm(key);
    throw new BroadheadError("type", `${verb} takes names or expressions as keys, not ${showValue(key)}.`);
  });
}

/** The arguments without the object that may end them, and that object with its names checked and in camelCase. */
export function splitOptions(
  verb: string,
  given: readonly unknown[],
  known: string[],
): [unknown[], Record<string, unknown>] {
  const last = given.at(-1);
  if (!isRecord(last)) return [[...given], {}];
  const entries = Object.entries(last).map(([name, value]) => {
    if (known.includes(camelCase(name))) return [camelCase(name), value];
    throw new BroadheadError("type", `${verb} has no option ${JSON.stringify(name)}. ${suggest(name, known)}`);
  });
  return [given.slice(0, -1), Object.fromEntries(entries)];
}

export function orderingOf(verb: string, given: readonly unknown[], descendingByDefault = false): Ordering {
  const [keys, options] = splitOptions(verb, given, ["descending", "nullsFirst"]);
  const terms = keyTerms(verb, keys);
  const flags = (name: string, byDefault: boolean): boolean[] => {
    const value = options[name] ?? byDefault;
    const each = Array.isArray(value) ? value : terms.map(() => value);
    if (each.length === terms.length && each.every((flag) => typeof flag === "boolean")) return each;
    throw new BroadheadError(
      "invalid",
      `${verb}: ${name} must be a boolean, or one for each of the ${terms.length} keys.`,
    );
  };
  const nullsFirst = flags("nullsFirst", false);
  const directions = flags("descending", descendingByDefault).map((descending, i) => ({
    descending,
    nullsFirst: nullsFirst[i],
  }));
  return { terms, directions };
}

export function boundKeys(verb: string, { terms, directions }: Ordering, binder: RowBinder): SortKey[] {
  return binder.bindAll(terms).map((value, i) => {
    checkOrdered(verb, value.type);
    return { value, ...directions[i] };
  });
}

/** These rows of every column. */
export function takenRows(verb: string, data: TableData, rows: ArrayData): TableData {
  return pickRows(verb, data, rows.length, (values) => gather(values, column(rows), rows.length)) as TableData;
}

const sorting = portable(
  "sort",
  ([ordering, wanted]: [Ordering, number | undefined]): Run =>
    ([data]) => {
      const keys = boundKeys("sort", ordering, binderOver(data));
      const rows = wanted === undefined ? sortRows(keys, data.length).rows : firstRows(keys, data.length, wanted);
      return takenRows("sort", data, rows);
    },
);

export function sorted(relation: Relation, given: Ordering): Relation {
  const pipeline = startPipeline(relation);
  const ordering = { ...given, terms: resolved(given.terms, relation.fields, pipeline.columns) };
  boundKeys("sort", ordering, checker(pipeline));
  const recipe = (wanted?: number): Recipe => ({
    name: wanted === undefined ? "sort" : "top-k",
    inputs: [relation],
    first: (rows) => recipe(Math.min(rows, wanted ?? rows)),
    run: sorting([ordering, wanted]),
  });
  return Relation.lazy(relation.schema, recipe());
}
