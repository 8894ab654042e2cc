// `broadhead calibrate`, with the emulator standing in for a GPU.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, vi } from "vitest";
import { calibrateOnce, run } from "#src/cli/calibrate.js";
import { gpuOpeners } from "#src/device/select.js";
import { BUILT_IN_CROSSOVERS, NEVER } from "#src/primitives/routing/built-in-crossovers.js";
import { calibrationFile, readCalibration, saveCalibration } from "#src/primitives/routing/crossovers.js";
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
  assert.deepEqual(Object.keys(readCalibration(calibrationFile())), Object.keys(BUILT_IN_CROSSOVERS.cuda));
  assert.equal(log.mock.calls.at(-1)[0], `Saved in ${calibrationFile()}.`);
});

test("calibrate refuses a size below the smallest that a GPU is given", () => {
  assert.throws(() => run(["--rows", "many"]), /--rows must be a number from 4096 on, not many/);
});

test("set-up leaves to the CPU what it had no time to measure, and never replaces a calibration", (t) => {
  const folder = mkdtempSync(join(tmpdir(), "broadhead-calibrate-"));
  t.onTestFinished(() => rmSync(folder, { recursive: true }));
  process.env.BROADHEAD_CALIBRATION = join(folder, "calibration.json");
  vi.spyOn(console, "log").mockImplementation(() => {});
  calibrateOnce(testDevice("emulator"), -1);
  assert.deepEqual([...new Set(Object.values(readCalibration(calibrationFile())))], [NEVER]);
  saveCalibration("the user's", { sum: 5000 });
  calibrateOnce(testDevice("emulator"), -1);
  assert.deepEqual(readCalibration(calibrationFile()), { sum: 5000 });
});
