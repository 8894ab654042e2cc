// A GPU that has never been seen must answer whole queries as the CPU does, and loses only what it gets wrong.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "vitest";
import { trialPath } from "#src/device/trial.js";
import { inChild } from "../support/child.js";
import { testDevice } from "../support/devices.js";

/** Runs `work` with a GPU that has had no trial. */
function withGpu(BROKEN, work, BROADHEAD_DEVICE = "auto") {
  const gpu = { ...testDevice("emulator"), name: "metal", description: `a GPU that skips ${BROKEN}` };
  rmSync(trialPath(gpu), { force: true });
  const NODE_OPTIONS = `--import=${import.meta.resolve("./trial-gpu.js")}`;
  return inChild(work, { env: { BROKEN, BROADHEAD_DEVICE, NODE_OPTIONS, BROADHEAD_CALIBRATION: "/absent" } });
}

test("the CPU answers while the trial runs, and a sound GPU is used after it", async () => {
  const { value, stderr } = await withGpu("nothing", async (bh) => {
    const route = () => bh.array(new Float64Array(6000)).ln().explain().split("\n")[0];
    const first = route();
    while (route() === first) await new Promise((resolve) => setTimeout(resolve, 200));
    return [first, route()];
  });
  assert.match(value[0], /on cpu \(the GPU is still starting\)/);
  assert.match(value[1], /on metal/);
  assert.equal(stderr, "");
});

test("a wrong answer takes away its operation, and the GPU keeps the rest", async () => {
  const { value, stderr } = await withGpu("change_words", (bh) => {
    bh.withDevice("gpu", () => 0);
    const upper = bh.array(Array(5000).fill("ab")).utf8Upper();
    return [upper.at(7), upper.explain(), bh.array(new Float64Array(6000)).ln().explain()];
  });
  assert.equal(value[0], "AB");
  assert.match(value[1], /on cpu \(metal cannot run one of its kernels\)/);
  assert.match(value[2], /^ln: on metal/);
  assert.match(stderr, /cannot run some operations.*failed its trial in ASCII strings: /);
});

test("a GPU whose trial crashes is not used, and this process lives", async () => {
  const work = (bh) => bh.array([1, 2]).sum();
  await assert.rejects(withGpu("crash", work, "metal"), /its trial of queries ended with SIGKILL/);
});
