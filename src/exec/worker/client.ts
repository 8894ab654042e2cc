// Runs large queries for the CPU on a worker thread, one at a time. A CPU kernel holds its thread until it is done, so on
// the caller's thread one step of such a query, a sort for instance, could keep every other event waiting for seconds.

import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { takeJobsFromThreads } from "../../device/background.js";
import { buffersIn, scoped } from "../../device/buffer.js";
import { addCounts, type Counts } from "../../device/counters.js";
import { cpuDevice } from "../../device/cpu.js";
import { nextInterrupt } from "../../device/interrupt.js";
import { collectGarbage } from "../../device/pressure.js";
import { type TierSetting, tierSetting } from "../../device/tiers.js";
import { BroadheadError, type ErrorKind } from "../../errors.js";
import type { Plan } from "../../plan/node.js";
import { callsUserFunction, isInMemory, nodesOf, termsOf } from "../../plan/walk.js";
import { keptBeside } from "../../primitives/rows/codes.js";
import { Context } from "../context.js";
import { start } from "../operators/index.js";
import type { Rows } from "../run.js";
import { forTransfer, received, type Transfer } from "./transfer.js";

export interface Job {
  /** The plan, and the codes that are kept beside its strings. */
  readonly plan: Transfer;
  readonly tier: TierSetting;
  readonly progress?: Float64Array;
}

export interface Reply {
  readonly counts: Counts;
  readonly rows?: Transfer;
  readonly failure?: { readonly kind?: ErrorKind; readonly error: Error };
}

/** Over fewer rows, no step keeps an event waiting for long, and the thread's own costs would show. */
export const FEWEST_WORKER_ROWS = 2 ** 20;

/** Starting the thread and loading the engine there takes longer than a query over fewer rows for each core does. */
const FEWEST_ROWS_TO_START = 2 ** 24;
/** A query that took longer than this on the caller's thread shows that the worker is worth having. */
const LONG_QUERY_MS = 500;

interface Thread {
  readonly worker: Worker;
  readonly stop: Int32Array;
  readonly ready: Promise<void>;
  isReady: boolean;
}

let thread: Thread | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** Why the plan would run on the CPU, if it is one for the worker. */
export function reasonForWorker(
  plan: Plan,
  fewest = thread?.isReady ? FEWEST_WORKER_ROWS : FEWEST_ROWS_TO_START * cpuDevice().workers,
): string | undefined {
  const nodes = nodesOf(plan);
  const tables = nodes.filter((node) => node.kind === "table");
  const movesRows = nodes.some(({ kind }) => kind !== "table" && kind !== "slice" && kind !== "concat");
  if (!movesRows || !isInMemory(plan) || tables.every(({ length }) => length < fewest)) return undefined;
  if (callsUserFunction(plan)) return undefined;
  const { device, reason } = new Context(plan, start).routeFor(
    tables.flatMap(({ data }) => data),
    0,
  );
  const isOnHost = [...buffersIn(nodes.map(termsOf))].every((buffer) => buffer.isOnHost);
  return device.form === "cpu" && isOnHost ? reason : undefined;
}

function startThread(): Thread {
  const stop = new Int32Array(new SharedArrayBuffer(4));
  takeJobsFromThreads();
  // The flags of this process may name a script of its own, or hooks that the engine does not need.
  const worker = new Worker(new URL("./thread.js", import.meta.url), {
    execArgv: [],
    workerData: { broadheadInterruptFlag: stop },
  });
  worker.on("error", () => {
    thread = undefined;
  });
  const onReady = (): void => {
    started.isReady = true;
  };
  // Its first message says that it has loaded the engine.
  const started = { worker, stop, isReady: false, ready: once(worker, "message").then(onReady) };
  // Whoever waits for it hears of a failure.
  started.ready.catch(() => undefined);
  worker.unref();
  return started;
}

/** Starts the thread if need be, and resolves once it can take queries. */
export async function startWorker(): Promise<Thread> {
  thread ??= startThread();
  const started = thread;
  started.worker.ref();
  await started.ready.finally(() => started.worker.unref());
  return started;
}

/** Is told how long a query took on the caller's thread. After a long one, the next such query finds the worker ready. */
export function noteQueryTime(plan: Plan, ms: number): void {
  if (!thread && ms > LONG_QUERY_MS && reasonForWorker(plan, FEWEST_WORKER_ROWS)) thread = startThread();
}

async function ask({ worker, stop }: Thread, job: Job, signal: AbortSignal): Promise<Reply> {
  const onAbort = (): number => Atomics.store(stop, 0, 1);
  signal.addEventListener("abort", onAbort);
  worker.ref();
  try {
    worker.postMessage(job);
    return (await once(worker, "message"))[0];
  } finally {
    worker.unref();
    signal.removeEventListener("abort", onAbort);
    Atomics.store(stop, 0, 0);
  }
}

export interface WorkerRun {
  readonly plan: Plan;
  /** For `explain()`. */
  readonly reason: string;
  /** It is given the result, whose buffers it must retain. */
  use(rows: Rows): void;
  /** In shared memory. */
  readonly progress?: Float64Array;
}

async function compute(run: WorkerRun, signal: AbortSignal, isRetry = false): Promise<void> {
  signal.throwIfAborted();
  const started = await startWorker();
  signal.throwIfAborted();
  const chunks = nodesOf(run.plan).flatMap((node) =>
    node.kind === "table" ? node.data.flatMap((data) => data.chunks) : [],
  );
  const job = { plan: forTransfer([run.plan, keptBeside(chunks)], true), tier: tierSetting(), progress: run.progress };
  const { counts, rows, failure } = await ask(started, job, signal);
  addCounts(counts);
  if (failure?.kind === "memory" && !isRetry) {
    // Only this thread can collect its own dead columns.
    collectGarbage();
    return compute(run, signal, true);
  }
  if (!rows) throw failure?.kind ? new BroadheadError(failure.kind, failure.error.message) : failure?.error;
  scoped(() => {
    const result = received<Rows>(rows);
    if (!signal.aborted) run.use({ ...result, trace: result.trace.map((step) => ({ ...step, reason: run.reason })) });
  });
}

/** The signal stops it between two tasks of a kernel, and rejects at once. */
export function runOnWorker(run: WorkerRun, given?: AbortSignal): Promise<void> {
  const signal = AbortSignal.any(given ? [given, nextInterrupt()] : [nextInterrupt()]);
  const done = queue.then(() => compute(run, signal));
  queue = done.catch(() => undefined);
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal.reason);
    signal.addEventListener("abort", onAbort);
    done.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
  });
}
