// Apple's GPU, which works on the host's own pages.

import { BroadheadError } from "../errors.js";
import { addonPart, type Handle } from "./addon.js";
import { put } from "./arguments.js";
import { loadKernels } from "./compile.js";
import { counters } from "./counters.js";
import { type Device, GROUP_SIZE, type Kernel, type Memory } from "./device.js";
import { HostMemory, type SpanHandle } from "./host-memory.js";
import { metalCompiler, metalDialect, type NativeCompiler } from "./metal-compiler.js";
import { buildModule } from "./module.js";

type RangeHandle = Handle<"Metal range">;

interface Native extends NativeCompiler {
  open(): { name: string; system: string; memory: number };
  allocate(size: number): RangeHandle;
  wrap(span: SpanHandle): RangeHandle | undefined;
  address(range: RangeHandle): number;
  onHost(range: RangeHandle): SpanHandle;
  free(range: RangeHandle): void;
  launch(kernel: Kernel, args: Uint32Array, bytes: number, uses: RangeHandle[], groups: number, threads: number): void;
  submit(): void;
  /** For the work on one range, or for all. Returns whether there was any. */
  wait(range?: RangeHandle): boolean;
  isPending(range: RangeHandle): boolean;
  liveBytes(): number;
}

/** Metal does not say how many cores a GPU has. This many threadgroups fill the largest. */
const WORKERS = 1024;
/** Copying less than this costs less than wrapping its pages does. */
const SMALLEST_WRAP = 16384;
/** The host fills or copies up to this sooner than a kernel would. */
const LARGEST_HOST_MOVE = 1 << 20;

class MetalMemory implements Memory {
  readonly address: number;

  constructor(
    private readonly native: Native,
    readonly handle: RangeHandle,
    readonly size: number,
    readonly isCopy = false,
  ) {
    this.address = native.address(handle);
  }

  /** The same bytes, with a share of their own. Work on them may be pending. */
  onHost(): HostMemory {
    return new HostMemory(this.native.onHost(this.handle), this.size);
  }

  /** Runs `use` on the same bytes as host memory. */
  lend(use: (host: HostMemory) => void): void {
    const host = this.onHost();
    try {
      use(host);
    } finally {
      host.free();
    }
  }

  free(): void {
    this.native.free(this.handle);
  }
}

/** Throws when there is no Metal to use. `native` and `compiling` are for tests, which stand in for Metal. */
export function openMetal(
  native = addonPart<Native | undefined>("metal"),
  compiling?: Pick<Device, "dialect" | "compiler">,
): Device {
  if (native) return metalDevice(native, compiling);
  throw new BroadheadError(
    "device",
    process.platform === "darwin"
      ? "The Metal part of the addon did not build. Update the Command Line Tools, delete build/ and build again."
      : "Metal runs only on macOS.",
  );
}

function metalDevice(native: Native, compiling?: Pick<Device, "dialect" | "compiler">): Device {
  const gpu = native.open();
  const mover = buildModule("gpu/move.metal", {});
  let moveWord: Kernel | undefined;
  let submitting = false;

  function submit(): void {
    submitting = false;
    native.submit();
  }

  function launch(
    kernel: Kernel,
    args: Uint32Array,
    bytes: number,
    uses: readonly MetalMemory[],
    groups: number,
  ): void {
    const handles = uses.map((memory) => memory.handle);
    native.launch(kernel, args, bytes, handles, groups, GROUP_SIZE);
    // A chain of calls shares a command buffer, which starts when the chain ends even if nothing reads its result.
    if (!submitting) setImmediate(submit);
    submitting = true;
  }

  function wait(memory?: MetalMemory): void {
    if (native.wait(memory?.handle)) counters.waits++;
  }

  /** Queues a copy from `from`, or a fill with `byte` when there is none. */
  function move(to: MetalMemory, toOffset: number, length: number, from?: [MetalMemory, number], byte = 0): void {
    moveWord ??= loadKernels(device, mover).get("move_word") as Kernel;
    const start = (to.address + toOffset) % 8;
    const source = from ? from[0].address + from[1] : 0;
    const items = Math.ceil((start + length) / 8);
    const values: Record<string, number | bigint | boolean> = {
      to: to.address + toOffset - start,
      from: source,
      start,
      end: start + length,
      pattern: BigInt(byte & 0xff) * 0x0101010101010101n,
      alike: !from || source % 8 === start,
      items,
    };
    if (items >= 2 ** 32) throw new BroadheadError("memory", "Metal moves less than 32 GiB at once.");
    const args = new Uint32Array(mover.layout.words);
    for (const member of mover.layout.members) put(device, args, member, values[member.name], []);
    const groups = Math.min(Math.ceil(items / GROUP_SIZE), WORKERS * 16);
    launch(moveWord, args, args.byteLength, from ? [to, from[0]] : [to], groups);
  }

  function attach(host: HostMemory): MetalMemory {
    const wrapped = host.size >= SMALLEST_WRAP && native.wrap(host.handle);
    if (wrapped) return new MetalMemory(native, wrapped, host.size);
    const copied = new MetalMemory(native, native.allocate(host.size), host.size, true);
    copied.lend((bytes) => bytes.copyFrom(0, host, 0, host.size));
    counters.bytesUploaded += host.size;
    return copied;
  }

  function copy(
    to: MetalMemory,
    toOffset: number,
    from: MetalMemory | HostMemory,
    fromOffset: number,
    length: number,
  ): void {
    if (toOffset + length > to.size || fromOffset + length > from.size) throw new Error("A copy leaves its buffer.");
    const copyOnHost = (source: HostMemory): void =>
      to.lend((bytes) => bytes.copyFrom(toOffset, source, fromOffset, length));
    const idle = !native.isPending(to.handle);
    if (from instanceof MetalMemory) {
      if (idle && length <= LARGEST_HOST_MOVE && !native.isPending(from.handle)) from.lend(copyOnHost);
      else move(to, toOffset, length, [from, fromOffset]);
    } else if (idle) copyOnHost(from);
    else {
      const part = from.slice(fromOffset, length);
      const attached = attach(part);
      move(to, toOffset, length, [attached, 0]);
      attached.free();
      part.free();
    }
  }

  const device: Device = {
    name: "metal",
    description: `${gpu.name}, ${Math.round(gpu.memory / 2 ** 30)} GiB`,
    form: "gpu",
    workers: WORKERS,
    capacity: gpu.memory,
    atomic64: false,
    unified: true,
    needsTrial: true,
    dialect: metalDialect,
    compiler: metalCompiler(native, `Metal 3.0, safe math, ${gpu.name}, macOS ${gpu.system}`),
    ...compiling,
    allocate: (size) => new MetalMemory(native, native.allocate(size), size),
    attach,
    detach(memory: MetalMemory) {
      wait(memory);
      return memory.onHost();
    },
    read(memory: MetalMemory, offset, into) {
      wait(memory);
      memory.lend((bytes) => bytes.read(offset, into));
    },
    fill(memory: MetalMemory, byte) {
      if (memory.size > LARGEST_HOST_MOVE || native.isPending(memory.handle))
        move(memory, 0, memory.size, undefined, byte);
      else memory.lend((bytes) => bytes.fill(byte));
    },
    copy,
    launch,
    wait: () => wait(),
    liveBytes: native.liveBytes,
  };
  return device;
}
