// Columns or tables end to end. Their chunks are only listed together; a kernel joins them when it needs to.

import { type ChunkedData, checkRows, chunked, retyped } from "../arrow/data.js";
import { showValue } from "../arrow/infer.js";
import { type DataType, type Field, sameType, typeName } from "../arrow/type.js";
import { BroadheadError } from "../errors.js";
import { Column, columnData, columnField, wrapColumn } from "./column.js";
import { Relation } from "./relation.js";
import { relationOf, Table, wrapRelation } from "./table.js";

function checkType(what: string, first: DataType, other: DataType, part: number): void {
  if (sameType(first, other)) return;
  const both = `${typeName(first)} in the first part and ${typeName(other)} in part ${part}`;
  throw new BroadheadError("type", `${what} is ${both}. Cast them to one type first.`);
}

function endToEnd(parts: readonly ChunkedData[]): ChunkedData {
  const { type } = parts[0];
  // A computed part may have outgrown its declared indices.
  for (const [i, part] of parts.entries()) checkType("concat: a column", type, part.type, i);
  const whole = chunked(
    type,
    parts.flatMap(({ chunks }) => chunks.map((chunk) => retyped(chunk, type))),
  );
  checkRows(whole.length, "The result of concat");
  return whole;
}

/** Where each of `first`'s columns is in `other`, which must have the same names and types in any order. */
export function matchColumns(caller: string, first: readonly Field[], other: readonly Field[], part: number): number[] {
  const names: (string | undefined)[] = other.map(({ name }) => name);
  const places = first.map(({ name, type }) => {
    const place = names.indexOf(name);
    if (place < 0) throw new BroadheadError("key", `${caller}: part ${part} has no column ${JSON.stringify(name)}.`);
    checkType(`${caller}: the column ${JSON.stringify(name)}`, type, other[place].type, part);
    names[place] = undefined;
    return place;
  });
  const extra = names.find((name) => name !== undefined);
  if (extra === undefined) return places;
  throw new BroadheadError(
    "key",
    `${caller}: part ${part} has a column ${JSON.stringify(extra)}, which the first lacks.`,
  );
}

function concatTables(tables: readonly Table[]): Table {
  const inputs = tables.map(relationOf);
  const places = inputs.map(({ fields }, i) => matchColumns("concat", inputs[0].fields, fields, i));
  const fields = inputs[0].fields.map((field, n) => ({
    ...field,
    nullable: inputs.some((input, i) => input.fields[places[i][n]].nullable),
  }));
  return wrapRelation(
    Relation.lazy(
      { ...inputs[0].schema, fields },
      {
        name: "concat",
        inputs,
        reads: () => [],
        run: (parts) => ({
          length: parts.reduce((rows, { length }) => rows + length, 0),
          columns: fields.map((_, n) => endToEnd(parts.map(({ columns }, i) => columns[places[i][n]]))),
        }),
      },
    ),
  );
}

/** Columns of one type, or tables with the same columns in any order, end to end. Nothing is copied. */
export function concat<Part extends Column | Table>(parts: readonly Part[]): Part;
export function concat(parts: readonly (Column | Table)[]): Column | Table {
  if (Array.isArray(parts) && parts.length > 0) {
    if (parts.every((part) => part instanceof Table)) return concatTables(parts);
    if (parts.every((part) => part instanceof Column)) {
      const field = { ...columnField(parts[0]), nullable: parts.some((part) => columnField(part).nullable) };
      return wrapColumn(endToEnd(parts.map(columnData)), { field, zeroCopy: parts.every((part) => part.zeroCopy) });
    }
  }
  const given = Array.isArray(parts)
    ? "an empty or mixed array"
    : parts instanceof Table || parts instanceof Column
      ? "one of them"
      : showValue(parts);
  throw new BroadheadError("type", `concat takes an array of columns or an array of tables, not ${given}.`);
}
