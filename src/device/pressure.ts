// A column's handle is tiny, so JavaScript's collector sees no reason to run while gigabytes hang on dead ones.
// This file gives it one.

import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { kindOf } from "../errors.js";
import { HostMemory } from "./host-memory.js";

let collector: (() => void) | undefined;
/** The memory taken and not yet given back since the last collection, as a fraction of where it lies. */
let load = 0;
const LOAD_BETWEEN_COLLECTIONS = 1 / 32;
/** A query frees its own batches, so a collection while it runs would mostly find nothing. */
const LOAD_WITHIN_A_QUERY = 1 / 2;
let runningQueries = 0;

/** Frees the memory of every column that nothing refers to. */
export function collectGarbage(): void {
  if (!collector) {
    setFlagsFromString("--expose-gc");
    collector = runInNewContext("gc") as () => void;
  }
  collector();
  HostMemory.sweep();
  load = 0;
}

/** Notes that `size` bytes of a memory of `capacity` now hang on a handle, or no longer do if negative. */
export function noteLoad(size: number, capacity: number): void {
  load = Math.max(0, load + size / capacity);
}

/** Call it between operations. Within one, the load is scratch and results, which no collection would free. */
export function collectIfDue(): void {
  if (load > (runningQueries > 0 ? LOAD_WITHIN_A_QUERY : LOAD_BETWEEN_COLLECTIONS)) collectGarbage();
}

/** Makes collections rare until it is disposed of. */
export function runningQuery(): Disposable {
  collectIfDue();
  runningQueries++;
  return { [Symbol.dispose]: () => void runningQueries-- };
}

/** Runs `allocate` again after a collection if memory is short. */
export function withRoom<T>(allocate: () => T): T {
  try {
    return allocate();
  } catch (error) {
    if (kindOf(error) !== "memory") throw error;
    collectGarbage();
    return allocate();
  }
}
