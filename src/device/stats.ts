import { checkNoMore } from "../errors.js";
import { counters, launchesByDevice } from "./counters.js";
import { HostMemory } from "./host-memory.js";
import { gpuInUse } from "./select.js";

export interface Stats {
  /** Kernels launched. */
  readonly launches: number;
  /** Those among them that were fused for a query. The rest were generic. */
  readonly fusedLaunches: number;
  /** All launches, by device name. */
  readonly launchesByDevice: Readonly<Record<string, number>>;
  /** Times the host waited for work queued on a GPU. */
  readonly waits: number;
  /** Kernel modules whose compilation was waited for. Those from the compile cache or the background do not count. */
  readonly compiles: number;
  /** Memory that the engine has allocated, on the host and the GPU, and that is still in use. */
  readonly liveBytes: number;
  /** Bytes read from files. Parquet columns that pyarrow reads for the engine are not counted. */
  readonly bytesRead: number;
  /** Bytes copied on the host to import, join or align data. */
  readonly bytesCopied: number;
  readonly bytesUploaded: number;
  readonly bytesDownloaded: number;
  /** Bytes that queries have written to temporary files because they outgrew memory. */
  readonly bytesSpilled: number;
}

/** Totals since the engine started. Subtract two readings to see what something cost. */
export function stats(): Stats;
export function stats(...given: unknown[]): Stats {
  checkNoMore("stats", given);
  const liveBytes = HostMemory.liveBytes() + (gpuInUse()?.liveBytes() ?? 0);
  return { ...counters, launchesByDevice: { ...launchesByDevice }, liveBytes };
}
