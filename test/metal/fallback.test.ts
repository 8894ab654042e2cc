// What a user gets when the GPU fails: the right answers from the CPU and one warning, or an error if it was asked for.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, test } from "vitest";

const cache = mkdtempSync(join(tmpdir(), "broadhead-fallback-"));
afterAll(() => rmSync(cache, { recursive: true }));

function run(setting, ...args) {
  const env = { ...process.env, BROADHEAD_DEVICE: setting, BROADHEAD_CACHE: cache, NODE_NO_WARNINGS: "1" };
  const child = fileURLToPath(new URL("fallback-child.js", import.meta.url));
  return JSON.parse(execFileSync(process.execPath, [child, ...args], { env, encoding: "utf8" }));
}

const RIGHT = [String(3 * 2 ** 20), "3"];
const CAUSES = {
  start: /cannot start: macOS offers this process no GPU/,
  "check-crash": /cannot start: the GPU hung/,
  wrong: /cannot start: its self-check gave wrong answers in SIMD groups, threadgroup memory, atomics/,
  compile: /Compiling gpu\/(map|reduce).metal for metal failed:\nprogram_source:1:1: error: no/,
  launch: /the GPU hung/,
};

for (const [fault, cause] of Object.entries(CAUSES)) {
  test(`${fault}: the CPU answers, with one warning`, () => {
    const { results, warnings, devices } = run("auto", fault);
    assert.deepEqual(results, RIGHT);
    assert.ok(devices.includes("cpu"));
    assert.equal(warnings.length, 1);
    assert.match(warnings[0], /^Broadhead is using the CPU, because /);
    assert.match(warnings[0], cause);
  });

  test(`${fault}: with BROADHEAD_DEVICE=metal it is an error`, () => {
    const { results, warnings, devices } = run("metal", fault);
    assert.match(results[0], cause);
    assert.match(results[1], cause);
    assert.deepEqual(warnings, []);
    assert.ok(!devices.includes("cpu"));
  });
}

test("a kernel that does not compile takes away only the operations that need it", () => {
  assert.match(run("auto", "compile").warnings[0], /metal cannot run some operations, though it keeps the others/);
});

test("a machine without a GPU gets no warning", () => {
  assert.deepEqual(run("auto", "absent"), { results: RIGHT, warnings: [], checks: 0, devices: ["cpu"] });
});

test("a sound GPU is checked once, and again when the hardware changes", () => {
  // The first use of the column is not worth its upload.
  assert.deepEqual(run("auto", "none", "M1"), { results: RIGHT, warnings: [], checks: 2, devices: ["cpu", "metal"] });
  assert.equal(run("auto", "launch", "M1").checks, 0);
  assert.equal(run("auto", "launch", "M2").checks, 2);
});

test("a wrong answer is remembered, and a crash is not", () => {
  run("auto", "wrong", "M3");
  const later = run("auto", "launch", "M3");
  assert.equal(later.checks, 0);
  assert.match(later.warnings[0], CAUSES.wrong);
  run("auto", "check-crash", "M4");
  assert.equal(run("auto", "launch", "M4").checks, 2);
});

test("BROADHEAD_DEVICE=cpu starts no GPU, and an unknown name is refused", () => {
  assert.deepEqual(run("cpu", "start"), { results: RIGHT, warnings: [], checks: 0, devices: ["cpu"] });
  assert.match(run("emulator", "start").results[0], /must be one of auto, cpu, cuda, metal/);
});
