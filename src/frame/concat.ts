// Columns, tables or streams as one. The chunks of stored data are only listed together, and nothing is copied.

import { type ChunkedData, checkRows, chunked, retyped } from "../arrow/data.js";
import { showValue } from "../arrow/infer.js";
import { type Metadata, sameType } from "../arrow/type.js";
import { BroadheadError } from "../errors.js";
import { option } from "../functions/options.js";
import type { PlanNode } from "../plan/node.js";
import { aligned, checkSameType, concatenated, madeAlike, zipped } from "../plan/verbs/concat.js";
import { Column, columnData, columnField, wrapColumn } from "./column.js";
import { Frame, QUERY } from "./frame.js";
import { Query } from "./query.js";
import { Stream } from "./stream.js";
import { Table, wrapTable } from "./table.js";
import { readArguments } from "./verbs/arguments.js";

function endToEnd(parts: readonly ChunkedData[]): ChunkedData {
  const { type } = parts[0];
  const whole = chunked(
    type,
    parts.flatMap(({ chunks }) => chunks.map((chunk) => retyped(chunk, type))),
  );
  checkRows(whole.length, "The result of concat");
  return whole;
}

function frameOf(node: PlanNode, queries: readonly Query[], metadata?: Metadata): Table | Stream {
  const query = new Query(node, queries, metadata);
  return query.isStream ? new Stream(query) : new Table(query);
}

function stacked(queries: readonly Query[], fills: boolean, widens: boolean): Table | Stream {
  const inputs = queries.map((query) => query.node);
  const node = concatenated(fills || widens ? madeAlike(inputs, fills, widens) : inputs);
  const [{ metadata }] = queries;
  const stored = node.columns.map(({ field }, n) =>
    queries.flatMap(({ data, node: own }, i) => {
      const column = data?.columns[own.columns[n] === node.sources[i][n] ? n : own.columns.indexOf(node.sources[i][n])];
      // A computed part may have outgrown its declared type, and then the executor must widen the others.
      return column && sameType(column.type, field.type) ? column : [];
    }),
  );
  if (queries.every(({ data }) => data) && stored.every((parts) => parts.length === queries.length)) {
    const length = queries.reduce((rows, { data }) => rows + (data?.length ?? 0), 0);
    return wrapTable({
      fields: node.columns.map(({ field }) => field),
      columns: stored.map(endToEnd),
      length,
      metadata,
    });
  }
  return frameOf(node, queries, metadata);
}

function sideBySide(queries: readonly Query[], pads: boolean): Table | Stream {
  const node = zipped(
    queries.map((query) => query.node),
    pads,
  );
  const stored = queries.flatMap(({ data }) => data ?? []);
  if (stored.length < queries.length || stored.some(({ length }) => length !== stored[0].length))
    return frameOf(node, queries);
  const fields = stored.flatMap((data) => data.fields.map((field) => (pads ? { ...field, nullable: true } : field)));
  return wrapTable({ fields, columns: stored.flatMap(({ columns }) => columns), length: stored[0].length });
}

const ALIGNING = {
  align: "full",
  align_full: "full",
  align_inner: "inner",
  align_left: "left",
  align_right: "right",
} as const;
const WAYS = [
  "vertical",
  "vertical_relaxed",
  "diagonal",
  "diagonal_relaxed",
  "horizontal",
  "horizontal_extend",
  ...(Object.keys(ALIGNING) as (keyof typeof ALIGNING)[]),
] as const;

export interface ConcatOptions {
  /** How the parts are put together. `vertical` by default. */
  readonly how?: (typeof WAYS)[number];
}

function concatFrames(queries: readonly Query[], how: (typeof WAYS)[number]): Table | Stream {
  if (how.startsWith("horizontal")) return sideBySide(queries, how === "horizontal_extend");
  if (!(how in ALIGNING)) return stacked(queries, how.startsWith("diagonal"), how.endsWith("relaxed"));
  const inputs = queries.map((query) => query.node);
  return frameOf(aligned(inputs, ALIGNING[how as keyof typeof ALIGNING]), queries);
}

/**
 * Columns, tables or streams as one. Stored columns that need no cast are not copied.
 *
 * The option `how` is one of:
 * - `vertical`, the default: end to end. The parts must have the same columns, in any order.
 * - `diagonal`: the same, but a part gets nulls for the columns that it lacks.
 * - `vertical_relaxed`, `diagonal_relaxed`: the same, and a column takes a type that holds its values from all parts.
 * - `horizontal`: side by side. `horizontal_extend` also fills the shorter parts with nulls.
 * - `align`, `align_inner`, `align_left`, `align_right`: joined on the columns that all have, and sorted by those.
 * @example
 * const parts = [bh.table({ a: [1] }), bh.table({ a: [2.5], b: ["x"] })];
 * bh.concat(parts, { how: "diagonal_relaxed" }).toArray(); // [{ a: 1, b: null }, { a: 2.5, b: "x" }]
 */
export function concat<Part extends Column | Table>(parts: readonly Part[], options?: ConcatOptions): Part;
export function concat(parts: readonly (Table | Stream)[], options?: ConcatOptions): Stream;
export function concat(parts: readonly (Column | Table | Stream)[], ...rest: unknown[]): Column | Table | Stream {
  if (Array.isArray(parts) && parts.length > 0) {
    const { how } = readArguments(
      "concat",
      { how: option.choice("It says how the parts meet.", WAYS, "vertical") },
      [],
      rest,
    );
    if (parts.every((part) => part instanceof Frame))
      return concatFrames(
        parts.map((part: Frame<unknown>) => part[QUERY]),
        how,
      );
    if (parts.every((part) => part instanceof Column)) {
      if (how !== "vertical")
        throw new BroadheadError("invalid", `concat puts columns only end to end. For how: "${how}", give it tables.`);
      for (const [i, part] of parts.entries()) checkSameType("concat: a column", parts[0].type, part.type, i);
      const field = { ...columnField(parts[0]), nullable: parts.some((part) => columnField(part).nullable) };
      return wrapColumn(endToEnd(parts.map(columnData)), { field, zeroCopy: parts.every((part) => part.zeroCopy) });
    }
  }
  const given = Array.isArray(parts)
    ? "an empty or mixed array"
    : parts instanceof Frame || parts instanceof Column
      ? "one of them"
      : showValue(parts);
  throw new BroadheadError("type", `concat takes an array of columns or an array of tables, not ${given}.`);
}
