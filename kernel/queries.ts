// Computes what is about to be shown, in a way that can be cancelled and that tells of its progress.

import { loadedEngine, Plot } from "../src/kernel-api.js";

const QUIET_MS = 1000;
const REFRESH_MS = 200;

/** The options of `collect`. */
export interface QueryOptions {
  readonly signal: AbortSignal;
  readonly onProgress: (progress: { rows: number; total?: number }) => void;
}

/** Passes a line about the query to `show`, once it has run for a second. */
export function progressReporter(show: (text: string) => void): QueryOptions["onProgress"] {
  let due = performance.now() + QUIET_MS;
  return ({ rows, total }) => {
    if (performance.now() < due) return;
    due = performance.now() + REFRESH_MS;
    const [done, all] = [rows, total].map((count) => count?.toLocaleString("en-US"));
    show(total ? `Computing: ${Math.floor((100 * rows) / total)}% of ${all} rows` : `Computing: ${done} rows`);
  };
}

/** Resolves to a value that shows what this one does, without running a query. */
export async function computed(value: unknown, options: QueryOptions): Promise<unknown> {
  const engine = loadedEngine();
  if (value instanceof Plot || (engine && value instanceof engine.Table)) return value.collect(options);
  return value;
}
