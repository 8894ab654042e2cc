// The arguments of the verbs that pick, count or number rows.

import { randomBytes } from "node:crypto";
import { field, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { option } from "../../functions/options.js";
import type { PlanNode } from "../../plan/node.js";
import { planColumn } from "../../plan/term.js";
import { aggregated } from "../../plan/verbs/aggregate.js";
import { checkDistinct, type Named } from "../../plan/verbs/resolve.js";
import { distinctRows, numbered, sliced, sorted } from "../../plan/verbs/rows.js";
import { selected } from "../../plan/verbs/select.js";
import { called } from "../../plan/verbs/terms.js";
import type { OrderOptions } from "../ordering.js";
import { type Columns, someColumnsOf } from "../selectors.js";
import { columnsOption, readArguments } from "./arguments.js";

export interface UniqueOptions extends OrderOptions {
  /** The columns to compare, if they are not given by position. */
  readonly subset?: Columns;
  /** Which of some equal rows to keep: the `first` (the default), the `last`, `any`, or `none` of them. */
  readonly keep?: "first" | "last" | "any" | "none";
}

export function unique(input: PlanNode, given: readonly unknown[]): PlanNode {
  const fields = {
    subset: columnsOption("They are compared."),
    keep: option.choice("It says which of some equal rows to keep.", ["first", "last", "any", "none"], "first"),
    maintainOrder: option.bool("It says whether the rows must stay in their order.", true),
  };
  const { subset, keep, maintainOrder } = readArguments("unique", fields, "subset", given);
  const keys = subset?.length ? someColumnsOf("unique", input.columns, subset) : input.columns;
  return distinctRows(input, keys, keep === "any" ? "first" : keep, maintainOrder);
}

export interface RowIndexOptions {
  /** The new column's name. `index` by default. */
  readonly name?: string;
  /** The first row's number. 0 by default. */
  readonly offset?: number;
}

export function withRowIndex(input: PlanNode, given: readonly unknown[]): PlanNode {
  const fields = {
    name: option.string("It names the new column.", "index"),
    offset: option.count("It is the first row's number.", 0),
  };
  const { name, offset } = readArguments("withRowIndex", fields, ["name", "offset"], given);
  checkDistinct("withRowIndex", [name, ...input.columns.map((each) => each.field.name).filter((own) => own === name)]);
  const column = planColumn(field(name, types.uint32, false));
  return { ...numbered(input, column, offset), columns: [column, ...input.columns] };
}

/** The number of rows that `tail` was asked for. */
export function rowsOfTail(given: readonly unknown[]): number {
  return readArguments("tail", { n: option.integer("It is the number of rows.", 5) }, ["n"], given).n;
}

export function tail(input: PlanNode, rows: number): PlanNode {
  return rows === 0 ? sliced(input, 0, 0) : sliced(input, -rows);
}

export interface SampleOptions {
  /** The number of rows. 1 by default. */
  readonly n?: number;
  /** The share of the rows, in place of `n`. The number is rounded down. */
  readonly fraction?: number;
  /** Whether a row can be drawn more than once. */
  readonly withReplacement?: boolean;
  /** Whether the rows come in random order. By default they keep the table's. */
  readonly shuffle?: boolean;
  /** One seed gives one sample, on every device and however the rows are cut into batches. */
  readonly seed?: number | bigint;
}

const readSeed = (value: unknown): bigint | undefined =>
  typeof value === "bigint" || Number.isInteger(value) ? BigInt.asUintN(64, BigInt(value as number)) : undefined;

export function sample(input: PlanNode, given: readonly unknown[]): PlanNode {
  const fields = {
    n: option.optional(option.count("It is the number of rows. For a share of them, use fraction.")),
    fraction: option.optional(option.number("It is the share of the rows.")),
    withReplacement: option.bool("It says whether a row can be drawn more than once.", false),
    shuffle: option.bool("It says whether the rows come in random order.", false),
    seed: option.optional(option.other("It makes the sample repeatable.", "a whole number", readSeed)),
  };
  const { n, fraction, withReplacement, shuffle, seed } = readArguments("sample", fields, ["n"], given);
  if (n !== null && fraction !== null) throw new BroadheadError("invalid", "sample takes n or fraction, but not both.");
  if (fraction !== null && !(fraction >= 0 && (withReplacement ? Number.isFinite(fraction) : fraction <= 1))) {
    const range = withReplacement ? "0 or more" : "from 0 to 1, unless withReplacement is true";
    throw new BroadheadError("invalid", `sample: fraction must be ${range}, not ${fraction}.`);
  }
  return {
    kind: "sample",
    inputs: [input],
    columns: input.columns,
    size: fraction === null ? { rows: n ?? 1 } : { fraction },
    withReplacement,
    shuffle,
    seed: seed ?? randomBytes(8).readBigUInt64LE(),
  };
}

export interface ValueCountsOptions {
  /** Whether the most frequent values come first. By default they come in order of first appearance. */
  readonly sort?: boolean;
  /** Whether to give each value's share of the rows in place of its count. */
  readonly normalize?: boolean;
  /** The name of the new column. By default `count`, or with `normalize`, `proportion`. */
  readonly name?: string;
}

export function valueCounts(input: PlanNode, given: readonly unknown[]): PlanNode {
  const fields = {
    subset: columnsOption("Their values are counted."),
    sort: option.bool("It says whether the most frequent values come first.", false),
    normalize: option.bool("It says whether to give shares in place of counts.", false),
    name: option.optional(option.string("It names the new column.")),
  };
  const options = readArguments("valueCounts", fields, "subset", given);
  const name = options.name ?? (options.normalize ? "proportion" : "count");
  const columns = options.subset ? someColumnsOf("valueCounts", input.columns, options.subset) : input.columns;
  const keys = columns.map((column): Named => [column.field.name, column]);
  checkDistinct("valueCounts", [...keys.map(([own]) => own), name]);
  let rows = aggregated(input, keys, [[name, called("count_all", [])]]);
  const count = rows.columns[keys.length];
  if (options.sort) rows = sorted(rows, { terms: [count], directions: [{ descending: true, nullsFirst: false }] });
  if (!options.normalize) return rows;
  const share = called("divide", [called("cast", [count], { targetType: types.float64 }), called("sum", [count])]);
  return selected(rows, [...rows.columns.slice(0, -1), [name, share]]);
}
