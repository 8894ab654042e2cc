// Files and streams.

import { Table } from "../frame/table.js";
import type { WriteOptions } from "./options.js";
import { writeTable } from "./write.js";

declare module "../frame/table.js" {
  interface Table {
    /** Writes an Arrow IPC, Parquet, CSV or JSON Lines file. If that fails, a file already there is left whole. */
    write(path: string | URL, options?: WriteOptions): Promise<void>;
  }
}

// Tables lie below this layer, so the method is added from here.
Object.defineProperty(Table.prototype, "write", { value: writeTable, writable: true, configurable: true });

export type { FileFormat, ReadOptions, WriteOptions } from "./options.js";
export type { Progress } from "./progress.js";
export { read, scan } from "./read.js";
export { type StreamSource, stream } from "./sources.js";
export { type BatchReader, Stream, type StreamGroups } from "./stream.js";
