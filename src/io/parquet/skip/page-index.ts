// The page index gives the first row and the statistics of each page, so that pages without a wanted row stay unread.

import type { ColumnChunk, RowGroup } from "../footer/footer.js";
import { Struct } from "../footer/thrift.js";
import type { ChunkRequest } from "../pages.js";
import { type OpenFiles, readRange } from "../stored-file.js";
import type { ColumnStatistics, HintTest, Summary } from "./statistics.js";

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

function pageLocations(
  files: OpenFiles,
  { origin, offsetIndex }: ColumnChunk,
  rows: number,
): PageLocation[] | undefined {
  if (!offsetIndex) return undefined;
  const index = Struct.parse(readRange(files(origin.stored), ...offsetIndex, WHAT), WHAT);
  const pages = index.structs(1);
  const starts = [...pages.map((page) => page.count(3)), rows];
  if (starts[0] !== 0 || starts.some((start, i) => start > starts[i + 1])) index.malformed();
  return pages.map((page, i) => ({ offset: page.count(1), rows: [starts[i], starts[i + 1]] }));
}

type PageSummary = Summary & { readonly rows: RowRange };

const summaries = new WeakMap<ColumnChunk, PageSummary[]>();

function pageSummaries(files: OpenFiles, group: RowGroup, statistics: ColumnStatistics): PageSummary[] | undefined {
  const chunk = group.chunks[statistics.leaf.index];
  if (!chunk.columnIndex || summaries.has(chunk)) return summaries.get(chunk);
  const pages = pageLocations(files, chunk, group.rows);
  if (!pages) return undefined;
  const index = Struct.parse(readRange(files(chunk.origin.stored), ...chunk.columnIndex, WHAT), WHAT);
  const [areNull, mins, maxes, nullCounts] = [index.list(1), index.byteStrings(2), index.byteStrings(3), index.list(5)];
  if ([areNull, mins, maxes].some(({ length }) => length !== pages.length)) index.malformed();
  const found = pages.map(({ rows }, i) => ({
    rows,
    ...(areNull[i] === false && statistics.bounds(mins[i], maxes[i])),
    // Writers without statistics for a page have marked it as all null, but have not given it that many nulls.
    hasOnlyNulls: areNull[i] === true && Number(nullCounts[i]) === rows[1] - rows[0],
    hasNoNulls: areNull[i] === false && nullCounts[i] === 0n,
  }));
  summaries.set(chunk, found);
  return found;
}

function rowsPassing(files: OpenFiles, group: RowGroup, { statistics, mayHold }: HintTest): RowRange[] {
  const pages = pageSummaries(files, group, statistics);
  if (!pages) return [[0, group.rows]];
  const passing: RowRange[] = [];
  for (const page of pages) if (mayHold(page)) append(passing, page.rows);
  return passing;
}

/**
 * Finds the rows to read in each row group of one reading.
 *
 * In a column that is not clustered, no page is ever skipped, and parsing its index takes about as long as decoding it.
 * So while the index saves nothing, it is consulted ever more rarely. It always is for a row group that lacks a neighbour
 * in the reading, since that is where a range of a sorted column starts or ends.
 */
export class PageSkipper {
  readonly #read: ReadonlySet<number>;
  /** The row groups since the last in which pages were skipped. */
  #unskipped = 0;

  constructor(
    private readonly groups: readonly RowGroup[],
    read: readonly number[],
    private readonly tests: readonly HintTest[],
  ) {
    this.#read = new Set(read);
  }

  /** They include every row for which all the hints hold. */
  wantedRows(files: OpenFiles, number: number): RowRange[] {
    const group = this.groups[number];
    const all: RowRange[] = group.rows > 0 ? [[0, group.rows]] : [];
    const isDue = Number.isInteger(Math.log2(++this.#unskipped));
    if (!isDue && this.#read.has(number - 1) && this.#read.has(number + 1)) return all;
    const wanted = this.tests.reduce((ranges, test) => intersection(ranges, rowsPassing(files, group, test)), all);
    if (rowsIn(wanted) > group.rows * (1 - LEAST_SKIPPED)) return all;
    this.#unskipped = 0;
    return wanted;
  }
}

/** The pages of a chunk that hold the wanted rows, and where those rows lie among all that these pages hold. */
export function pagesFor(
  files: OpenFiles,
  chunk: ColumnChunk,
  rows: number,
  wanted: readonly RowRange[],
): { request: ChunkRequest; kept: readonly RowRange[] } {
  const locations = rowsIn(wanted) < rows ? pageLocations(files, chunk, rows) : undefined;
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
