// The page index gives the first row and the statistics of each page, so that pages without a wanted row stay unread.

import type { ColumnChunk, RowGroup } from "./footer.js";
import type { ChunkRequest } from "./pages.js";
import type { HintTest } from "./statistics.js";
import { type OpenFile, readRange } from "./stored-file.js";
import { Struct } from "./thrift.js";

/** Lists of these are in order, and their ranges do not overlap. */
export type RowRange = readonly [start: number, end: number];

interface PageLocation {
  readonly offset: number;
  readonly rows: RowRange;
}

const WHAT = "its page index";
/** Trimming the columns to the same rows costs a copy, which skipping fewer rows than this does not repay. */
const LEAST_SKIPPED = 1 / 4;

export const rowsIn = (ranges: readonly RowRange[]): number =>
  ranges.reduce((rows, [start, end]) => rows + end - start, 0);

/** Adds a range to a list, and joins it to the last one if they touch. */
export function append(ranges: RowRange[], [start, end]: RowRange): void {
  const last = ranges.at(-1);
  if (last?.[1] === start) ranges[ranges.length - 1] = [last[0], end];
  else if (start < end) ranges.push([start, end]);
}

function intersection(a: readonly RowRange[], b: readonly RowRange[]): RowRange[] {
  const both: RowRange[] = [];
  for (let i = 0, j = 0; i < a.length && j < b.length; a[i][1] < b[j][1] ? i++ : j++) {
    const [start, end] = [Math.max(a[i][0], b[j][0]), Math.min(a[i][1], b[j][1])];
    if (start < end) append(both, [start, end]);
  }
  return both;
}

function pageLocations(file: OpenFile, { offsetIndex }: ColumnChunk, rows: number): PageLocation[] | undefined {
  if (!offsetIndex) return undefined;
  const index = Struct.parse(readRange(file, ...offsetIndex, WHAT), WHAT);
  const pages = index.structs(1);
  const starts = [...pages.map((page) => page.count(3)), rows];
  if (starts[0] !== 0 || starts.some((start, i) => start > starts[i + 1])) index.malformed();
  return pages.map((page, i) => ({ offset: page.count(1), rows: [starts[i], starts[i + 1]] }));
}

function rowsPassing(file: OpenFile, group: RowGroup, { statistics, mayHold }: HintTest): RowRange[] {
  const chunk = group.chunks[statistics.leaf.index];
  const pages = chunk.columnIndex && pageLocations(file, chunk, group.rows);
  if (!pages || !chunk.columnIndex) return [[0, group.rows]];
  const index = Struct.parse(readRange(file, ...chunk.columnIndex, WHAT), WHAT);
  const [areNull, mins, maxes, nullCounts] = [index.list(1), index.byteStrings(2), index.byteStrings(3), index.list(5)];
  if ([areNull, mins, maxes].some(({ length }) => length !== pages.length)) index.malformed();
  const passing: RowRange[] = [];
  pages.forEach(({ rows }, i) => {
    // Writers without statistics for a page have marked it as all null, but have not given it that many nulls.
    const hasOnlyNulls = areNull[i] === true && Number(nullCounts[i]) === rows[1] - rows[0];
    const bounds = areNull[i] === false ? statistics.bounds(mins[i], maxes[i]) : {};
    if (mayHold({ ...bounds, hasOnlyNulls, hasNoNulls: areNull[i] === false && nullCounts[i] === 0n }))
      append(passing, rows);
  });
  return passing;
}

/** The rows of a row group that are to be read. They include every row for which all the hints hold. */
export function wantedRows(file: OpenFile, group: RowGroup, tests: readonly HintTest[]): RowRange[] {
  const all: RowRange[] = group.rows > 0 ? [[0, group.rows]] : [];
  const wanted = tests.reduce((ranges, test) => intersection(ranges, rowsPassing(file, group, test)), all);
  return rowsIn(wanted) <= group.rows * (1 - LEAST_SKIPPED) ? wanted : all;
}

/** The pages of a chunk that hold the wanted rows, and where those rows lie among all that these pages hold. */
export function pagesFor(
  file: OpenFile,
  chunk: ColumnChunk,
  rows: number,
  wanted: readonly RowRange[],
): { request: ChunkRequest; kept: readonly RowRange[] } {
  const locations = rowsIn(wanted) < rows ? pageLocations(file, chunk, rows) : undefined;
  if (!locations) return { request: { chunk, rows }, kept: wanted };
  const [pages, kept]: [number[], RowRange[]] = [[], []];
  let [held, next] = [0, 0];
  for (const {
    offset,
    rows: [start, end],
  } of locations) {
    while (next < wanted.length && wanted[next][1] <= start) next++;
    if (next === wanted.length || wanted[next][0] >= end) continue;
    for (let i = next; i < wanted.length && wanted[i][0] < end; i++) {
      append(kept, [Math.max(wanted[i][0], start) - start + held, Math.min(wanted[i][1], end) - start + held]);
    }
    pages.push(offset);
    held += end - start;
  }
  return { request: { chunk, pages, rows: held }, kept };
}
