// The devices that tests can name. Three are no user's: `emulator` and `cuda-strict` run in strict mode, and
// `metal-mock` is the metal device's host code over the emulator.

import { cpuDevice } from "#src/device/cpu.js";
import { cudaDialect, openCuda } from "#src/device/cuda.js";
import { openMetal } from "#src/device/metal.js";
import { messageOf } from "#src/errors.js";
import { openEmulator } from "./emulator/device.js";
import { openMockMetal } from "./mock-metal/device.js";
import { strictDialect } from "./strict.js";

export const cudaStrictDialect = strictDialect('#include "prelude/cuda.metal"', cudaDialect.entryPoint);

const OPENERS = {
  cpu: cpuDevice,
  cuda: openCuda,
  "cuda-strict": () => ({
    ...openCuda(),
    name: "cuda-strict",
    atomic64: false,
    looksBack: false,
    // So that the tests' small files reach that kernel on a real GPU too.
    decompressesFrom: 0,
    dialect: cudaStrictDialect,
  }),
  emulator: () => openEmulator(Number(process.env.BROADHEAD_TEST_SEED ?? 1)),
  metal: openMetal,
  "metal-mock": openMockMetal,
};

export const DEVICE_NAMES = Object.keys(OPENERS);

const opened = new Map();

/** The same device each time. Throws when this machine lacks it. */
export function testDevice(name) {
  if (!Object.hasOwn(OPENERS, name))
    throw new Error(`No device is named "${name}". Choose from ${DEVICE_NAMES.join(", ")}.`);
  if (!opened.has(name)) opened.set(name, OPENERS[name]());
  return opened.get(name);
}

/** For `testUnless`: why this machine lacks the GPU or the device is left out, or false. */
export function whyAbsent(name) {
  if (name !== (process.env.BROADHEAD_TEST_DEVICE ?? name)) return "BROADHEAD_TEST_DEVICE names another";
  if (["cpu", "emulator", "metal-mock"].includes(name)) return false;
  try {
    testDevice(name);
    return false;
  } catch (error) {
    return `no ${name} device: ${messageOf(error)}`;
  }
}
