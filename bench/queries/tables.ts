// A workload's tables, and what a query of them is.

import { join } from "node:path";
import { read, scan, type Table } from "broadhead";

export type Tables = Readonly<Record<string, Table>>;

/** Builds a query without running it. Only TPC-H's Q11 depends on the scale factor. */
export type Query = (tables: Tables, scale: number) => Table;

/** Whether the tables are read into memory beforehand, or each query scans the files. */
export const MODES = ["memory", "files"] as const;
export type Mode = (typeof MODES)[number];

export const fileOf = (folder: string, table: string): string => join(folder, `${table}.parquet`);

/** In the mode `files` these are Streams. They are typed as Tables, whose verbs they have, so one query serves both. */
export async function openTables(folder: string, names: readonly string[], mode: Mode): Promise<Tables> {
  const open = mode === "memory" ? read : scan;
  const entries: [string, unknown][] = [];
  for (const name of names) entries.push([name, await open(fileOf(folder, name), { progress: false })]);
  return Object.fromEntries(entries) as Tables;
}
