// Reads the queries' SQL.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "#src/device/addon.js";

/** The text of one query. TPC-H's Q11 has a fraction that depends on the scale factor. */
export function sqlOf(workload: string, query: number, scale: number): string {
  const file = readFileSync(join(packageRoot, "bench/queries", workload, "queries.sql"), "utf8");
  const text = file.match(new RegExp(`^-- Q${query}\\n([^;]+);`, "m"))?.[1];
  if (!text) throw new Error(`queries.sql has no Q${query}.`);
  return text.replace(":fraction", (0.0001 / scale).toFixed(12).replace(/0+$/, ""));
}

/** The columns of the ORDER BY, which in these queries only the outermost SELECT has. */
export function sortKeysOf(sql: string): string[] {
  const clause = sql.match(/^order by (.+)$/m)?.[1];
  return clause?.split(", ").map((key) => key.replace(/ desc$/, "")) ?? [];
}
