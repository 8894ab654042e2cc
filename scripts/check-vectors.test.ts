// The CPU's maps, reductions and filters must become vector code when clang compiles them for a Mac.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as bh from "broadhead";
import { test } from "vitest";
import { loadListeners } from "#src/device/compile.js";
import { cpuDevice } from "#src/device/cpu.js";
import { FLOATS, LANGUAGE } from "#src/device/host-compiler.js";
import { assemble } from "#src/device/module.js";
import { pinTier } from "#src/device/tiers.js";
import { pinDevice } from "#src/primitives/routing/router.js";
import { clang } from "./clang.js";

const { col } = bh;
const ROWS = 5000;
const x = () => bh.array(new Float64Array(ROWS));
const n = () => bh.array(new BigInt64Array(ROWS));
const mask = () => bh.array(Array.from({ length: ROWS }, (_, row) => row % 2 === 0));

/** The modules of one file that the work loads. A copy of the device has loaded none yet. */
function modulesOf(file, tier, work) {
  const modules = [];
  const listen = (_, module) => module.file.path === `cpu/${file}.metal` && modules.push(module);
  loadListeners.add(listen);
  pinDevice({ ...cpuDevice() }, () => pinTier(tier, work));
  loadListeners.delete(listen);
  return modules;
}

function assemblyOf(modules, ...flags) {
  const args = ["--target=arm64-apple-macos11", ...LANGUAGE, ...FLOATS, "-O3", ...flags, "-w", "-S", "-o", "-", "-"];
  return execFileSync(clang, args, { input: assemble(cpuDevice().dialect, modules), encoding: "utf8" });
}

const filteredSum = () => bh.table({ n: n() }).filter(col("n").gt(1)).agg(col("n").sum()).toArray();

// Each names the instruction that does the work, since a vector load or store alone would show little.
const CASES = [
  ["a map of floats", "map", () => x().multiply(x()), /\bfmul\.2d/],
  ["a map of integers", "map", () => n().subtract(n()), /\bsub\.2d/],
  ["a filter's comparison", "map", () => n().greater(3), /\bcmgt\.2d/],
  ["a filter's compaction", "compact", () => n().filter(mask()).toArray(), /\btbl\.16b/],
  ["a sum of floats", "reduce", () => x().sum(), /\bfadd\.2d/],
  ["a sum under a filter", "reduce", filteredSum, /\badd\.2d/],
  ["a search in strings", "map", () => bh.array(["ab"]).matchSubstring("b"), /\bcmeq\.16b/],
];

for (const tier of ["generic", "fused"]) {
  test.each(CASES)(`%s has vector instructions in its ${tier} kernel`, (_, file, work, instruction) => {
    assert.match(assemblyOf(modulesOf(file, tier, work)), instruction);
  });
}

test("scalar code is told from vector code", () => {
  const [, file, work, instruction] = CASES[0];
  const scalar = ["-fno-vectorize", "-fno-slp-vectorize", "-mllvm", "-force-vector-width=1"];
  assert.doesNotMatch(assemblyOf(modulesOf(file, "generic", work), ...scalar), instruction);
});
