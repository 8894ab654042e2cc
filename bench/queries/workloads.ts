// The sets of whole queries. Each has a folder here, with its queries in the table verbs and in SQL.

import { join } from "node:path";
import { packageRoot } from "#src/device/addon.js";
import { findInterpreter } from "#src/python/interpreter.js";
import { QUERIES as EVENTS } from "./events/queries.js";
import type { Query } from "./tables.js";
import { QUERIES as TPCH } from "./tpch/queries.js";

export type WorkloadName = "tpch" | "events";

export interface Workload {
  readonly name: WorkloadName;
  readonly title: string;
  /** A sentence for the top of a report. */
  readonly origin: string;
  /** The first has `rowsAtScale1` times the scale factor of rows. */
  readonly tables: readonly string[];
  readonly rowsAtScale1: number;
  /** By number. */
  readonly queries: ReadonlyMap<number, Query>;
  /** The command that writes a Parquet file for each table into the folder. */
  generator(folder: string, scale: number): [program: string, ...args: string[]];
}

export const WORKLOADS: Readonly<Record<WorkloadName, Workload>> = {
  tpch: {
    name: "tpch",
    title: "TPC-H",
    origin: "Derived from TPC-H, and not an official result",
    tables: ["supplier", "region", "nation", "customer", "part", "partsupp", "orders", "lineitem"],
    rowsAtScale1: 10_000,
    queries: TPCH,
    generator: (folder, scale) => ["tpchgen-cli", "parquet", "--scale-factor", String(scale), "--output-dir", folder],
  },
  events: {
    name: "events",
    title: "Web events",
    origin: "Generated data, with queries in the manner of ClickBench",
    tables: ["events"],
    rowsAtScale1: 5_000_000,
    queries: EVENTS,
    generator: (folder, scale) => [
      findInterpreter(),
      join(packageRoot, "bench/queries/events/generate.py"),
      folder,
      String(scale),
    ],
  },
};
