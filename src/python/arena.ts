// The memory that the engine shares with Python processes. native/memory/shared_arena.h describes it.

import { addonPart } from "../device/addon.js";
import { HOST_CAPACITY } from "../device/host-limit.js";
import { BroadheadError, messageOf } from "../errors.js";

export interface Arena {
  readonly descriptor: number;
  /** Where this process has mapped it. */
  readonly base: number;
  readonly size: number;
}

const native = addonPart<{ open(size: number): Arena }>("arena");
const MEBIBYTE = 2 ** 20;

let arena: Arena | undefined;

/** From the first call on, the engine allocates all host memory here. */
export function sharedArena(): Arena {
  if (arena) return arena;
  const setting = process.env.BROADHEAD_SHARED_MEMORY;
  // Only the pages in use take memory; the rest is room for gaps between blocks.
  const size = setting ? Number(setting) : 2 * HOST_CAPACITY;
  if (!(size >= MEBIBYTE && size < 2 ** 47)) {
    throw new BroadheadError(
      "invalid",
      `BROADHEAD_SHARED_MEMORY is "${setting}", but must be bytes, from ${MEBIBYTE}.`,
    );
  }
  try {
    arena = native.open(Math.floor(size / MEBIBYTE) * MEBIBYTE);
  } catch (error) {
    throw new BroadheadError("memory", messageOf(error));
  }
  return arena;
}
