import { existsSync, readFileSync } from "node:fs";
import { once } from "../once.js";
import { addonPart, type Handle } from "./addon.js";
import { counters } from "./counters.js";
import { cpuDevice } from "./cpu.js";
import {
  type Compiler,
  type CudaTarget,
  type Device,
  type Dialect,
  type Entry,
  GROUP_SIZE,
  type Kernel,
  type Memory,
} from "./device.js";
import { bytesSetting } from "./host-limit.js";
import { HostMemory, type SpanHandle } from "./host-memory.js";
import { nvrtcCompiler } from "./nvrtc.js";
import { SpareHandles } from "./small.js";

export type GpuHandle = Handle<"GPU memory">;

const native = addonPart<{
  open(mostBytes: number): CudaTarget & { name: string; memory: number; cache: number; multiprocessors: number };
  startsWithin(milliseconds: number): boolean;
  empty(): GpuHandle;
  allocate(into: GpuHandle, size: number): number;
  address(memory: GpuHandle): number;
  free(memory: GpuHandle): void;
  upload(to: GpuHandle, toOffset: number, from: SpanHandle, fromOffset: number, length: number): void;
  download(to: SpanHandle, toOffset: number, from: GpuHandle, fromOffset: number, length: number): void;
  copy(to: GpuHandle, toOffset: number, from: GpuHandle, fromOffset: number, length: number): void;
  read(memory: GpuHandle, offset: number, into: Uint8Array): void;
  fill(memory: GpuHandle, byte: number): void;
  loadModule(image: Uint8Array): Handle<"module">;
  findKernel(module: Handle<"module">, symbol: string): Kernel;
  launch(kernel: Kernel, args: Uint32Array, groups: number, threads: number): void;
  wait(): void;
  /** Gives the pool's idle blocks back to the driver. */
  trim(): void;
  /** The pool's bytes, in use and idle. */
  heldBytes(): number;
  liveBytes(): number;
}>("cuda");

const spareHandles = new SpareHandles(native.empty);
const FREED = native.empty();

export class GpuMemory implements Memory {
  #handle: GpuHandle;

  /** Takes over the handle, which nothing else may use afterwards. */
  constructor(
    handle: GpuHandle,
    readonly size: number,
    readonly address: number = native.address(handle),
  ) {
    this.#handle = handle;
  }

  get handle(): GpuHandle {
    return this.#handle;
  }

  free(): void {
    if (this.#handle === FREED) return;
    native.free(this.#handle);
    spareHandles.give(this.#handle);
    this.#handle = FREED;
  }
}

function entryPoint({ symbol, callee, args, per, shared }: Entry): string {
  const body =
    per === "item"
      ? `for (ulong i = blockIdx.x * GROUP_SIZE + threadIdx.x; i < a.items; i += gridDim.x * GROUP_SIZE) ${callee}(a, Index(i));`
      : `${shared ? `__shared__ __align__(16) ${shared} shared;` : ""}
  ${callee}(a, thread_at(blockIdx.x, gridDim.x, threadIdx.x)${shared ? ", shared" : ""});`;
  // Without a number of groups to aim for, the compiler saves registers by keeping fewer loads in flight.
  const bounds = `__launch_bounds__(GROUP_SIZE, groups_at_once(static_cast<const ${args}*>(nullptr)))`;
  return `extern "C" __global__ ${bounds} void ${symbol}(const __grid_constant__ ${args} a) {\n  ${body}\n}`;
}

export const cudaDialect: Dialect = {
  prelude: `#define HAS_ATOMIC64 1
#define LOADS_WHOLE_WORDS
#include "prelude/cuda.metal"
#include "prelude/hard_f64.metal"
`,
  entryPoint,
};

function gpuCompiler({ architecture, driver }: CudaTarget): Compiler {
  const modules = new Map<string, Handle<"module">>();
  return {
    ...nvrtcCompiler({ architecture, driver }),
    load(path, symbol) {
      const module = modules.get(path) ?? native.loadModule(readFileSync(path));
      modules.set(path, module);
      return native.findKernel(module, symbol);
    },
  };
}

/** Whether work has been queued since the last wait. */
let busy = false;

function noteWait(): void {
  if (busy) counters.waits++;
  busy = false;
}

/** The pool keeps freed blocks for the next query until nothing has been allocated for this long. */
const IDLE_MS = 10_000;
let idleWatch: NodeJS.Timeout | undefined;
let hasAllocated = false;

/** It goes on while the pool holds anything, since the collector may free a column at any time. */
function trimIfIdle(): void {
  try {
    if (!hasAllocated) native.trim();
  } catch {
    // The GPU has failed, which the next use of it reports.
  }
  hasAllocated = false;
  idleWatch = native.heldBytes() > 0 ? idleWatch?.refresh() : undefined;
}

function allocate(size: number): GpuMemory {
  hasAllocated = true;
  idleWatch ??= setTimeout(trimIfIdle, IDLE_MS).unref();
  const handle = spareHandles.take();
  return new GpuMemory(handle, size, native.allocate(handle, size));
}

function copy(to: GpuMemory, toOffset: number, from: GpuMemory | HostMemory, fromOffset: number, length: number): void {
  busy = true;
  if (from instanceof GpuMemory) native.copy(to.handle, toOffset, from.handle, fromOffset, length);
  else {
    native.upload(to.handle, toOffset, from.handle, fromOffset, length);
    counters.bytesUploaded += length;
  }
}

/** The driver's own file, and that of Windows' subsystem for Linux. Without either, opening fails at once. */
const hasDriver = once(() => {
  if (!["/dev/nvidiactl", "/dev/dxg"].some(existsSync)) return false;
  // The driver must not be unloaded while another thread is starting it.
  process.once("exit", () => native.startsWithin(10_000));
  return true;
});

/** Whether `openCuda` would have to wait for the driver. The first call starts that on another thread. */
export const isCudaStarting = (): boolean => hasDriver() && !native.startsWithin(0);

/** The first NVIDIA GPU. Throws when there is no driver, GPU or compiler. */
export function openCuda(): Device {
  const gpu = native.open(bytesSetting("BROADHEAD_GPU_MEMORY") ?? Number.MAX_SAFE_INTEGER);
  return {
    name: "cuda",
    description: `${gpu.name}, ${Math.round(gpu.memory / 2 ** 30)} GiB`,
    form: "gpu",
    workers: gpu.multiprocessors * (2048 / GROUP_SIZE),
    capacity: gpu.memory,
    atomic64: true,
    looksBack: true,
    cachedBytes: gpu.cache * 0.4,
    unified: false,
    uploadsInBackground: true,
    // A page takes the GPU some milliseconds however few there are, and in that time each core decompresses this much.
    decompressesFrom: cpuDevice().workers * 2 ** 21,
    dialect: cudaDialect,
    compiler: gpuCompiler(gpu),
    allocate,
    copy,
    attach(host) {
      const memory = allocate(host.size);
      copy(memory, 0, host, 0, host.size);
      return memory;
    },
    detach(memory: GpuMemory) {
      const host = HostMemory.allocate(memory.size);
      native.download(host.handle, 0, memory.handle, 0, memory.size);
      noteWait();
      counters.bytesDownloaded += memory.size;
      return host;
    },
    read(memory: GpuMemory, offset, into) {
      native.read(memory.handle, offset, into);
      noteWait();
      counters.bytesDownloaded += into.length;
    },
    fill(memory: GpuMemory, byte) {
      native.fill(memory.handle, byte);
      busy = true;
    },
    launch(kernel, args, _argBytes, _uses, groups) {
      native.launch(kernel, args, groups, GROUP_SIZE);
      busy = true;
    },
    wait() {
      native.wait();
      noteWait();
    },
    liveBytes: native.liveBytes,
  };
}
