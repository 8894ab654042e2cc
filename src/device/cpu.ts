import { cpus } from "node:os";
import { addonPart } from "./addon.js";
import type { BlockLaunch, Device, Dialect, Kernel } from "./device.js";
import { hostCompiler } from "./host-compiler.js";
import { HOST_CAPACITY } from "./host-limit.js";
import { HostMemory } from "./host-memory.js";
import { interruptFlag } from "./interrupt.js";

const native = addonPart<{
  threads: number;
  launch(kernel: Kernel, args: Uint32Array, tasks: number, stop: Int32Array): void;
  launchInBlocks(
    kernels: Kernel[],
    packed: Uint32Array,
    rows: number,
    blockRows: number,
    blocksPerTask: number,
    stop: Int32Array,
  ): void;
}>("cpu");

const dialect: Dialect = {
  prelude: '#define HAS_ATOMIC64 0\n#include "prelude/cpu.metal"\n',
  // With a private copy of the arguments and everything inlined, no store can change a pointer, and loops vectorise.
  // g++ keeps a const struct in memory, so neither this copy nor any struct in a hot loop is const.
  entryPoint: ({ symbol, callee, args, per }) => `
extern "C" __attribute__((visibility("default"), flatten))
void ${symbol}(const ${args}* given, uint index, uint count, uint worker) {
  ${args} a = *given;
  const Task task = {index, count, worker};
  ${
    per === "task"
      ? `${callee}(a, task);`
      : `for (Index i = share_start(task, a.items), end = share_end(task, a.items); i < end; i++) ${callee}(a, i);`
  }
}`,
};

/** In the layout that native/cpu/cpu.cc reads. */
function pack(launches: readonly BlockLaunch[]): Uint32Array {
  const packed: number[] = [];
  for (const { args, moves, rowsWord, itemsWord } of launches) {
    packed.push(args.length, moves.length, rowsWord, itemsWord);
    for (let word = 0; word < args.length; word++) packed.push(args[word]);
    for (const { word, perBlock, perWorker } of moves)
      packed.push(word, perBlock, Math.floor(perBlock / 2 ** 32), perWorker);
  }
  return new Uint32Array(packed);
}

/** Its memory is the host's, and a launch returns when the kernel is done, so there is never anything to wait for. */
function open(): Device {
  return {
    name: "cpu",
    get description(): string {
      return `${cpus()[0]?.model.trim() ?? process.arch}, ${native.threads} threads`;
    },
    form: "cpu",
    workers: native.threads,
    capacity: HOST_CAPACITY,
    atomic64: false,
    unified: true,
    dialect,
    compiler: hostCompiler(["-O3"]),
    allocate: HostMemory.allocate,
    attach: (host) => host,
    detach: (memory: HostMemory) => memory,
    read: (memory: HostMemory, offset, into) => memory.read(offset, into),
    fill: (memory: HostMemory, byte) => memory.fill(byte),
    copy: (to: HostMemory, toOffset, from: HostMemory, fromOffset, length) =>
      to.copyFrom(toOffset, from, fromOffset, length),
    launch: (kernel, args, _argBytes, _uses, tasks) => native.launch(kernel, args, tasks, interruptFlag),
    launchInBlocks(launches, rows, blockRows, blocksPerTask) {
      const kernels = launches.map(({ kernel }) => kernel);
      native.launchInBlocks(kernels, pack(launches), rows, blockRows, blocksPerTask, interruptFlag);
    },
    wait: () => undefined,
    liveBytes: () => 0,
  };
}

let device: Device | undefined;

export function cpuDevice(): Device {
  device ??= open();
  return device;
}
