import type { HostMemory } from "./host-memory.js";

/** Threads in every threadgroup of a GPU form. `GROUP_SIZE` in shaders. */
export const GROUP_SIZE = 256;

/** A range of memory that one device's kernels can reach. */
export interface Memory {
  /** Where it starts, as the device's kernels see it. */
  readonly address: number;
  readonly size: number;
  /** Set when a unified device's `attach` gave a copy after all. */
  readonly isCopy?: boolean;
  /** Drops this share now. Work already queued on the memory still completes. */
  free(): void;
}

/** A function of a shader file that can be launched. */
export interface Entry {
  /** The name to export it under. */
  readonly symbol: string;
  /** The function, with its namespace. */
  readonly callee: string;
  /** The argument struct, with its namespace. */
  readonly args: string;
  /**
   * - `item`: `callee(args, Index)` once for each index below `args.items`.
   * - `thread`: `callee(args, Thread[, shared])` once for each thread of each threadgroup. GPU forms only.
   * - `task`: `callee(args, Task)` once for each task. CPU forms only.
   */
  readonly per: "item" | "thread" | "task";
  /** The type of a `thread` entry's threadgroup memory, with its namespace. */
  readonly shared?: string;
}

/** How shader text is adapted to one compiler. */
export interface Dialect {
  /** Text that goes first. It may `#include` files of shaders/. */
  readonly prelude: string;
  entryPoint(entry: Entry): string;
}

/** A loaded entry point. Only its device can look into it. */
export type Kernel = object;

export interface CudaTarget {
  /** The GPU's compute capability times ten. */
  readonly architecture: number;
  /** The newest major version of CUDA whose code the driver loads. */
  readonly driver: number;
}

/** What another process needs to make the same compiler. */
export type CompilerRecipe =
  | { readonly kind: "host"; readonly flags: readonly string[] }
  | { readonly kind: "nvrtc"; readonly target: CudaTarget }
  | { readonly kind: "metal" };

export interface Compiler {
  readonly recipe: CompilerRecipe;
  /** Everything besides the source that decides the binary: compiler, version, flags and target. */
  readonly identity: string;
  /**
   * Compiles each source, on all cores, to the file at the same place in `paths`.
   * Returns the compiler's complaint for each that failed.
   */
  compile(sources: readonly string[], paths: readonly string[]): (string | undefined)[];
  /** Where it can, makes one binary of the `.o` files that `compile` leaves beside its results. */
  link?(objects: readonly string[], path: string): void;
  load(path: string, symbol: string): Kernel;
}

/** A launch of a `BlockPass`, with its argument for the first block. */
export interface BlockLaunch {
  readonly kernel: Kernel;
  readonly args: Uint32Array;
  /** The 64-bit members that differ between blocks and between threads. */
  readonly moves: readonly { readonly word: number; readonly perBlock: number; readonly perWorker: number }[];
  /** The members that get the number of rows in the block. */
  readonly rowsWord: number;
  readonly itemsWord: number;
}

export interface Device {
  readonly name: string;
  /** The hardware, for people. */
  readonly description: string;
  /** Which form of the primitives it runs: shaders/gpu or shaders/cpu. */
  readonly form: "gpu" | "cpu";
  /** Threadgroups that fill a GPU, or the threads of a CPU. */
  readonly workers: number;
  /** Bytes of memory in all. */
  readonly capacity: number;
  /** Whether shaders have 64-bit atomics: `HAS_ATOMIC64`. Metal has none. */
  readonly atomic64: boolean;
  /** Whether a threadgroup may wait for one that has started before it. Metal does not promise that it can. */
  readonly looksBack?: boolean;
  /** The largest table that stays in a GPU's cache while columns stream through that, if it is known. */
  readonly cachedBytes?: number;
  /** Whether `attach` and `detach` give the same pages instead of a copy. */
  readonly unified: boolean;
  /** Whether the addon's threads can fill what `allocate` gives while kernels run. */
  readonly uploadsInBackground?: boolean;
  /** From how many bytes of a Parquet column it decompresses Snappy sooner than the host does, if ever. */
  readonly decompressesFrom?: number;
  /** Whether it must pass the trial of whole queries (trial.ts) before it gets a user's. */
  readonly needsTrial?: boolean;
  readonly dialect: Dialect;
  readonly compiler: Compiler;

  /** Uninitialised memory, aligned to 64 bytes. Throws an error of kind "memory". */
  allocate(size: number): Memory;
  /** Host memory as kernels can reach it. The result has its own share, or is `host` itself. */
  attach(host: HostMemory): Memory;
  /** The reverse of `attach`, after queued work. */
  detach(memory: Memory): HostMemory;
  /** Copies some bytes to JavaScript, after queued work. */
  read(memory: Memory, offset: number, into: Uint8Array): void;

  // The rest is queued, and runs in order.

  fill(memory: Memory, byte: number): void;
  /** `from` is this device's memory, or the host's. */
  copy(to: Memory, toOffset: number, from: Memory, fromOffset: number, length: number): void;
  /**
   * `args` holds the argument struct in its first `argBytes` bytes, and is reused after the call.
   * `uses` lists all memory that the kernel may reach. `groups` counts threadgroups or tasks.
   */
  launch(kernel: Kernel, args: Uint32Array, argBytes: number, uses: readonly Memory[], groups: number): void;
  /** On the CPU, runs all the launches on each block of rows, as one task each. There is always at least one block. */
  launchInBlocks?(launches: readonly BlockLaunch[], rows: number, blockRows: number, blocksPerTask: number): void;

  /** Returns when queued work is done. */
  wait(): void;
  /** Bytes allocated here that `HostMemory.liveBytes` does not count. */
  liveBytes(): number;
}
