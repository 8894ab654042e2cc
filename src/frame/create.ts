// Columns and tables from JavaScript's data.

import { fromArrowJs } from "../arrow/apache-arrow.js";
import { fromValues } from "../arrow/build.js";
import { isTable, oneChunk } from "../arrow/data.js";
import { isRecord, isSequence, showValue } from "../arrow/infer.js";
import { givenType } from "../arrow/parse-type.js";
import { type DataType, sameType, typeName } from "../arrow/type.js";
import { BroadheadError, checkNoMore, messageOf } from "../errors.js";
import { Column, columnData, columnField, wrapColumn } from "./column.js";
import { QUERY } from "./frame.js";
import { checkOnlyIndex } from "./mistakes/arguments.js";
import { Table, wrapTable } from "./table.js";

function shared(values: unknown): Column | undefined {
  if (values instanceof Column)
    return wrapColumn(columnData(values), { field: columnField(values), zeroCopy: values.zeroCopy });
  const data = fromArrowJs(values);
  return data && !isTable(data) ? wrapColumn(data) : undefined;
}

/**
 * A column from an array or typed array, which is copied, or from an apache-arrow Vector, which is not. Without a type,
 * whole numbers give int64 and others float64.
 */
export function array(values: ArrayLike<unknown> | object, type?: DataType | string): Column;
export function array(values: ArrayLike<unknown> | object, type?: DataType | string, ...more: unknown[]): Column {
  checkNoMore("array", more);
  const wanted = type === undefined ? undefined : givenType(type);
  if (isSequence(values)) return wrapColumn(oneChunk(fromValues(values, wanted)), { zeroCopy: false });
  const column = shared(values);
  if (!column) {
    throw new BroadheadError(
      "type",
      `A column is made from an array, a typed array or a Vector, not ${showValue(values)}.`,
    );
  }
  if (!wanted || sameType(wanted, column.type)) return column;
  throw new BroadheadError(
    "type",
    `This data is ${typeName(column.type)}, not ${typeName(wanted)}. Use cast to convert it.`,
  );
}

function columnsOfRows(rows: readonly unknown[]): Record<string, unknown[]> {
  const odd = rows.findIndex((row) => !isRecord(row));
  if (odd >= 0)
    throw new BroadheadError("type", `Each row must be an object, but row ${odd} is ${showValue(rows[odd])}.`);
  const records = rows as Record<string, unknown>[];
  const names = new Set(records.flatMap((row) => Object.keys(row)));
  return Object.fromEntries(
    [...names].map((name) => [name, records.map((row) => (Object.hasOwn(row, name) ? row[name] : null))]),
  );
}

function namedColumn(name: string, values: unknown): Column {
  try {
    return array(values as object);
  } catch (error) {
    if (!(error instanceof BroadheadError)) throw error;
    throw new BroadheadError(error.kind, `Column ${JSON.stringify(name)}: ${messageOf(error)}`);
  }
}

/** A table from an object of arrays or Columns, an array of row objects, or an apache-arrow Table. */
export function table(source: object): Table;
export function table(source: object, ...more: unknown[]): Table {
  checkOnlyIndex("table", more);
  if (source instanceof Table) return new Table(source[QUERY]);
  const arrow = fromArrowJs(source);
  if (arrow && isTable(arrow)) return wrapTable(arrow);
  const given = Array.isArray(source) ? columnsOfRows(source) : source;
  if (!isRecord(given)) {
    throw new BroadheadError(
      "type",
      `A table is made from an object of columns, an array of rows or an apache-arrow Table, not ${showValue(source)}.`,
    );
  }
  const names = Object.keys(given);
  const columns = names.map((name) => namedColumn(name, given[name]));
  try {
    const length = columns[0]?.length ?? 0;
    const odd = columns.findIndex((column) => column.length !== length);
    if (odd >= 0) {
      const [first, other] = [names[0], names[odd]].map((name) => JSON.stringify(name));
      throw new BroadheadError(
        "invalid",
        `Columns must be the same length, but ${first} has ${length} rows and ${other} has ${columns[odd].length}.`,
      );
    }
    const fields = columns.map((column, i) => ({ ...columnField(column), name: names[i] }));
    const zeroCopy = columns.map((column) => column.zeroCopy);
    return wrapTable({ fields, columns: columns.map(columnData), length }, zeroCopy);
  } finally {
    for (const column of columns) column.dispose();
  }
}
