// Columns, tables or streams end to end. The chunks of stored data are only listed together, and nothing is copied.

import { type ChunkedData, checkRows, chunked, retyped } from "../arrow/data.js";
import { showValue } from "../arrow/infer.js";
import { sameType } from "../arrow/type.js";
import { BroadheadError } from "../errors.js";
import { checkSameType, concatenated } from "../plan/verbs/concat.js";
import { Column, columnData, columnField, wrapColumn } from "./column.js";
import { Frame, QUERY } from "./frame.js";
import { Query } from "./query.js";
import { Stream } from "./stream.js";
import { Table, wrapTable } from "./table.js";

function endToEnd(parts: readonly ChunkedData[]): ChunkedData {
  const { type } = parts[0];
  const whole = chunked(
    type,
    parts.flatMap(({ chunks }) => chunks.map((chunk) => retyped(chunk, type))),
  );
  checkRows(whole.length, "The result of concat");
  return whole;
}

function concatFrames(queries: readonly Query[]): Table | Stream {
  const node = concatenated(queries.map((query) => query.node));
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
  const query = new Query(node, queries, metadata);
  return query.isStream ? new Stream(query) : new Table(query);
}

/** Columns of one type, or tables and streams with the same columns in any order, end to end. Nothing is copied. */
export function concat<Part extends Column | Table>(parts: readonly Part[]): Part;
export function concat(parts: readonly (Table | Stream)[]): Stream;
export function concat(parts: readonly (Column | Table | Stream)[]): Column | Table | Stream {
  if (Array.isArray(parts) && parts.length > 0) {
    if (parts.every((part) => part instanceof Frame))
      return concatFrames(parts.map((part: Frame<unknown>) => part[QUERY]));
    if (parts.every((part) => part instanceof Column)) {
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
