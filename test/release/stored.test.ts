// What users stored with a release still opens, whole. test_python.py opens the pickles.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import * as bh from "broadhead";
import { test } from "vitest";
import { inChild } from "../support/child.js";
import { describeValue } from "./recording/stored.js";
import { RECORDS } from "./records.js";

for (const { release, folder, json } of RECORDS) {
  for (const [name, contents] of Object.entries(json("files.json"))) {
    test(`${name}, written by ${release}, reads and scans as it did`, async () => {
      const path = join(folder, "files", name);
      assert.deepEqual(describeValue(bh, await bh.read(path)), contents);
      assert.deepEqual(describeValue(bh, await (await bh.scan(path)).collect()), contents);
    });
  }

  test(`the calibration file of ${release} still routes`, async (t) => {
    const home = mkdtempSync(join(tmpdir(), "broadhead-release-"));
    t.onTestFinished(() => rmSync(home, { recursive: true }));
    // A file from another CPU is ignored, so it gets the name that version 1 gives to this one.
    const cpu = `${cpus()[0]?.model.trim() ?? process.arch}, 2 threads`;
    const calibration = { ...json("calibration.json"), cpu };
    const file = join(home, "calibration.json");
    writeFileSync(file, JSON.stringify(calibration));
    const { value, stderr } = await inChild((bh) => bh.array(new Float64Array(5000)).multiply(2).explain(), {
      env: { BROADHEAD_CALIBRATION: file, BROADHEAD_THREADS: "2", BROADHEAD_DEVICE: "auto" },
    });
    // The recorded GPU was the emulator, whose crossovers are beyond the longest column.
    assert.equal(calibration.crossovers.multiply, 2 ** 32);
    assert.match(value, /on cpu \(by the calibrated crossovers, the GPU never wins multiply\)/);
    assert.equal(stderr, "");
  });
}
