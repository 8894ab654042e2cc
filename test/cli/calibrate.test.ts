// `broadhead calibrate`, with the emulator standing in for a card.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, vi } from "vitest";
import { run } from "#src/cli/calibrate.js";
import { gpuOpeners } from "#src/device/select.js";
import { BUILT_IN_CROSSOVERS } from "#src/primitives/routing/built-in-crossovers.js";
import { calibrationFile, readCalibration } from "#src/primitives/routing/crossovers.js";
import { testDevice } from "../support/devices.js";
import "../support/unoptimised.js";

process.env.BROADHEAD_DEVICE = "auto";
gpuOpeners.cuda = gpuOpeners.metal = () => testDevice("emulator");

test("calibrate saves a crossover for each operation that has a built-in one", (t) => {
  const folder = mkdtempSync(join(tmpdir(), "broadhead-calibrate-"));
  t.onTestFinished(() => rmSync(folder, { recursive: true }));
  process.env.BROADHEAD_CALIBRATION = join(folder, "calibration.json");
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  run(["--rows", "4096"]);
  assert.deepEqual(Object.keys(readCalibration(calibrationFile())), Object.keys(BUILT_IN_CROSSOVERS));
  assert.equal(log.mock.calls.at(-1)[0], `Saved in ${calibrationFile()}.`);
});

test("calibrate refuses a size below the smallest that a GPU is given", () => {
  assert.throws(() => run(["--rows", "many"]), /--rows must be a number from 4096 on, not many/);
});
