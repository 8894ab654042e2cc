// Compiles the GPU's kernels with NVRTC for each generation of NVIDIA's GPUs, which needs no GPU. The assembler refuses a
// kernel that passes a generation's limits. It takes modules that between them use every shader file, or with `--all`
// every module.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { filesOf } from "#src/device/compile.js";
import { cudaDialect } from "#src/device/cuda.js";
import { buildModule } from "#src/device/module.js";
import { nvrtcCompiler } from "#src/device/nvrtc.js";
import { compilerFaults, recordedModules } from "./recorded-modules.js";
import { fail, root, run, venvPython } from "./shell.js";

/** The last release that knows both the oldest GPU and the newest. */
const NVRTC = "nvidia-cuda-nvrtc-cu12==12.9.*";
const ARCHITECTURES = [70, 75, 86, 89, 120];
/** No NVRTC knows this one, so it gets PTX. */
const FUTURE_ARCHITECTURE = 990;

const { values, positionals } = parseArgs({ options: { all: { type: "boolean" } }, allowPositionals: true });

// It is installed as a user's pip would do it, and found by the engine's own search.
const prefix = join(root, "build/nvrtc");
const [python] = readdirSync(join(root, ".venv/lib"));
const pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--ignore-installed"];
const packages = join(prefix, "lib", python, "site-packages/nvidia");
if (!existsSync(packages) && !(await run(venvPython, [...pip, "--prefix", prefix, NVRTC])))
  fail("pip could not install NVRTC.");
process.env.VIRTUAL_ENV = prefix;

function covering(modules) {
  const seen = new Set();
  return modules
    .toSorted((a, b) => b.includes.length - a.includes.length)
    .filter((module) => seen.size < filesOf(module).reduce((all, file) => all.add(file), seen).size);
}

const faultsFor = (architecture, modules) =>
  compilerFaults({ dialect: cudaDialect, compiler: nvrtcCompiler({ architecture, driver: 13 }) }, modules, 12);

const selfCheck = buildModule("gpu/self_check.metal", {});
const recorded = [selfCheck, ...(await recordedModules(positionals)).filter(({ form }) => form === "gpu")];
const modules = values.all ? recorded : covering(recorded);
for (const [architecture, some] of [
  ...ARCHITECTURES.map((each) => [each, modules]),
  [FUTURE_ARCHITECTURE, [selfCheck]],
]) {
  const faults = faultsFor(architecture, some);
  const { identity } = nvrtcCompiler({ architecture, driver: 13 });
  console.log(`${identity}: ${some.length} modules, ${faults.length} faults`, ...faults);
  if (faults.length > 0) process.exitCode = 1;
}

// One word more than the 48 KB of shared memory that a kernel may declare.
const code = `struct Shared { uint word; };
__global__ void too_large(uint* at) { __shared__ volatile uint words[12289]; words[at[0]] = 1; at[1] = words[at[2]]; }`;
const tooLarge = buildModule("../test/metal/shaders/limits.metal", {}, { includes: [], types: "", members: [], code });
if (!/too much shared data/.test(String(faultsFor(75, [tooLarge]))))
  fail("A kernel that passes a limit was not refused.");
