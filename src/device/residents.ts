// The large buffers on a GPU, so that cold ones can leave when it is full.

import { addonPart } from "./addon.js";

export interface Resident {
  readonly size: number;
  /** Greater for one that was used later. */
  readonly lastUse: number;
  /** Moves it to the host. */
  evict(): void;
}

// A WeakRef would keep its target until the event loop turns, and a long cell may never let it.
const weak = addonPart<{
  make(target: Resident): number;
  read(reference: number): Resident | undefined;
  drop(reference: number): void;
}>("weak");

export const SMALLEST_TRACKED = 64 << 10;

const references = new Set<number>();
let sweepAt = 1024;

function living(): Resident[] {
  return [...references].flatMap((reference) => {
    const resident = weak.read(reference);
    if (!resident) untrack(reference);
    return resident ?? [];
  });
}

/** Returns the ticket for `untrack`. */
export function track(resident: Resident): number {
  if (references.size >= sweepAt) sweepAt = Math.max(1024, 2 * living().length);
  const reference = weak.make(resident);
  references.add(reference);
  return reference;
}

export function untrack(reference: number): void {
  references.delete(reference);
  weak.drop(reference);
}

/** Evicts the colder half, by size, of all but the `spared`. False if there was nothing to evict. */
export function evictColdHalf(spared: ReadonlySet<Resident>): boolean {
  const candidates = living()
    .filter((resident) => !spared.has(resident))
    .sort((a, b) => a.lastUse - b.lastUse);
  let wanted = candidates.reduce((bytes, { size }) => bytes + size, 0) / 2;
  for (const resident of candidates) {
    if (wanted <= 0) break;
    resident.evict();
    wanted -= resident.size;
  }
  return candidates.length > 0;
}
