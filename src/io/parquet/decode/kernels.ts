// What the launches of shaders/parquet share.

import { DataBuffer } from "../../../device/buffer.js";
import { currentDevice } from "../../../device/current.js";
import type { ModuleOptions } from "../../../device/module.js";
import { type Arguments, Shader } from "../../../device/shader.js";
import { BroadheadError } from "../../../errors.js";
import { LANES } from "../../../primitives/grid.js";
import { damaged } from "../faults.js";
import { SPARE_BYTES } from "../format.js";
import type { PageList } from "../pages.js";

/** The messages for what a kernel found wrong, in the order of shaders/parquet/page.metal. */
const FAULTS = [
  undefined,
  "a page ends before its last value",
  "a page refers to a value that its dictionary lacks",
  "a page has malformed deltas",
  "a page has a value of the wrong length",
  "a list of fixed size has another size",
  "a page does not decompress",
];
const DISTANT_DATE = FAULTS.length;

/** An INT96 timestamp that nanoseconds since 1970 cannot hold. */
export class DistantDate extends BroadheadError {
  constructor() {
    super("invalid", "a timestamp lies outside the range of nanoseconds");
  }
}

/**
 * Waits once for the kernels that `launch` queues, and throws if any has found damage. Such a kernel leaves values
 * unwritten. The others may copy those, but none may follow them as positions.
 */
export function checked<T>(launch: (fault: DataBuffer) => T): T {
  const fault = DataBuffer.filled(4, 0);
  const result = launch(fault);
  const found = fault.view().getUint32(0, true);
  if (found === DISTANT_DATE) throw new DistantDate();
  const message = FAULTS[found];
  if (message) throw damaged(message);
  return result;
}

/** Zeroes the spare bytes at the end of a buffer of pages, which a column of views would otherwise show to its readers. */
export function clearSpare(pages: DataBuffer): DataBuffer {
  pages.copyFrom(pages.size - SPARE_BYTES, DataBuffer.of(new Uint8Array(SPARE_BYTES)), 0, SPARE_BYTES);
  return pages;
}

/** So many rows' worth of work that each page becomes a task of its own on the CPU. */
const PAGE_ROWS = 16384;

/** Entries that one item of a kernel steps through, to find the slots of lists. */
export const tileEntries = (): number => (currentDevice().form === "gpu" ? 32 : 4096);

/** One file of shaders/parquet, for the current device. */
export class PageKernels {
  readonly #shader: Shader;
  /** The items that share a page. */
  readonly team: number;
  /** The items that share a word of a bitmap. */
  readonly wordTeam: number;

  /** `gpuTeam` is best small where all members must step through every value. */
  constructor(file: string, { types, constants }: ModuleOptions = {}, gpuTeam: number = 4 * LANES) {
    const isGpu = currentDevice().form === "gpu";
    [this.team, this.wordTeam] = isGpu ? [gpuTeam, LANES] : [1, 1];
    const shape = { TEAM: this.team, WORD_TEAM: this.wordTeam, TILE_ENTRIES: tileEntries() };
    this.#shader = new Shader(`parquet/${file}`, { types, constants: { ...constants, ...shape } });
  }

  run(entry: string, count: number, args: Arguments, rowsPerItem?: number): void {
    this.#shader.run(entry, count, args, rowsPerItem);
  }

  /** Throws if the entry finds damage, since no later kernel may follow what it has left unwritten. */
  runChecked(entry: string, count: number, args: Arguments): void {
    if (count > 0) checked((fault) => this.run(entry, count, { ...args, fault }));
  }

  /** `args` must have a `fault` from `checked`, unless the host has checked what the entry reads. */
  runOnPages(entry: string, { pages, count }: PageList, args: Arguments, team: number = this.team): void {
    this.run(entry, count * team, { ...args, pages }, PAGE_ROWS);
  }
}
