// Routing under `auto` on a Mac that has not been calibrated.

import assert from "node:assert/strict";
import { test } from "vitest";
import { types } from "#src/arrow/type.js";
import { gpuOpeners } from "#src/device/select.js";
import { costOf } from "#src/functions/call.js";
import { declarationOf } from "#src/functions/index.js";
import { route } from "#src/primitives/routing/router.js";
import { testDevice } from "../support/devices.js";

process.env.BROADHEAD_DEVICE = "auto";
process.env.BROADHEAD_CALIBRATION = "/absent";

test("Metal gets only large work, and none that has a float64 function", (t) => {
  const gpu = { ...testDevice("emulator"), name: "metal", unified: true };
  gpuOpeners.metal = () => gpu;
  const { platform } = process;
  Object.defineProperty(process, "platform", { value: "darwin" });
  t.onTestFinished(() => Object.defineProperty(process, "platform", { value: platform }));
  const routed = (name, length, ...functions) => {
    const calls = () => functions.map((each) => costOf(declarationOf(each)));
    const { device, reason } = route({ name, calls }, [{ type: types.float64, length, chunks: [] }]);
    return `${device.name}: ${reason}`;
  };
  assert.match(routed("sum", 1e7), /^cpu/);
  assert.match(routed("groupBy", 1e6), /^cpu/);
  assert.match(routed("groupBy", 1e8, "multiply"), /^metal/);
  assert.match(routed("sin", 1e9), /^cpu: .*never wins sin/);
  for (const name of ["exp", "cos", "power"]) assert.match(routed("groupBy", 1e8, name), /^cpu: .*never wins (ln|sin)/);
});
