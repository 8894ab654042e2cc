// Runs an optimised plan: at once, or in turns with the event loop.

import { performance } from "node:perf_hooks";
import { setImmediate } from "node:timers/promises";
import type { ChunkedData } from "../arrow/data.js";
import { watchInterrupts } from "../device/interrupt.js";
import { runningQuery } from "../device/pressure.js";
import type { Plan } from "../plan/node.js";
import { callsUserFunction, nodesOf } from "../plan/walk.js";
import { Arena } from "./arena.js";
import { Batch } from "./batch.js";
import { Context, type RunSettings } from "./context.js";
import { drained, type Pause } from "./flow.js";
import { start } from "./operators/index.js";
import { Pieces } from "./pieces.js";
import type { Step } from "./trace.js";

/** The query goes on for about this long before the event loop gets a turn. */
const TURN_MS = 4;

/** Some rows of a plan's outputs. Whoever is given them must retain their buffers before the run goes on. */
export interface Rows {
  readonly columns: readonly ChunkedData[];
  readonly length: number;
  /** What has run so far. */
  readonly trace: readonly Step[];
}

export interface Watch {
  readonly signal?: AbortSignal;
  /** Called in each turn that the event loop gets. */
  readonly onTurn?: () => void;
}

type Results = Generator<Rows | Pause, void, undefined>;

function taken(context: Context, pieces: Pieces, arena: Arena): Rows {
  const batch = pieces.take(arena);
  return {
    columns: batch.vectorsOf(context.plan.outputs).map((vector) => vector.chunks()),
    length: batch.length,
    trace: context.trace,
  };
}

/** Such code may leave columns to the collector, where the executor frees its own. */
const runsUsersCode = (plan: Plan): boolean =>
  callsUserFunction(plan) || nodesOf(plan).some((node) => node.kind === "scan" && !node.source.address);

/** All the rows together, or with `inBatches` each batch that has any. */
function* resultsOf(context: Context, inBatches: boolean): Results {
  const { root, outputs } = context.plan;
  // A source's whole batches, and batches that are handed on one at a time, keep nothing alive that is not wanted.
  const isWanted = inBatches || (root.kind === "scan" && root.columns.length === root.source.fields.length);
  using pieces = new Pieces(context, root, [...new Set(outputs)], isWanted ? false : undefined);
  try {
    if (!inBatches) {
      using _ = runsUsersCode(context.plan) ? undefined : runningQuery();
      context.prefetcher.start(context.plan);
      yield* drained(context.flowOf(root, { reads: "all", keeps: true }), (batch) => pieces.add(batch));
      using arena = new Arena();
      return yield taken(context, pieces, arena);
    }
    for (const item of context.flowOf(root, { reads: "each" })) {
      if (!(item instanceof Batch)) {
        yield item;
        continue;
      }
      pieces.add(item);
      using arena = new Arena();
      const rows = taken(context, pieces, arena);
      if (rows.length > 0) yield rows;
    }
  } finally {
    for (const resource of context.resources.splice(0)) resource[Symbol.dispose]();
  }
}

/** Computes a plan that is in memory, and gives all its rows to `use`. `onPause` is called between batches. */
export function runNow<T>(plan: Plan, use: (rows: Rows) => T, settings?: RunSettings, onPause?: () => void): T {
  for (const item of resultsOf(new Context(plan, start, settings), false)) {
    if ("columns" in item) return use(item);
    onPause?.();
  }
  throw new Error("The plan gave no result.");
}

/** Gives all the rows together, or with `inBatches` each batch that has any. Other events are served meanwhile. */
export async function* runInTurns(
  plan: Plan,
  inBatches: boolean,
  { signal, onTurn }: Watch = {},
  settings?: RunSettings,
): AsyncGenerator<Rows, void, undefined> {
  const context = new Context(plan, start, settings);
  let checkInterrupts = watchInterrupts();
  let due = performance.now() + TURN_MS;
  try {
    for (const item of resultsOf(context, inBatches)) {
      if ("columns" in item) {
        yield item;
        // An interrupt while the reading was paused was meant for something else.
        checkInterrupts = watchInterrupts();
        continue;
      }
      if (item.until) await item.until;
      // A source that never waits for the system would otherwise keep timers, and with them an abort, from running.
      if (performance.now() >= due) {
        await setImmediate();
        onTurn?.();
        due = performance.now() + TURN_MS;
      }
      signal?.throwIfAborted();
      checkInterrupts();
    }
  } finally {
    await Promise.all(context.closing);
  }
}
