// What the reading thread shares with the threads that decompress pages for it.

/** A page's numbers, by their place in `Job.pages`. The addon writes them in this order. */
export const StoredPage = {
  /** The addon gives the chunk's number here, which the reading thread replaces with that chunk's codec. */
  codec: 0,
  offset: 1,
  storedSize: 2,
  size: 3,
  /** How many bytes at its start are not compressed. */
  plainSize: 4,
  /** -1 if it has none. */
  checksum: 5,
} as const;

export const PAGE_NUMBERS: number = Object.keys(StoredPage).length;

/** Pages that lie side by side in the file, and are read with one call. */
export interface Task {
  readonly firstPage: number;
  readonly endPage: number;
  /** Where they go. The reading thread keeps that memory until every task that was claimed is done. */
  readonly address: number;
  readonly size: number;
}

/** The elements of `Job.state`. */
export const State = { claimed: 0, done: 1, faults: 2 } as const;

export interface Job {
  readonly descriptor: number;
  readonly codecs: readonly number[];
  readonly pages: Float64Array;
  readonly tasks: readonly Task[];
  /** In shared memory. */
  readonly state: Int32Array;
  /** In shared memory: the kind of the first error, a space and its message, in UTF-8 and followed by zeros. */
  readonly fault: Uint8Array;
}
