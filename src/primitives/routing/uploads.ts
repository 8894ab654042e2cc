// Whether work repays the upload of data that it is the first to use.

import type { Datum } from "../../arrow/data.js";
import { buffersIn, type DataBuffer } from "../../device/buffer.js";
import type { Crossover } from "./crossovers.js";

/** The CPU does these kinds of work in one pass, sooner than a bus could carry the data. */
const STREAMING = new Set(["multiply", "multiply:bytes", "cast", "greater", "sum", "filter", "agg", "select"]);
/** Uploading less takes no longer than a launch and its wait. */
const FEWEST_WEIGHED_BYTES = 2 ** 20;

/** The query or the call that first asked for each buffer. */
const firstUsers = new WeakMap<DataBuffer, object>();

/**
 * Whether it is sooner to leave the work to the CPU. It is when the work only streams through data that nothing has used
 * before. Data that is used again will probably be used often, so its upload is then not counted.
 */
export function isBetterLeftOnHost(inputs: readonly Datum[], user: object, kinds: () => readonly Crossover[]): boolean {
  let bytes = 0;
  for (const buffer of buffersIn(inputs)) {
    if (buffer.residence) continue;
    const first = firstUsers.get(buffer) ?? user;
    firstUsers.set(buffer, first);
    if (first === user) bytes += buffer.size;
  }
  return bytes >= FEWEST_WEIGHED_BYTES && kinds().every(({ key }) => STREAMING.has(key));
}
