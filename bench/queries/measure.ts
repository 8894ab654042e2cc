// Times one engine in one mode, and checks its answers.

import { messageOf } from "#src/errors.js";
import { figure, median } from "../format.js";
import { type Answer, difference } from "./answers.js";
import type { Reference } from "./data.js";
import { Engine, EngineEnded, type EngineOptions, OutOfTime } from "./engine.js";
import { ENGINES, type EngineName, usesBroadhead } from "./protocol.js";
import { sortKeysOf, sqlOf } from "./sql.js";
import type { Mode } from "./tables.js";

export interface Timing {
  firstMs?: number;
  /** Each run after the first, once all are done. */
  warmMs?: number[];
  /** The kernel modules that Broadhead compiled in each run, the first included. */
  compiles?: number[];
  /** Why the query failed. A wrong answer from Broadhead is a failure. */
  failure?: string;
  /** How a peer's answer differs from DuckDB's. Its times count all the same. */
  difference?: string;
}

/** What one engine measured in one mode. */
export interface EngineRun {
  readonly engine: EngineName;
  readonly mode: Mode;
  version?: string;
  gpu?: string;
  /** Reading the tables, or in the mode `files` declaring them. */
  openMs?: number;
  peakBytes?: number;
  /** Why the tables could not be opened. */
  failure?: string;
  /** Whether the process was stopped at the time limit. */
  outOfTime?: boolean;
  /** By the number of the query. */
  readonly queries: Record<number, Timing>;
}

export interface Plan extends EngineOptions {
  readonly reference: Reference;
  readonly repeats: number;
  /** Called whenever the run has gained a result. */
  readonly onResult: () => void;
}

/** Runs the query so many times, checks the last answer, and returns the milliseconds of each run. */
async function timeQuery(
  engine: Engine,
  run: EngineRun,
  query: number,
  runs: number,
  reference: Reference,
): Promise<number[]> {
  const { workload, scale, answers } = reference;
  const timing = run.queries[query];
  const sql = sqlOf(workload.name, query, scale);
  const times: number[] = [];
  for (let i = 1; i <= runs; i++) {
    const { ms, answer, compiles } = await engine.ask("run", { query, scale, sql, withAnswer: i === runs });
    times.push(ms);
    if (compiles !== undefined) timing.compiles = [...(timing.compiles ?? []), compiles];
    const found = i === runs && difference(answer as Answer, answers.get(query) as Answer, sortKeysOf(sql));
    if (found && usesBroadhead(run.engine)) throw new Error(`The answer is not DuckDB's. ${found}`);
    if (found) timing.difference = found;
  }
  return times;
}

/**
 * Fills in `run`: first each query once, in order, and then each one's repeats. If a query ends the engine's process,
 * that query has failed, and a new process takes the rest.
 */
export async function measure(run: EngineRun, { reference, repeats, onResult, env, seconds }: Plan): Promise<void> {
  const start = performance.now();
  let engine: Engine | undefined;
  /** The queries that the present process has run. */
  const seen = new Set<number>();

  const record = (text: string): void => {
    run.peakBytes = Math.max(run.peakBytes ?? 0, engine?.peakBytes ?? 0) || undefined;
    console.error(`${ENGINES[run.engine]}, ${run.mode}: ${text}`);
    onResult();
  };

  const open = async (): Promise<Engine> => {
    const left = seconds && seconds - (performance.now() - start) / 1000;
    if (left !== undefined && left <= 0) throw new OutOfTime();
    engine = new Engine(run.engine, { env, seconds: left });
    seen.clear();
    const { workload, folder } = reference;
    const request = { workload: workload.name, folder, tables: workload.tables, mode: run.mode };
    const { ms, version, gpu } = await engine.ask("open", request);
    Object.assign(run, { openMs: run.openMs ?? ms, version, gpu });
    record(`opened the tables in ${figure(ms)} ms`);
    return engine;
  };

  const pass = async (phase: "first" | "warm"): Promise<void> => {
    for (const query of reference.answers.keys()) {
      run.queries[query] ??= {};
      const timing = run.queries[query];
      if (timing.failure) continue;
      const running = engine ?? (await open());
      try {
        if (phase === "warm" && usesBroadhead(run.engine)) {
          const { workload, scale } = reference;
          await running.ask("settle", { query, scale, sql: sqlOf(workload.name, query, scale) });
        }
        // After a restart, a query needs one more run to be warm again.
        const runs = (seen.has(query) ? 0 : 1) + (phase === "warm" ? repeats : 0);
        const times = await timeQuery(running, run, query, runs, reference);
        seen.add(query);
        if (phase === "first") timing.firstMs = times[0];
        else timing.warmMs = times.slice(-repeats);
        record(`Q${query} ${phase} ${figure(median(timing.warmMs ?? times))} ms`);
      } catch (error) {
        if (error instanceof OutOfTime) throw error;
        timing.failure = messageOf(error);
        record(`Q${query} FAILED: ${timing.failure}`);
        if (error instanceof EngineEnded) engine = undefined;
      }
    }
  };

  try {
    await pass("first");
    if (repeats > 0) await pass("warm");
  } catch (error) {
    if (error instanceof OutOfTime) run.outOfTime = true;
    else run.failure = messageOf(error);
    record(run.outOfTime ? "stopped at the time limit" : `FAILED: ${run.failure}`);
  } finally {
    await engine?.stop();
  }
}
