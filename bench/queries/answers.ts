// Compares an answer with DuckDB's.

import { type Table, typeName } from "broadhead";

export interface AnswerColumn {
  readonly name: string;
  /** Integers and decimals are both `exact`, since engines differ in which of the two a sum of integers is. */
  readonly kind: "exact" | "float" | "date" | "text";
  /** The digits after the point, for an exact number. */
  readonly scale?: number;
}

type Cell = string | null;
type Row = readonly Cell[];

/** A query's result with each value as text, so that no digit is lost between processes. Dates are in ISO 8601. */
export interface Answer {
  readonly columns: readonly AnswerColumn[];
  readonly rows: readonly Row[];
}

/** The error allowed to a float, relative to its value. */
const FLOAT_TOLERANCE = 1e-12;
/** A decimal with fewer places is too coarse to stand for a float. */
const LEAST_SCALE = 2;

function columnOf(name: string, type: string): AnswerColumn {
  if (/^(u?int|decimal)/.test(type)) return { name, kind: "exact", scale: Number(type.match(/, (\d+)\)/)?.[1] ?? 0) };
  if (type.startsWith("float")) return { name, kind: "float" };
  return { name, kind: type.startsWith("date") ? "date" : "text" };
}

function cellOf(value: unknown): Cell {
  if (value === null) return null;
  return value instanceof Date ? value.toISOString().replace("T00:00:00.000Z", "") : String(value);
}

export function answerOf(table: Table): Answer {
  const columns = table.schema.map(({ name, type }) => columnOf(name, typeName(type)));
  return { columns, rows: table.toArray().map((row) => columns.map(({ name }) => cellOf(row[name]))) };
}

/** How far a value may lie from a float: a decimal may also be off by one in its last place. */
function isClose(found: Cell, expected: Cell, { kind, scale = 0 }: AnswerColumn): boolean {
  if (found === null || expected === null) return found === expected;
  const allowed = FLOAT_TOLERANCE * Math.abs(Number(expected)) + (kind === "exact" ? 10 ** -scale : 0);
  return Math.abs(Number(found) - Number(expected)) <= allowed;
}

function canStandFor(found: AnswerColumn, expected: AnswerColumn): boolean {
  if (found.kind === expected.kind) return true;
  return expected.kind === "float" && found.kind === "exact" && (found.scale ?? 0) >= LEAST_SCALE;
}

/** Drops the zeros that end a decimal, so that equal numbers have equal text whatever their scales. */
function normalisedRows({ columns, rows }: Answer): Row[] {
  const trimmed = (cell: Cell): Cell => (cell?.includes(".") ? cell.replace(/\.?0*$/, "") : cell);
  return rows.map((row) => row.map((cell, i) => (columns[i].kind === "exact" ? trimmed(cell) : cell)));
}

function sortedBy(positions: readonly number[], rows: readonly Row[]): Row[] {
  const keyed = rows.map((row) => ({ row, key: JSON.stringify(positions.map((i) => row[i])) }));
  return keyed.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)).map(({ row }) => row);
}

/**
 * How `found` differs from `expected`, or undefined if it does not. The sort keys must agree row by row. Rows that tie
 * on them may come in any order.
 */
export function difference(found: Answer, expected: Answer, sortKeys: readonly string[]): string | undefined {
  const [foundNames, names] = [found, expected].map(({ columns }) => columns.map(({ name }) => name));
  if (foundNames.join() !== names.join()) return `The columns are ${foundNames.join(", ")}, not ${names.join(", ")}.`;
  const mistyped = found.columns.findIndex((column, i) => !canStandFor(column, expected.columns[i]));
  if (mistyped >= 0) {
    const { name, kind, scale } = found.columns[mistyped];
    const type = kind === "exact" ? `exact to ${scale} places` : kind;
    return `The column ${name} is ${type}, not ${expected.columns[mistyped].kind}.`;
  }
  if (found.rows.length !== expected.rows.length) {
    return `There are ${found.rows.length} rows, not ${expected.rows.length}.`;
  }

  const isFloat = (i: number): boolean => expected.columns[i].kind === "float";
  const firstDifference = (positions: number[], [ours, theirs]: Row[][]): [row: number, text: string] | undefined => {
    for (const [row, cells] of ours.entries()) {
      const wanted = theirs[row];
      const i = positions.find((i) =>
        isFloat(i) ? !isClose(cells[i], wanted[i], found.columns[i]) : cells[i] !== wanted[i],
      );
      if (i !== undefined) return [row, `${names[i]} is ${cells[i]}, not ${wanted[i]}`];
    }
    return undefined;
  };

  const keys = sortKeys.map((name) => names.indexOf(name));
  if (keys.includes(-1)) throw new Error(`The sort keys ${sortKeys.join(", ")} are not all columns of the answer.`);
  const both = [found, expected].map(normalisedRows);
  const inKeys = firstDifference(keys, both);
  if (inKeys) return `In row ${inKeys[0]}, the sort key ${inKeys[1]}.`;

  // Both are put in one order by their exact values, the sort keys first, so that tied rows meet their own partners.
  const all = [...names.keys()];
  const exact = [...keys, ...all].filter((i) => !isFloat(i));
  const sorted = both.map((rows) => sortedBy(exact, rows));
  const inValues = firstDifference(all, sorted);
  return inValues && `In the row (${sorted[0][inValues[0]].map(String).join(", ")}), ${inValues[1]}.`;
}
