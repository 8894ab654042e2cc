// Each released command, flag and environment variable still has its effect. Add cases here, and change none.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { root, venvPython } from "../../scripts/shell.js";
import { inChild } from "../support/child.js";
import { testUnless } from "../support/skip.js";
import { broadhead } from "./recording/command.js";
import { recordedNames } from "./records.js";

const home = realpathSync(mkdtempSync(join(tmpdir(), "broadhead-release-")));
afterAll(() => rmSync(home, { recursive: true }));
const newFolder = () => mkdtempSync(join(home, "case-"));

function run(args, env = {}) {
  const { status, stdout, stderr } = broadhead(root, args, { BROADHEAD_DEVICE: "cpu", ...env });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

function newPython() {
  const prefix = newFolder();
  execFileSync(venvPython, ["-m", "venv", "--without-pip", prefix]);
  return { prefix, python: join(prefix, "bin/python3") };
}

/** The kernelspec that `install` writes under `data`. Jupyter's folder for the user is `user`. */
function installed(args, { user = newFolder(), data = user, env = {} } = {}) {
  run(["install", ...args], { JUPYTER_DATA_DIR: user, ...env });
  return readFileSync(join(data, "kernels/broadhead/kernel.json"), "utf8");
}

/** What a program that needs the engine says as it fails with these variables. */
const failureWith = (env, work) =>
  inChild(work, { env }).then(
    () => assert.fail("The program ran."),
    (error) => error.stderr,
  );

function inPython(code, env) {
  const options = { encoding: "utf8", env: { ...process.env, BROADHEAD_DEVICE: "cpu", ...env } };
  const { stdout, stderr } = spawnSync(venvPython, ["-c", `import broadhead as bh\n${code}`], options);
  return stdout + stderr;
}

// Without a GPU there is nothing to measure. test/cli runs the measurement on the emulator.
const calibrate = (...args) => broadhead(root, ["calibrate", ...args], { BROADHEAD_DEVICE: "cpu" }).stderr;

const CASES = {
  install: () => assert.match(installed([]), /"language": "typescript"/),
  "install --user": () => assert.match(installed(["--user"]), /"language": "typescript"/),
  "install --prefix"() {
    const prefix = newFolder();
    assert.match(installed(["--prefix", prefix], { data: join(prefix, "share/jupyter") }), /"typescript"/);
  },
  "install --sys-prefix"() {
    const { prefix, python } = newPython();
    const places = { data: join(prefix, "share/jupyter"), env: { BROADHEAD_PYTHON: python } };
    assert.match(installed(["--sys-prefix"], places), /"typescript"/);
  },
  "install --python"() {
    const { python } = newPython();
    assert.ok(installed(["--python", python]).includes(python));
  },
  doctor: () => assert.match(run(["doctor"]), /No problems found/),
  warm: () => assert.match(run(["warm"]), /kernels/),
  calibrate: () => assert.match(calibrate(), /no GPU/),
  "calibrate --rows"() {
    assert.match(calibrate("--rows", "8192"), /no GPU/);
    assert.match(calibrate("--rows", "many"), /--rows.*many/);
  },

  BROADHEAD_BRIDGE: () => assert.match(run(["doctor"], { BROADHEAD_BRIDGE: "shared-memory" }), /link: shared-memory$/m),
  async BROADHEAD_CACHE() {
    const cache = newFolder();
    await inChild((bh) => bh.array([1.5]).negate().toArray(), { env: { BROADHEAD_CACHE: cache } });
    assert.notDeepEqual(readdirSync(cache), []);
  },
  async BROADHEAD_CALIBRATION() {
    const file = join(newFolder(), "damaged.json");
    writeFileSync(file, "{");
    const env = { BROADHEAD_CALIBRATION: file, BROADHEAD_DEVICE: "auto" };
    const { stderr } = await inChild((bh) => bh.array(new Float64Array(5000)).multiply(2).length, { env });
    assert.ok(stderr.includes(file), stderr);
  },
  async BROADHEAD_DEVICE() {
    const explain = (bh) => bh.array([1.5]).multiply(2).explain();
    const on = (device) =>
      inChild(explain, { env: { BROADHEAD_DEVICE: device } }).then(
        ({ value }) => value,
        ({ stderr }) => stderr,
      );
    assert.match(await on("auto"), /on cpu/);
    assert.match(await on("cpu"), /on cpu.*BROADHEAD_DEVICE/);
    for (const gpu of ["cuda", "metal"]) assert.match(await on(gpu), new RegExp(`on ${gpu}|asks for ${gpu}`));
  },
  BROADHEAD_ENGINE() {
    const empty = newFolder();
    assert.match(inPython("bh.link()", { BROADHEAD_ENGINE: empty }), new RegExp(`EngineLost.*${empty}`));
    assert.equal(inPython("print(bh.link())", { BROADHEAD_ENGINE: root }), "shared-memory\n");
  },
  async BROADHEAD_HOST_MEMORY() {
    const stderr = await failureWith(
      { BROADHEAD_HOST_MEMORY: "4000000" },
      (bh) => bh.array(new Float64Array(1e6)).length,
    );
    assert.match(stderr, /kind: 'memory'/);
  },
  async BROADHEAD_NVRTC() {
    // NVRTC is looked for only once the driver has answered.
    const drivers = newFolder();
    const mock = join(root, "python-shim/tests/mock_cuda.cc");
    execFileSync("c++", ["-std=c++17", "-shared", "-fPIC", mock, "-o", join(drivers, "libcuda.so.1")]);
    const env = { LD_LIBRARY_PATH: drivers, BROADHEAD_DEVICE: "cuda", BROADHEAD_NVRTC: join(drivers, "absent.so") };
    assert.match(await failureWith(env, (bh) => bh.array([1.5]).negate().length), /absent\.so/);
  },
  BROADHEAD_PYTHON() {
    const absent = join(newFolder(), "absent-python");
    assert.match(broadhead(root, ["doctor"], { BROADHEAD_PYTHON: absent }).stdout, /PROBLEM.*absent-python/);
  },
  BROADHEAD_SHARED_MEMORY() {
    const output = inPython("bh.array(range(1_000_000), 'int64')", { BROADHEAD_SHARED_MEMORY: "4000000" });
    assert.match(output, /Out of shared memory/);
  },
  BROADHEAD_THREADS: () => assert.match(run(["doctor"], { BROADHEAD_THREADS: "3" }), /\b3 threads/),
};

for (const name of [...recordedNames("commands"), ...recordedNames("variables")]) {
  const reason = name === "BROADHEAD_NVRTC" && process.platform !== "linux" && "needs Linux";
  testUnless(reason, name, CASES[name] ?? (() => assert.fail(`A release has ${name}, so give it a case.`)));
}
