// The JSON of a run of the single operations. All times are in milliseconds.

import type { Circumstances } from "./command.js";

export interface KernelTime {
  readonly name: string;
  readonly ms: number;
}

/** What Broadhead measured of a case. */
export interface Measurement {
  readonly ms: number;
  /** One run on columns that are still in host memory. */
  readonly firstMs: number;
  readonly scratchBytes: number;
  readonly bytesUploaded: number;
  readonly bytesUploadedAgain: number;
  readonly kernels: readonly KernelTime[];
  /** The names of the devices that launched kernels. */
  readonly ranOn: readonly string[];
}

/** One case, at one size and on one device. It has either a measurement or a failure. */
export interface Row extends Partial<Measurement> {
  readonly case: string;
  readonly rows: number;
  readonly device: string;
  /** The traffic that a single pass cannot avoid. */
  readonly bytes?: number;
  /** Times, by the peer's name. */
  readonly peers: Readonly<Record<string, number>>;
  /** Times of the peers that were too slow to run in full. */
  readonly estimates?: Readonly<Record<string, number>>;
  /** Why peers failed. */
  readonly errors: Readonly<Record<string, string>>;
  /** The size at which results were compared. */
  readonly checkRows?: number;
  readonly failure?: string;
}

export type MeasuredRow = Row & Measurement;

export interface NotebookRow {
  readonly case: string;
  readonly broadhead: number;
  readonly ipykernel?: number;
}

export interface CrossingRow {
  readonly link: string;
  readonly case: string;
  readonly ms: number;
  readonly baseline: string;
  readonly baselineMs: number;
}

export interface Report extends Circumstances {
  readonly version: 1;
  readonly gpu?: { readonly name: string; readonly copyGBs: number };
  readonly peers: Readonly<Record<string, { readonly version: string; readonly gpu: boolean }>>;
  /** Why peers that were asked for could not be imported. */
  readonly absent: Readonly<Record<string, string>>;
  readonly results: Row[];
  notebook?: NotebookRow[];
  crossing?: CrossingRow[];
}
