// What the engine's tests share.

import * as bh from "broadhead";
import { pinTier } from "#src/device/tiers.js";
import { holdDevice } from "#src/primitives/routing/router.js";
import { testDevice, whyAbsent } from "./devices.js";
import { testUnless } from "./skip.js";

export { randomNumbers } from "./random.js";

const GPUS = ["emulator", "cuda", "cuda-strict", "metal"];

/** A test on each device, which is reported as skipped where this machine lacks the device. */
export function testOnDevices(name, body, devices = ["cpu", ...GPUS]) {
  for (const device of devices) {
    testUnless(whyAbsent(device), `${name} (${device})`, async () => {
      // `pinDevice` would let go at the body's first await.
      const letGo = holdDevice(testDevice(device));
      try {
        await body(testDevice(device));
      } finally {
        letGo();
      }
    });
  }
}

export const testOnGpus = (name, body) => testOnDevices(name, body, GPUS);

/** How far `work` moves each of the engine's counters. */
export function costOf(work) {
  const before = bh.stats();
  work();
  const after = bh.stats();
  return Object.fromEntries(Object.keys(after).map((name) => [name, after[name] - before[name]]));
}

/** `testOnDevices` for what only fused kernels do. */
export function testFusedOnDevices(name, body) {
  testOnDevices(name, (device) => pinTier("fused", () => body(device)));
}
