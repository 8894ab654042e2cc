// What the benchmark asks of an engine's process. Requests are lines of JSON on its standard input, and each gets a line
// in reply on file descriptor 3, so whatever an engine prints does no harm.

import type { Answer } from "./answers.js";
import type { Mode } from "./tables.js";
import type { WorkloadName } from "./workloads.js";

export const ENGINES = {
  broadhead: "Broadhead",
  duckdb: "DuckDB",
  polars: "Polars",
  "polars-on-broadhead": "Polars on Broadhead",
} as const;
export type EngineName = keyof typeof ENGINES;

/** Whether it runs on Broadhead's kernels: from the verbs, or from Polars' plan of the SQL. */
export const usesBroadhead = (engine: EngineName): boolean => engine.endsWith("broadhead");

export interface Requests {
  /** Comes first. It reads the tables into memory, or in the mode `files` only declares them. */
  open: { workload: WorkloadName; folder: string; tables: readonly string[]; mode: Mode };
  /** Runs a query once. Broadhead takes its number and the scale factor, and a peer its SQL. */
  run: { query: number; scale: number; sql: string; withAnswer: boolean };
  /** Broadhead only, through either front end. It repeats the query until its fused kernels have been compiled in the background. */
  settle: { query: number; scale: number; sql: string };
  /** DuckDB only. The size is that of plain Arrow columns, with 4-byte offsets for strings. */
  size: Record<string, never>;
}

export interface Replies {
  open: { ms: number; version?: string; gpu?: string };
  /** `compiles` counts the kernel modules that Broadhead compiled during the run. */
  run: { ms: number; answer?: Answer; compiles?: number };
  settle: Record<string, never>;
  /** `rows` are those of the first table. */
  size: { bytes: number; rows: number };
}

export type Request = { [Kind in keyof Requests]: { kind: Kind } & Requests[Kind] }[keyof Requests];

/** A reply has either its own fields or an error, and always the peak of the process's resident memory so far. */
export interface Envelope {
  readonly error?: string;
  readonly peakBytes: number;
}
