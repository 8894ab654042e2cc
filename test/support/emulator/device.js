// A GPU emulated on one core, with a memory of its own. It runs the GPU forms in strict mode, in a seeded order.

import { addonPart } from "#src/device/addon.js";
import { counters } from "#src/device/counters.js";
import { HOST_CAPACITY } from "#src/device/host-limit.js";
import { HostMemory } from "#src/device/host-memory.js";
import { interruptFlag } from "#src/device/interrupt.js";
import { emulatorCompiler, emulatorDialect, sourceLines } from "./compiler.js";

const native = addonPart("cpu");

/** Byte offsets in EmulatorLaunch of launch.h. */
const FAILURE = 16;
const TRACE = 512;
const ARGS = 576;
const USES = ARGS + 4096;

/** What fresh memory holds: large as a count or an index, and of either sign. */
const POISONS = [0xa5, 0x7b, 0xff];

/** Not a HostMemory, so the engine treats it as out of the host's reach. */
class EmulatedMemory {
  constructor(size, poison) {
    this.backing = HostMemory.allocate(size);
    this.backing.fill(poison);
    this.address = this.backing.address;
    this.size = size;
  }

  free() {
    this.backing.free();
  }
}

function copy(to, toOffset, from, fromOffset, length) {
  to.backing.copyFrom(toOffset, from.backing ?? from, fromOffset, length);
  if (!from.backing) counters.bytesUploaded += length;
}

/** Whether a real GPU could still be running a kernel. */
let busy = false;

function wait() {
  if (busy) counters.waits++;
  busy = false;
}

function noteDownload(bytes) {
  wait();
  counters.bytesDownloaded += bytes;
}

/** The seed decides the order of threadgroups, threads and items, and the poison. */
export function openEmulator(seed) {
  let launches = 0;
  const poison = () => POISONS[(seed + launches) % POISONS.length];
  const allocate = (size) => new EmulatedMemory(size, poison());
  let block = Buffer.alloc(0);

  function launch(kernel, args, argBytes, uses, groups) {
    if (block.length < USES + uses.length * 16) block = Buffer.alloc(USES + uses.length * 32);
    const words = new Uint32Array(block.buffer);
    words.set([Math.imul(seed, 0x9e3779b1) + launches++, groups, uses.length, poison(), 0]);
    words.set(args.subarray(0, argBytes / 4), ARGS / 4);
    uses.forEach(({ address, size }, i) => {
      words.set([address, address / 2 ** 32, size, size / 2 ** 32], USES / 4 + i * 4);
    });
    native.launch(kernel.code, words, 1, interruptFlag);
    busy = true;
    if (block[FAILURE] === 0) return;
    const failure = block.toString("latin1", FAILURE, block.indexOf(0, FAILURE));
    const lines = sourceLines(kernel, words.subarray(TRACE / 4, words.indexOf(0, TRACE / 4)));
    const entry = kernel.symbol.replace(/_\w{32}$/, "");
    throw new Error([`In the emulated kernel ${entry}, ${failure}.`, ...lines].join("\n    in shader "));
  }

  return {
    name: "emulator",
    description: `an emulated GPU, seed ${seed}`,
    form: "gpu",
    // Few, so that small inputs already make threadgroups loop; and odd, so that shares are uneven.
    workers: 3,
    capacity: HOST_CAPACITY,
    atomic64: false,
    // Small, so that tables of a test's size are filled in parts.
    cachedBytes: 2 ** 15,
    unified: false,
    decompressesFrom: 0,
    dialect: emulatorDialect,
    compiler: emulatorCompiler(),
    allocate,
    copy,
    launch,
    attach(host) {
      const memory = allocate(host.size);
      copy(memory, 0, host, 0, host.size);
      return memory;
    },
    detach(memory) {
      const host = HostMemory.allocate(memory.size);
      host.copyFrom(0, memory.backing, 0, memory.size);
      noteDownload(memory.size);
      return host;
    },
    read(memory, offset, into) {
      memory.backing.read(offset, into);
      noteDownload(into.length);
    },
    fill: (memory, byte) => memory.backing.fill(byte),
    wait,
    // HostMemory.liveBytes counts it already.
    liveBytes: () => 0,
  };
}
