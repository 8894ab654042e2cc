import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { test } from "vitest";

const main = fileURLToPath(import.meta.resolve("#src/cli/main.js"));

/** `gpu` is the source of a function that stands in for opening the GPU, given one that opens the emulator. */
function doctor(env, gpu, { options = [], cwd } = {}) {
  const mock = `
    import { gpuOpeners } from ${JSON.stringify(import.meta.resolve("#src/device/select.js"))};
    import { testDevice } from ${JSON.stringify(import.meta.resolve("../support/devices.js"))};
    gpuOpeners.cuda = gpuOpeners.metal = () => (${gpu})(() => testDevice("emulator"));`;
  const args = ["--import", `data:text/javascript,${encodeURIComponent(mock)}`, main, "doctor", ...options];
  const settings = { BROADHEAD_DEVICE: "", BROADHEAD_BRIDGE: "", ...env };
  return spawnSync(process.execPath, args, { cwd, encoding: "utf8", env: { ...process.env, ...settings } });
}

const NO_GPU = '() => { throw new Error("no driver"); }';

test("a sound installation is described, and its GPU checked", () => {
  const { stdout, status } = doctor({ BROADHEAD_NOTE: join(homedir(), "x") }, "(emulator) => emulator()");
  assert.match(stdout, /^Broadhead +\d+\.\d+\.\d+, on Node \d/);
  assert.match(stdout, /^Compiler +.*\d+\.\d+.*\n.*-ffp-contract=off/m);
  assert.match(stdout, /^CPU +.*\d+ threads\n +compiles and runs kernels/m);
  assert.match(stdout, /passed the self-check/);
  assert.match(stdout, /^Python +.*\n +3\.\d+\.\d+, pyarrow \d.*\n +link: (embedded|shared-memory, because)/m);
  assert.match(stdout, /^Cache +.*kernels\n +[1-9]\d* kernel modules/m);
  assert.match(stdout, /BROADHEAD_NOTE=~\/x/);
  assert.match(stdout, /No problems found/);
  assert.equal(status, 0);
});

test("each problem is named, and the rest is still reported", () => {
  const wrong = '(emulator) => ({ ...emulator(), description: "Doctor\'s GPU", launch() {} })';
  const { stdout, status } = doctor({ BROADHEAD_PYTHON: "/no/such/python" }, wrong);
  assert.match(stdout, /^GPU +PROBLEM: emulator: Doctor's GPU\n[\s\S]*wrong answers in 64-bit integer arithmetic/m);
  assert.match(stdout, /^Python +PROBLEM: .*\/no\/such\/python/m);
  assert.match(stdout, /^Cache +\S+kernels/m);
  assert.match(stdout, /Problems: GPU, Python\n$/);
  assert.equal(status, 1);
});

test("a missing compiler is a problem, and a missing GPU only when it was asked for", () => {
  const env = { CXX: "/no/such/compiler", BROADHEAD_PYTHON: "/no/such/python" };
  const { stdout } = doctor(env, NO_GPU);
  assert.match(stdout, /^Compiler +PROBLEM: .*\/no\/such\/compiler/m);
  assert.match(stdout, /^GPU +none \(no driver\)/m);
  assert.match(doctor({ ...env, BROADHEAD_DEVICE: "metal" }, NO_GPU).stdout, /^GPU +PROBLEM: metal\n +no driver/m);
});

test("a report has conformance and times, in a file that names no folder", (t) => {
  const cwd = mkdtempSync(join(tmpdir(), "broadhead-doctor-"));
  t.onTestFinished(() => rmSync(cwd, { recursive: true }));
  const env = { BROADHEAD_NOTE: "/Volumes/Acme Works/secret", BROADHEAD_USER: "by jo.bloggs", USER: "jo.bloggs" };
  const { stdout, status } = doctor(env, NO_GPU, { options: ["--report", "negate"], cwd });
  assert.equal(status, 0, stdout);
  const report = readFileSync(join(cwd, "broadhead-report.txt"), "utf8");
  assert.match(report, /^Functions +1 functions on cpu.*\n +conformance: 1 passed, 0 failed/m);
  assert.match(report, /^Speed +ms for \d+ rows +cpu\n[\s\S]* groupBy +\d+\.\d\d$/m);
  assert.match(stdout, /Acme Works\/secret[\s\S]*jo.bloggs/);
  assert.doesNotMatch(report, /Acme|Works|secret|bloggs|\s\/\w+\//);
});
