// How batches pass between operators. Each operator is a generator that pulls from its inputs, and that passes on their
// pauses. So the same code serves a direct read, which never waits, and `collect()`, which awaits each pause.

import { Arena } from "./arena.js";
import { Batch } from "./batch.js";

/** A chance for the event loop to turn. With a promise, the query cannot go on until that has settled. */
export interface Pause {
  readonly until?: Promise<unknown>;
}

export const TURN: Pause = {};

/** An operator's batches, in order. There is always at least one, though it may have no rows. */
export type Flow = Generator<Batch | Pause, void, undefined>;

/** Work that may pause before it gives its result. */
export type Work<T> = Generator<Pause, T, undefined>;

/** What the consumer of a flow does with it, which decides how its sources cut their batches. */
export interface Demand {
  /**
   * - `all`: it reads every row, so small batches are merged into larger ones.
   * - `whole`: the same, and it would rather have a single batch.
   * - `first`: it may stop early, so the first batches are small.
   * - `each`: a user takes the batches as they come.
   */
  readonly reads: "all" | "whole" | "first" | "each";
  /** Set when every row is to be kept in memory, so that a result which cannot fit is refused before it is made. */
  readonly keeps?: boolean;
  /** Set if most columns may be read in only a few of the rows, as after a filter. A file then decodes no others. */
  readonly isSparse?: boolean;
}

export const ALL: Demand = { reads: "all" };

export function* awaited<T>(promise: Promise<T>): Work<T> {
  let outcome: PromiseSettledResult<T> | undefined;
  yield { until: Promise.allSettled([promise]).then(([settled]) => (outcome = settled)) };
  if (outcome?.status !== "fulfilled") throw outcome?.reason;
  return outcome.value;
}

/** The batches that `change` makes of each of the input's. */
export function* flatMapped(input: Flow, change: (batch: Batch) => Iterable<Batch | Pause>): Flow {
  for (const item of input) {
    if (item instanceof Batch) yield* change(item);
    else yield item;
  }
}

export function mapped(input: Flow, change: (batch: Batch) => Batch): Flow {
  return flatMapped(input, function* (batch) {
    yield TURN;
    yield change(batch);
  });
}

export function* drained(input: Flow, take: (batch: Batch) => void): Work<void> {
  for (const item of input) {
    yield item instanceof Batch ? TURN : item;
    if (item instanceof Batch) take(item);
  }
}

/**
 * If only one batch has rows, the result is that batch, which `arena` then holds. Otherwise `take` is given each batch
 * that has rows. An operator that needs all rows can so work on a table in memory where it lies.
 */
export function* soleBatch(input: Flow, arena: Arena, take: (batch: Batch) => void): Work<Batch | undefined> {
  let first: Batch | undefined;
  let hasSeveral = false;
  const letGo = (): void => {
    first?.arena[Symbol.dispose]();
    first = undefined;
  };
  try {
    yield* drained(input, (batch) => {
      if (batch.length === 0 && (first || hasSeveral)) return;
      if (first?.length) {
        hasSeveral = true;
        take(first);
      }
      letGo();
      if (hasSeveral) take(batch);
      else first = batch.within(new Arena());
    });
    yield TURN;
    return first?.within(arena);
  } finally {
    letGo();
  }
}
