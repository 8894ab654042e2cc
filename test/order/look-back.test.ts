// The one-pass scan of cards on which a threadgroup may wait for an earlier one. The emulator runs it with that allowed.

import assert from "node:assert/strict";
import * as bh from "broadhead";
import { pinDevice } from "#src/primitives/routing/router.js";
import { testDevice, whyAbsent } from "../support/devices.js";
import { randomNumbers } from "../support/engine.js";
import { testUnless } from "../support/skip.js";

const { col } = bh;
const skipNulls = { skipNulls: true };
const SCANS = {
  sum: col("whole").cumulativeSum(skipNulls),
  // Of two zeros the later stands, so this fold depends on the order of its arguments.
  highest: col("zeros").cumulativeMax(),
  inGroups: col("whole").cumulativeSum(skipNulls).over("key"),
  reversed: col("whole").fillNullBackward(),
};

function tableOf(rows) {
  const random = randomNumbers(rows);
  const draw = (value) => Array.from({ length: rows }, value);
  return bh.table({
    whole: bh.array(
      draw(() => (random() < 0.2 ? null : BigInt(Math.floor((random() - 0.5) * 2 ** 63)) + 1n)),
      "int64",
    ),
    zeros: Float64Array.from(draw(() => (random() < 0.999 ? -1 : random() < 0.5 ? 0 : -0))),
    // One group spans several blocks, and some have a single row.
    key: Int32Array.from(draw(() => (random() < 0.7 ? 0 : random() ** 4 * 300))),
  });
}

for (const [name, sizes] of [
  ["emulator", [1, 3840, 3841, 20_000]],
  ["cuda", [1, 3840, 3841, 1_000_000]],
]) {
  testUnless(whyAbsent(name), `a scan that looks back gives the CPU's results (${name})`, () => {
    const devices = [testDevice("cpu"), { ...testDevice(name), looksBack: true }];
    for (const table of sizes.map(tableOf)) {
      const [expected, result] = devices.map((device) => {
        const scanned = table.select(SCANS);
        return { trace: pinDevice(device, () => scanned.explain()), scanned };
      });
      assert.doesNotMatch(result.trace, /running:/);
      assert.match(result.trace, /look_back:/);
      for (const scan of Object.keys(SCANS))
        assert.deepEqual(result.scanned.column(scan).toArray(), expected.scanned.column(scan).toArray(), scan);
    }
  });
}
