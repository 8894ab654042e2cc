// Runs the engine as a Mac's CPU would, as far as Linux can: an arm64 Node and addon under qemu, with kernels that clang
// compiles for Apple's M1. Python, and so the oracle, stays on this processor. The arguments go to conformance, and with
// any, only the quickest of the engine's tests run.

import { execFile } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { arm64System } from "./arm64-node.js";
import { clang } from "./clang.js";
import { secondRoot } from "./second-root.js";
import { fail, root, run, succeeds, venvPython, vitest } from "./shell.js";

const CROSS_COMPILER = "aarch64-linux-gnu-g++";
/** An M1 has no SVE, and pointer authentication would halve qemu's speed. */
const CPU = "max,sve=off,pauth=off";
const QUICK_TESTS = ["engine/reduce", "hash/join"];
const TESTS = [
  ...QUICK_TESTS,
  "arrow/selection",
  "hash/exact-sums",
  "hash/grouping",
  "order/",
  "parquet/values",
  "verbs/joins",
];
/** Each prints a digest of many results. The first has threads and float sums, and the second the vector paths. */
const DIGESTS = ["test/hash/same-everywhere.js", "test/strings/byte-vectors.js"];

const asked = process.argv.slice(2);
for (const [program, from] of [
  ["qemu-aarch64", "Debian's qemu-user"],
  [CROSS_COMPILER, "Debian's g++-aarch64-linux-gnu"],
]) {
  if (!succeeds(program, "--version")) fail(`This check needs ${program}, from ${from}.`);
}

const system = arm64System();
const copy = secondRoot("arm64");
const cross = { CC: "aarch64-linux-gnu-gcc", CXX: CROSS_COMPILER, npm_config_arch: "arm64" };
if (!(await run(process.execPath, ["scripts/build.js", "addon"], { cwd: copy, env: cross })))
  fail("The addon did not build for arm64.");
// Python loads this one.
cpSync(join(root, "build/Release/capsules.node"), join(copy, "build/Release/capsules.node"), { force: true });

function script(name, text) {
  mkdirSync(join(copy, "bin"), { recursive: true });
  writeFileSync(join(copy, "bin", name), text, { mode: 0o755 });
  return join(copy, "bin", name);
}
const quoted = (path) => `'${path.replaceAll("'", "'\\''")}'`;
const node = script(
  "node",
  `#!/bin/sh\nexec qemu-aarch64 -cpu ${CPU} -L ${quoted(system)} ${quoted(join(system, "usr/bin/node"))} "$@"\n`,
);
// The system cannot start an arm64 program by itself, so every Node starts its children through that script.
const preload = script("preload.mjs", `process.execPath = ${JSON.stringify(node)};\n`);
const env = {
  CXX: script("c++", `#!/bin/bash\nexec ${clang} --target=aarch64-linux-gnu "\${@/-mcpu=native/-mcpu=apple-m1}"\n`),
  NODE_OPTIONS: `--import=${pathToFileURL(preload)}`,
  BROADHEAD_CACHE: join(copy, "cache"),
  BROADHEAD_DEVICE: "cpu",
  BROADHEAD_TEST_DEVICE: "cpu",
  BROADHEAD_PYTHON: venvPython,
  BROADHEAD_BRIDGE: "shared-memory",
  BROADHEAD_STRICT_MODULES: "",
};

async function hasSameDigest(path) {
  const options = { encoding: "utf8", env: { ...process.env, BROADHEAD_DEVICE: "cpu", BROADHEAD_KERNELS: "generic" } };
  const { stdout: here } = await promisify(execFile)(process.execPath, [path, "cpu"], { ...options, cwd: root });
  const { stdout: there } = await promisify(execFile)(node, [path, "cpu"], {
    ...options,
    cwd: copy,
    env: { ...options.env, ...env },
  });
  console.log(`${path}: ${here === there ? "the same bits" : "OTHER BITS"} on arm64 as on ${process.arch}`);
  return here === there;
}

const conformance = ["test/conformance/run.js", "--device", "cpu", ...asked];
const bits = join(copy, "bits.json");
const passed = [
  await vitest(["--dir", "scripts", "check-vectors"]),
  ...(await Promise.all(DIGESTS.map(hasSameDigest))),
  (await run(process.execPath, [...conformance, "--keep-bits", bits], { stdio: ["ignore", "ignore", "inherit"] })) &&
    (await run(node, [...conformance, "--same-bits", bits], { cwd: copy, env })),
  // Vitest's own process needs its compiler, which is for this processor. The tests run in its children.
  await vitest(
    (asked.length > 0 ? QUICK_TESTS : TESTS).map((name) => `test/${name}`),
    { cwd: copy, env },
  ),
];
if (passed.includes(false)) fail("\nFailed on arm64.");
