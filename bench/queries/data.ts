// Makes the Parquet files, and finds DuckDB's answers for them.

import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { cacheFolder } from "#src/device/disk-cache.js";
import { findInterpreter } from "#src/python/interpreter.js";
import type { Answer } from "./answers.js";
import { Engine } from "./engine.js";
import { sqlOf } from "./sql.js";
import { fileOf } from "./tables.js";
import type { Workload } from "./workloads.js";

function generate(workload: Workload, folder: string, scale: number): void {
  console.error(`Making the tables at scale factor ${scale} in ${folder}`);
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  // The folder gets its name only when it is whole, so an interrupted run leaves nothing that passes for data.
  const draft = mkdtempSync(`${folder}.draft-`);
  try {
    const env = { ...process.env, PATH: [dirname(findInterpreter()), process.env.PATH].join(delimiter) };
    const [program, ...args] = workload.generator(draft, scale);
    const { error, status, signal } = spawnSync(program, args, { env, stdio: "inherit" });
    if (error) throw new Error(`${program} did not start (${error.message}). \`npm run setup\` installs it.`);
    if (status !== 0) throw new Error(`${program} ended with ${signal ?? `status ${status}`}.`);
    renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** The folder of the tables' files, by default in the user's cache. It is made if it does not exist. */
export function ensureData(workload: Workload, scale: number, given?: string): string {
  const folder = resolve(given ?? join(cacheFolder(), workload.name, `sf${scale}`));
  if (!existsSync(folder)) generate(workload, folder, scale);
  const missing = workload.tables.map((name) => fileOf(folder, name)).find((file) => !existsSync(file));
  if (missing) throw new Error(`There is no ${missing}. Name a folder that has all the tables, or a new one.`);
  return folder;
}

export interface Reference {
  readonly workload: Workload;
  readonly folder: string;
  /** As the files show it. */
  readonly scale: number;
  /** The size of the tables as plain Arrow columns. */
  readonly tableBytes: number;
  /** By the number of the query. */
  readonly answers: ReadonlyMap<number, Answer>;
}

/** Runs the queries in DuckDB, untimed. That also brings the files into the system's cache for every engine alike. */
export async function referenceFor(workload: Workload, folder: string, queries: readonly number[]): Promise<Reference> {
  const duckdb = new Engine("duckdb");
  try {
    await duckdb.ask("open", { workload: workload.name, folder, tables: workload.tables, mode: "files" });
    const { bytes, rows } = await duckdb.ask("size", {});
    const scale = rows / workload.rowsAtScale1;
    const answers = new Map<number, Answer>();
    for (const query of queries) {
      const { answer } = await duckdb.ask("run", {
        query,
        scale,
        sql: sqlOf(workload.name, query, scale),
        withAnswer: true,
      });
      answers.set(query, answer as Answer);
    }
    return { workload, folder, scale, tableBytes: bytes, answers };
  } finally {
    await duckdb.stop();
  }
}
