// How much host memory the engine may take. The system grants more than it has, and then kills the process that uses
// it, so a refusal has to come from here.

import { freemem, totalmem } from "node:os";
import { BroadheadError } from "../errors.js";

/** The bytes that an environment variable gives, if it is set. */
export function bytesSetting(name: string): number | undefined {
  const text = process.env[name];
  if (!text) return undefined;
  if (Number(text) >= 2 ** 20) return Number(text);
  throw new BroadheadError("invalid", `${name} is "${text}", but must be bytes, from ${2 ** 20}.`);
}

const setting = bytesSetting("BROADHEAD_HOST_MEMORY");

/** The machine's memory, or its container's, or the setting. */
export const HOST_CAPACITY: number =
  setting ?? Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);

/** The rest is for the pool, JavaScript's heap and Python. */
const MOST_LIVE_BYTES = setting ? HOST_CAPACITY : (HOST_CAPACITY * 7) / 8;
/** Linux alone counts the caches that it would give up as free. */
const HEEDS_SYSTEM = !setting && process.platform === "linux";

/** Asking the system costs more than a small kernel does, so it is asked each time that this much has been taken. */
export const BYTES_BETWEEN_CHECKS: number = Math.min(HOST_CAPACITY / 256, 2 ** 27);

/** How much more the engine may take, beside its `live` bytes. */
export function hostRoom(live: number): number {
  const own = MOST_LIVE_BYTES - live;
  return Math.max(0, HEEDS_SYSTEM ? Math.min(own, freemem() - 2 * BYTES_BETWEEN_CHECKS) : own);
}
