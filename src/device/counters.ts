/** Running totals of the engine's work in this thread. */
export const counters = {
  launches: 0,
  fusedLaunches: 0,
  waits: 0,
  compiles: 0,
  bytesRead: 0,
  bytesCopied: 0,
  bytesUploaded: 0,
  bytesDownloaded: 0,
  bytesSpilled: 0,
};

/** Kernel launches by device name. */
export const launchesByDevice: Record<string, number> = {};

export interface Counts {
  readonly totals: typeof counters;
  readonly launches: typeof launchesByDevice;
}

const NAMES = Object.keys(counters) as (keyof typeof counters)[];

/** The totals, which start again from zero. */
export function takeCounts(): Counts {
  const counts = { totals: { ...counters }, launches: { ...launchesByDevice } };
  for (const name of NAMES) counters[name] = 0;
  for (const name in launchesByDevice) delete launchesByDevice[name];
  return counts;
}

export function addCounts({ totals, launches }: Counts): void {
  for (const name of NAMES) counters[name] += totals[name];
  for (const name in launches) launchesByDevice[name] = (launchesByDevice[name] ?? 0) + launches[name];
}

/** Runs work that is not the user's, and leaves the totals as they were. */
export function uncounted<T>(work: () => T): T {
  const before = takeCounts();
  try {
    return work();
  } finally {
    takeCounts();
    addCounts(before);
  }
}
