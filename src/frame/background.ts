// Computes a query's steps on a worker thread, one at a time, so that the event loop stays free.

import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { ArrayData, ChunkedData, TableData } from "../arrow/data.js";
import { scoped } from "../device/buffer.js";
import { addCounts, type Counts } from "../device/counters.js";
import { nextInterrupt } from "../device/interrupt.js";
import { collectGarbage } from "../device/pressure.js";
import { BroadheadError, type ErrorKind } from "../errors.js";
import { readyIfKnown, rememberConcatenated } from "../primitives/columns/ready.js";
import { route } from "../primitives/routing/router.js";
import { commonObjects, type Parcel, pack, unpack } from "./portable.js";
import type { Outcome, Recipe, Relation, Schema } from "./relation.js";

/** Columns of several chunks, each with its joined copy. They go both ways, so that no column is joined twice. */
export type Joined = [ChunkedData, ArrayData][];

export interface Job {
  readonly recipe: Pick<Recipe, "name" | "run">;
  readonly schema: Schema;
  readonly inputs: readonly TableData[];
  readonly joined: Joined;
}

export interface Reply {
  readonly counts: Counts;
  /** Of `{ outcome, joined }`. */
  readonly parcel?: Parcel;
  readonly failure?: { readonly kind?: ErrorKind; readonly error: Error };
}

/** A step over fewer rows is done sooner than an event would be missed. */
const FEWEST_ROWS = 2 ** 16;

export const joinedOf = (inputs: readonly TableData[]): Joined =>
  inputs.flatMap(({ columns }) =>
    columns.flatMap((data): Joined => {
      const whole = data.chunks.length === 1 ? undefined : readyIfKnown(data);
      return whole ? [[data, whole]] : [];
    }),
  );

let thread: { readonly worker: Worker; readonly stop: Int32Array } | undefined;
let queue: Promise<unknown> = Promise.resolve();

function start(): NonNullable<typeof thread> {
  const stop = new Int32Array(new SharedArrayBuffer(4));
  // The flags of this process may name a script of its own, or hooks that the engine does not need.
  const worker = new Worker(new URL("./background-worker.js", import.meta.url), {
    execArgv: [],
    workerData: { broadheadInterruptFlag: stop },
  });
  worker.on("error", () => {
    thread = undefined;
  });
  return { worker, stop };
}

async function ask(parcel: Parcel, signal: AbortSignal): Promise<Reply> {
  thread ??= start();
  const { worker, stop } = thread;
  const onAbort = (): number => Atomics.store(stop, 0, 1);
  signal.addEventListener("abort", onAbort);
  worker.ref();
  try {
    worker.postMessage(parcel);
    return (await once(worker, "message"))[0];
  } finally {
    worker.unref();
    signal.removeEventListener("abort", onAbort);
    Atomics.store(stop, 0, 0);
  }
}

/** The step as a job, with the reason for its device, unless it is better done on this thread. */
function jobOf({ recipe, schema }: Relation): [Job, string] | undefined {
  if (!recipe) return undefined;
  const inputs = recipe.inputs.map((input) => input.data());
  const reads = recipe.reads?.(inputs) ?? inputs;
  if (reads.every(({ length }) => length < FEWEST_ROWS)) return undefined;
  const { device, reason } = route(recipe, reads);
  if (device.form !== "cpu") return undefined;
  return [{ recipe: { name: recipe.name, run: recipe.run }, schema, inputs, joined: joinedOf(inputs) }, reason];
}

async function compute(step: Relation, signal: AbortSignal, isRetry = false): Promise<void> {
  signal.throwIfAborted();
  const [job, reason] = jobOf(step) ?? [];
  const packed = job && pack(job, commonObjects(), true);
  if (!packed || !reason) return step.compute();
  const { counts, parcel, failure } = await ask(packed[0], signal);
  addCounts(counts);
  if (failure?.kind === "memory" && !isRetry) {
    // Only this thread can collect its own dead columns.
    collectGarbage();
    return compute(step, signal, true);
  }
  if (!parcel) throw failure?.kind ? new BroadheadError(failure.kind, failure.error.message) : failure?.error;
  scoped(() => {
    const [{ outcome, joined }] = unpack<{ outcome: Outcome; joined: Joined }>(parcel, [
      ...commonObjects(),
      ...packed[1],
    ]);
    // Meanwhile it may have been read, and so computed, or disposed.
    if (!step.recipe) return;
    for (const [data, whole] of joined) rememberConcatenated(data, whole);
    const trace = outcome.trace.map((each) => ({ ...each, route: { ...each.route, reason } }));
    step.settle({ ...outcome, trace });
  });
}

/** Computes one step whose inputs are computed. The signal stops it between two tasks of a kernel, and rejects at once. */
export function computeInBackground(step: Relation, given?: AbortSignal): Promise<void> {
  const signal = AbortSignal.any(given ? [given, nextInterrupt()] : [nextInterrupt()]);
  const done = queue.then(() => compute(step, signal));
  queue = done.catch(() => undefined);
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal.reason);
    signal.addEventListener("abort", onAbort);
    done.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
  });
}
