// The arguments of `pivot`, and the names of its columns.

import { fromValues } from "../../arrow/build.js";
import { type ChunkedData, oneChunk, type ScalarData, scalarOf } from "../../arrow/data.js";
import { type DataType, isBytes, isDecimal, isFloating, types } from "../../arrow/type.js";
import { toValues } from "../../arrow/values.js";
import { lasting } from "../../device/buffer.js";
import { BroadheadError, checkNoMore } from "../../errors.js";
import { option } from "../../functions/options.js";
import type { PivotNode, PlanNode } from "../../plan/node.js";
import { type PlanColumn, partsOf, planColumn, rewriter, type Term } from "../../plan/term.js";
import { aggregated } from "../../plan/verbs/aggregate.js";
import { checkDistinct, type Named } from "../../plan/verbs/resolve.js";
import { distinctRows, sorted } from "../../plan/verbs/rows.js";
import { computed, projected } from "../../plan/verbs/select.js";
import { called, valueTypeOf, widened } from "../../plan/verbs/terms.js";
import { withInputs } from "../../plan/walk.js";
import { Column, columnData } from "../column.js";
import { computeNow } from "../compute.js";
import { Expr } from "../expr.js";
import { isColumnLike, kept, toTerm } from "../operands.js";
import type { OrderOptions } from "../ordering.js";
import { Query } from "../query.js";
import { type Columns, columnsOf, someColumnsOf } from "../selectors.js";
import { columnsOption, readArguments } from "./arguments.js";

const AGGREGATES = {
  first: (value: Term) => called("first", [value], { skipNulls: false }),
  last: (value: Term) => called("last", [value], { skipNulls: false }),
  min: (value: Term) => called("min", [value]),
  max: (value: Term) => called("max", [value]),
  sum: (value: Term) => called("sum", [value], { minCount: 0 }),
  mean: (value: Term) => called("mean", [value]),
  median: (value: Term) => called("approximate_median", [value]),
  len: () => called("count_all", []),
};
type AggregateName = keyof typeof AGGREGATES;

/** The values of `on`. If that is several columns, each is an array with a value for each of them. */
export type Labels = Column | readonly unknown[];

export interface PivotOptions extends OrderOptions {
  /** The columns whose values name the new columns, if they are not given by position. */
  readonly on?: Columns;
  /** The values of `on` that get a column, in order. By default, all that there are. A Stream needs them. */
  readonly onColumns?: Labels;
  /** The result has a row for each combination of these. By default, all columns but `on` and `values`. */
  readonly index?: Columns;
  /** The columns that fill the cells. By default, all but `on` and `index`. */
  readonly values?: Columns;
  /** How the rows of one cell are combined: by name, or as an aggregate of `bh.element()`. Without it, a cell takes one row. */
  readonly aggregateFunction?: AggregateName | Expr;
  /** Whether the new columns come in order of their values. By default they come in order of first appearance. */
  readonly sortColumns?: boolean;
  /** Whether the new names start with that of the values: only if those are several (`auto`), or always (`combine`). */
  readonly columnNaming?: "auto" | "combine";
  /** What follows the name of the values there. `_` by default. */
  readonly separator?: string;
}

const ELEMENT = "<element()>";
const isElement = (term: Term): boolean => term.kind === "name" && term.name === ELEMENT;

/**
 * The values of one cell, in the `aggregateFunction` of `pivot`.
 * @example
 * const t = bh.table({ sky: ["sun", "sun"], wind: [2.5, 4] });
 * const range = bh.element().max().sub(bh.element().min());
 * t.pivot("sky", { values: "wind", aggregateFunction: range }).toArray(); // [{ sun: 1.5 }]
 */
export function element(...none: never[]): Expr {
  checkNoMore("element", none);
  return new Expr({ kind: "name", name: ELEMENT });
}

const readAggregate = (given: unknown): AggregateName | Expr | undefined =>
  given instanceof Expr || Object.hasOwn(AGGREGATES, given as string) ? (given as AggregateName | Expr) : undefined;

const FIELDS = {
  on: columnsOption("Their values name the new columns."),
  onColumns: option.optional(
    option.other("They are the values that get a column.", "an array or a Column", (given) =>
      given instanceof Column || isColumnLike(given) ? (given as Labels) : undefined,
    ),
  ),
  index: columnsOption("They identify the result's rows."),
  values: columnsOption("They fill the cells."),
  aggregateFunction: option.optional(
    option.other(
      "It combines the rows of one cell.",
      `${Object.keys(AGGREGATES)
        .map((name) => `"${name}"`)
        .join(" | ")} or an aggregate of bh.element()`,
      readAggregate,
    ),
  ),
  sortColumns: option.bool("It says whether the new columns are sorted.", false),
  columnNaming: option.choice(
    "It says whether the new names start with that of the values.",
    ["auto", "combine"],
    "auto",
  ),
  separator: option.string("It follows the name of the values.", "_"),
  maintainOrder: option.bool("It says whether the rows come in order of first appearance.", true),
};

/** The columns of a small query, which last as long as something refers to them. */
function resultOf(node: PlanNode, ...inputs: Query[]): readonly ChunkedData[] {
  const query = new Query(node, inputs).retain();
  try {
    return kept(computeNow(query).columns);
  } finally {
    query.release();
  }
}

function tableOf(
  data: readonly ChunkedData[],
  columns = data.map(({ type }) => planColumn({ name: "", type, nullable: true })),
): PlanNode {
  return { kind: "table", inputs: [], columns, data, length: data[0].length };
}

const made = (values: ArrayLike<unknown>, type: DataType): ChunkedData =>
  oneChunk(lasting(() => fromValues(values, type)));

function aggregateOf(aggregate: AggregateName | Expr, value: PlanColumn): Term {
  if (typeof aggregate === "string") return AGGREGATES[aggregate](value);
  if (![...partsOf([toTerm(aggregate)])].some(isElement))
    throw new BroadheadError("invalid", "pivot: aggregateFunction must use bh.element(), as in bh.element().max().");
  return rewriter((term) => (isElement(term) ? value : undefined))(toTerm(aggregate));
}

/** What the aggregate gives for no rows, unless that is null. */
function fillOf(
  aggregate: AggregateName | Expr,
  input: PlanNode,
  value: PlanColumn,
  type: DataType,
): ScalarData | undefined {
  if (typeof aggregate === "string") {
    const isTotal = (aggregate === "sum" || aggregate === "len") && type.id !== "null";
    return isTotal ? scalarOf(made([isDecimal(type) ? "0" : 0], type).chunks[0]) : undefined;
  }
  const empty = tableOf(
    input.columns.map(({ field }) => made([], field.type)),
    [...input.columns],
  );
  const [result] = resultOf(aggregated(empty, [], [["", aggregateOf(aggregate, value)]]))[0].chunks;
  return toValues(result)[0] === null ? undefined : scalarOf(result);
}

/** The labels that were asked for, in the types of the columns `on`. */
function givenLabels(given: Labels, on: readonly PlanColumn[]): readonly ChunkedData[] {
  const wanted = on.map(({ field }) => valueTypeOf(field.type));
  if (on.length === 1 && given instanceof Column) {
    const table = tableOf([columnData(given)]);
    return resultOf(projected(table, [computed("", widened(table.columns[0], wanted[0]))]));
  }
  if (on.length === 1) return [made(given as unknown[], wanted[0])];
  if (!Array.isArray(given) || !given.every((label) => Array.isArray(label) && label.length === on.length))
    throw new BroadheadError(
      "type",
      `pivot: each of onColumns must be an array of ${on.length} values, one for each of on.`,
    );
  return wanted.map((type, n) =>
    made(
      given.map((label) => label[n]),
      type,
    ),
  );
}

function foundLabels(cells: Query, on: readonly PlanColumn[]): readonly ChunkedData[] {
  const distinct = distinctRows(cells.node, on, "first", true);
  const plain = on.map((column) => computed("", widened(column, valueTypeOf(column.field.type))));
  return resultOf(projected(distinct, plain), cells);
}

function sortedLabels(labels: readonly ChunkedData[]): readonly ChunkedData[] {
  const table = tableOf(labels);
  const directions = labels.map(() => ({ descending: false, nullsFirst: true }));
  return resultOf(sorted(table, { terms: table.columns, directions }));
}

/** The labels as Polars writes them: `7`, `2.0` or `null`, and for several columns `{"sun",7}`. */
function namesOf(labels: readonly ChunkedData[]): string[] {
  const table = tableOf(labels);
  const asText = table.columns.map((column) => computed("", widened(column, types.string)));
  const texts = resultOf(projected(table, asText)).map(({ chunks }, n) => {
    const { type } = labels[n];
    return (chunks.flatMap((chunk) => toValues(chunk)) as (string | null)[]).map((text) => {
      if (text === null) return "null";
      if (isFloating(type) && /^-?\d+$/.test(text)) return `${text}.0`;
      return labels.length > 1 && isBytes(type) ? `"${text}"` : text;
    });
  });
  return labels.length === 1 ? texts[0] : texts[0].map((_, i) => `{${texts.map((own) => own[i]).join(",")}}`);
}

/** More columns than this are nearly always a mistake in `on`, and would take long to make. */
const MOST_FOUND_LABELS = 100_000;

/** Without `onColumns`, a table's cells are computed at once, since their labels are the result's names. */
export function pivot(query: Query, given: readonly unknown[]): Query {
  const input = query.node;
  const options = readArguments("pivot", FIELDS, ["on", "onColumns"], given);
  const { onColumns, aggregateFunction: aggregate } = options;
  if (!options.index && !options.values) throw new BroadheadError("invalid", "pivot needs index, values or both.");
  const on = someColumnsOf("pivot", input.columns, options.on ?? []);
  const named = [options.index, options.values].map((choices) => choices && columnsOf(input.columns, choices));
  const others = input.columns.filter((column) => ![on, ...named].some((some) => some?.includes(column)));
  const [index, values] = named.map((columns) => columns ?? others);
  if (values.length === 0)
    throw new BroadheadError("invalid", "pivot has no column left to fill the cells. Name one in values.");
  if (!onColumns && query.isStream) {
    const remedy = "List them in onColumns, or collect() the stream first.";
    throw new BroadheadError("invalid", `pivot cannot name a stream's new columns before it is read. ${remedy}`);
  }

  const keys = [...index, ...on].map((column): Named => [column.field.name, column]);
  const results = values.map((value): Named => [value.field.name, aggregate ? aggregateOf(aggregate, value) : value]);
  const node = aggregate
    ? aggregated(input, keys, results, options.maintainOrder || !(onColumns || options.sortColumns))
    : projected(
        input,
        [...keys, ...results].map(([name, term]) => computed(name, term)),
      );
  const cells = new Query(node, [query]).retain();
  try {
    if (!onColumns) computeNow(cells);
    const sources = [...cells.node.columns];
    const [ofIndex, ofOn] = [index, on].map(({ length }) => sources.splice(0, length));
    const found = onColumns ? givenLabels(onColumns, ofOn) : foundLabels(cells, ofOn);
    if (!onColumns && found[0].length > MOST_FOUND_LABELS) {
      const remedy = "Check on, or list the values that you want in onColumns.";
      throw new BroadheadError(
        "capacity",
        `pivot would make a column for each of ${found[0].length} values. ${remedy}`,
      );
    }
    const labels = options.sortColumns ? sortedLabels(found) : found;
    const names = namesOf(labels);
    const isCombined = values.length > 1 || options.columnNaming === "combine";
    const spread = sources.map((source, n) => ({
      source,
      fill: aggregate ? fillOf(aggregate, input, values[n], source.field.type) : undefined,
      columns: names.map((own, label) => {
        const name = isCombined ? source.field.name + options.separator + own : own;
        return { column: planColumn({ name, type: source.field.type, nullable: true }), label };
      }),
    }));
    const wide: PivotNode = {
      kind: "pivot",
      inputs: [],
      columns: [],
      index: ofIndex,
      on: ofOn.map((column, n) => ({ column, labels: labels[n] })),
      values: spread,
      mayRepeat: !aggregate,
    };
    const result = withInputs(wide, [cells.node]);
    checkDistinct(
      "pivot",
      result.columns.map(({ field }) => field.name),
    );
    return new Query(result, [cells]);
  } finally {
    cells.release();
  }
}
