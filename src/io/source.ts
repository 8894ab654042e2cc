// What the executor asks of anything that a plan scans in batches.

import type { ArrayData, TableData } from "../arrow/data.js";
import type { Field, Metadata } from "../arrow/type.js";

/**
 * A fact about every row that the query wants. A source may use it to skip files, row groups or pages, and may also
 * ignore it, because the executor still applies the whole predicate to the rows that arrive.
 */
export type ScanHint = { readonly column: number } & (
  | { readonly test: "is_valid" | "is_null" }
  | {
      readonly test: "equal" | "less" | "less_equal" | "greater" | "greater_equal" | "is_in";
      /** One value, or any number for `is_in`. They are never null, and have the type of the column's values. */
      readonly values: ArrayData;
    }
);

export interface ScanRequest {
  /** The positions of the wanted columns among the source's fields, ascending. With none, only the rows are counted. */
  readonly columns: readonly number[];
  readonly hints: readonly ScanHint[];
}

/** The batches of one reading, in order. Each has the requested columns. Ending the iteration early closes any file. */
export type SourceBatches = Iterable<TableData> | AsyncIterable<TableData>;

export interface Source {
  /** How a printed plan names it. */
  readonly name: string;
  readonly fields: readonly Field[];
  readonly metadata?: Metadata;
  /** The number of rows, where it is known without reading them. */
  readonly rows?: number;
  read(request: ScanRequest): SourceBatches;
}
