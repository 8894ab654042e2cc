// The checks that stand in for a Mac. `npm run check:metal -- add sum` checks only the shaders of those functions.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { openMetal } from "#src/device/metal.js";
import { buildModule } from "#src/device/module.js";
import { hostFaults, macUnits } from "./check-metal/host.js";
import { confirmations } from "./check-metal/selectors.js";
import { cpuModuleFaults, moduleFaults, uncheckedFiles } from "./check-metal/shaders.js";
import { sdkListing, standIns } from "./check-metal/tools.js";
import { compilerFaults, recordedModules } from "./recorded-modules.js";
import { vitest } from "./shell.js";

const functions = process.argv.slice(2);

function report(checked, faults) {
  for (const fault of faults) console.error(`${fault}\n`);
  console.log(`${checked}: ${faults.length === 0 ? "no faults" : `${faults.length} faults`}`);
  if (faults.length > 0) process.exitCode = 1;
}

const all = await recordedModules(functions);
const [modules, cpuModules] = ["gpu", "cpu"].map((form) => all.filter((module) => module.form === form));
// The device's own kernels, which no function generates.
for (const path of ["gpu/move.metal", "gpu/self_check.metal"]) modules.push(buildModule(path, {}));
report(`Address spaces and language, in ${modules.length} kernel modules`, await moduleFaults(modules));
report(`Reading ${cpuModules.length} CPU modules with clang for arm64 macOS`, await cpuModuleFaults(cpuModules));

if (process.platform === "darwin") report("Apple's own compiler, on the same", compilerFaults(openMetal(), modules));

if (functions.length === 0) {
  const unchecked = uncheckedFiles(modules).map(
    (path) => `No test runs shaders/${path} on the emulator, so it is unchecked.`,
  );
  report("Files of shaders/ in those modules", unchecked);

  const units = await macUnits();
  report(`Compiling ${units.length} native sources for arm64 macOS`, await hostFaults(units));

  const declared = confirmations(readFileSync(join(standIns, "Metal/Metal.h"), "utf8"), sdkListing());
  const unknown = declared.filter(({ confirmed }) => !confirmed).map(({ what }) => `The SDK's listing lacks: ${what}`);
  report(`Confirming ${declared.length} declarations of Metal and Foundation`, unknown);

  console.log("Planting faults, which each check must find:");
  if (!(await vitest(["--dir", "scripts/check-metal"]))) process.exitCode = 1;
}
