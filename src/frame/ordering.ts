// Reading the arguments that say what to sort by.

import { isRecord, showValue } from "../arrow/infer.js";
import { BroadheadError, suggest } from "../errors.js";
import { camelCase } from "../functions/options.js";
import { overTerm, type Term } from "../plan/term.js";
import { type Ordering, UNORDERED } from "../plan/verbs/rows.js";
import type { Column } from "./column.js";
import type { Expr } from "./expr.js";
import { isOutput, toTerm } from "./operands.js";

/** Keys: names, expressions or Columns. */
export type SortBy = string | Expr | Column | readonly (string | Expr | Column)[];

/** Each is one value for all keys, or an array with one for each. */
export interface SortOptions {
  readonly descending?: boolean | readonly boolean[];
  /** NaNs go beside the nulls. */
  readonly nullsFirst?: boolean | readonly boolean[];
}

export type SortArguments = SortBy[] | [...SortBy[], SortOptions];

export interface WindowOptions extends SortOptions {
  /** The order of the rows within each group. Default: the table's. */
  readonly orderBy?: SortBy;
}

export type WindowArguments = SortBy[] | [...SortBy[], WindowOptions];

export interface OrderOptions {
  /** False lets the rows come in any order, which can save a sort. */
  readonly maintainOrder?: boolean;
}

export function checkedCount(verb: string, rows: unknown): number {
  if (Number.isInteger(rows) && Number(rows) >= 0) return Number(rows);
  throw new BroadheadError("invalid", `${verb} takes a whole number of rows, 0 or more, not ${showValue(rows)}.`);
}

function keyTerms(verb: string, keys: readonly unknown[]): Term[] {
  if (keys.flat().length === 0) throw new BroadheadError("invalid", `${verb} needs a key.`);
  return keys.flat().map((key) => {
    if (typeof key === "string") return { kind: "name", name: key };
    if (isOutput(key)) return toTerm(key);
    throw new BroadheadError("type", `${verb} takes names or expressions as keys, not ${showValue(key)}.`);
  });
}

/** An argument that holds options, or is left out. */
export function optionsObject(caller: string, given: unknown): Record<string, unknown> {
  if (given === undefined || given === null) return {};
  if (isRecord(given)) return given;
  throw new BroadheadError("type", `${caller} takes its options as an object, not ${showValue(given)}.`);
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

export function maintainsOrder(verb: string, value: unknown): boolean {
  if (typeof (value ?? true) === "boolean") return value !== false;
  throw new BroadheadError("invalid", `${verb}: maintainOrder must be true or false, not ${showValue(value)}.`);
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

/** The term of `value.over(...)`. */
export function windowTerm(value: Term, given: readonly unknown[]): Term {
  const [keyList, { orderBy, ...directions }] = splitOptions("over", given, ["orderBy", "descending", "nullsFirst"]);
  const ordered = orderBy !== undefined && orderBy !== null;
  if (!ordered && Object.keys(directions).length > 0) {
    throw new BroadheadError("invalid", "over takes descending and nullsFirst only together with orderBy.");
  }
  const keys = ordered && keyList.flat().length === 0 ? [] : keyTerms("over", keyList);
  const ordering = ordered ? orderingOf("over", [orderBy, directions]) : UNORDERED;
  return overTerm(value, keys, ordering.terms, ordering.directions);
}
