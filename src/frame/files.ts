// Tables and streams from files.

import { pathOf, type ReadOptions } from "../io/options.js";
import { openFile, readWhole } from "../io/read.js";
import { concat } from "./concat.js";
import { Query } from "./query.js";
import { Stream } from "./stream.js";
import { type Table, wrapTable } from "./table.js";

/** Reads an Arrow IPC, Parquet, CSV or JSON Lines file. */
export async function read(path: string | URL, options: ReadOptions = {}): Promise<Table> {
  const parts: Table[] = [];
  try {
    for await (const batch of readWhole(pathOf("read", path), options)) {
      // A table without rows only announces the columns.
      if (parts.length === 1 && parts[0].numRows === 0 && batch.length > 0) parts.pop()?.dispose();
      if (parts.length === 0 || batch.length > 0) parts.push(wrapTable(batch));
    }
    return concat(parts);
  } finally {
    for (const part of parts) part.dispose();
  }
}

/** A file as a stream, which reads only the columns and rows that a query needs. Each reading opens the file again. */
export async function scan(path: string | URL, options: ReadOptions = {}): Promise<Stream> {
  return new Stream(Query.scanning(await openFile(pathOf("scan", path), options)));
}
