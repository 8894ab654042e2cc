import assert from "node:assert/strict";
import * as bh from "broadhead";
import { test } from "vitest";
import { gpuOpeners } from "#src/device/select.js";
import { testDevice } from "../support/devices.js";

// A stream awaits between its kernels, so no device can be pinned around it. The emulator is this process's GPU instead.
process.env.BROADHEAD_DEVICE = "metal";
gpuOpeners.metal = () => testDevice("emulator");

test("a stream's batches merge on a GPU in strict mode", async () => {
  const x = bh.col("x");
  const stream = await bh.stream([{ x: [0.5, 2.5] }, { x: [4.5] }]);
  const merged = await stream.agg({ mean: x.mean(), spread: x.stddev({ ddof: 1 }) });
  assert.deepEqual(merged.toArray(), [{ mean: 2.5, spread: 2 }]);
  assert.deepEqual(Object.keys(bh.stats().launchesByDevice), ["emulator"]);
});
