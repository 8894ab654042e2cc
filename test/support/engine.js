// What the engine's tests share.

import { test } from "node:test";
import * as bh from "broadhead";
import { pinDevice } from "#src/primitives/routing/router.js";
import { testDevice, whyAbsent } from "./devices.js";

/** A test on each device of this machine. */
export function testOnDevices(name, body) {
  for (const device of ["cpu", "emulator", "cuda", "cuda-strict", "metal"].filter((device) => !whyAbsent(device))) {
    test(`${name} (${device})`, () => pinDevice(testDevice(device), () => body(testDevice(device))));
  }
}

/** Seeded numbers from 0 up to 1. */
export function randomNumbers(seed) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    return (Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 0) / 2 ** 32;
  };
}

/** How far `work` moves each of the engine's counters. */
export function costOf(work) {
  const before = bh.stats();
  work();
  const after = bh.stats();
  return Object.fromEntries(Object.keys(after).map((name) => [name, after[name] - before[name]]));
}
