// Tables and streams from files.

import { checkNoMore } from "../errors.js";
import { pathsOf, type ReadOptions } from "../io/options.js";
import { openSource, readWhole } from "../io/read.js";
import { concat } from "./concat.js";
import { toAwait } from "./mistakes/arguments.js";
import { Query } from "./query.js";
import { Stream } from "./stream.js";
import { type Table, wrapTable } from "./table.js";

/** A file, a folder, a glob, or a list of those. */
type FilePaths = string | URL | readonly (string | URL)[];

/** Reads Arrow IPC, Parquet, CSV or JSON: a file, or as one table a folder, a glob or a list. */
export function read(path: FilePaths, options?: ReadOptions): Promise<Table>;
export function read(path: FilePaths, options: ReadOptions = {}, ...more: unknown[]): Promise<Table> {
  checkNoMore("read", more);
  return toAwait(readTable(path, options));
}

async function readTable(path: FilePaths, options: ReadOptions): Promise<Table> {
  const parts: Table[] = [];
  try {
    for await (const batch of readWhole(pathsOf("read", path), options)) {
      // A table without rows only announces the columns.
      if (parts.length === 1 && parts[0].numRows === 0 && batch.length > 0) parts.pop()?.dispose();
      if (parts.length === 0 || batch.length > 0) parts.push(wrapTable(batch));
    }
    return concat(parts);
  } finally {
    for (const part of parts) part.dispose();
  }
}

/** Files as a stream, which reads only the columns and rows that a query needs. Each reading opens them again. */
export function scan(path: FilePaths, options?: ReadOptions): Promise<Stream>;
export function scan(path: FilePaths, options: ReadOptions = {}, ...more: unknown[]): Promise<Stream> {
  checkNoMore("scan", more);
  return toAwait(openStream(path, options));
}

async function openStream(path: FilePaths, options: ReadOptions): Promise<Stream> {
  return new Stream(Query.scanning(await openSource(pathsOf("scan", path), options)));
}
