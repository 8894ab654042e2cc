// `broadhead warm`: compiles the generic kernels of everyday work, so that no ordinary query waits for a compiler.
// With a GPU, it also calibrates. Installing the package or the kernelspec runs it.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { packageRoot } from "../device/addon.js";
import { eachCompiledTogether, intoOneLibrary, KernelRefused } from "../device/compile.js";
import { cpuDevice } from "../device/cpu.js";
import type { Device } from "../device/device.js";
import { digest } from "../device/digest.js";
import { cacheFolder, tryToKeep } from "../device/disk-cache.js";
import { deviceSetting, fallsBack, gpuDevice, warnOfRefusal } from "../device/select.js";
import { pinTier } from "../device/tiers.js";
import { kindOf, messageOf } from "../errors.js";
import { tableData } from "../frame/table.js";
import { array, setWarnings, stats, Table } from "../index.js";
import { parquetKernels } from "../io/parquet/warm.js";
import { pinDevice } from "../primitives/routing/router.js";
import { calibrateOnce } from "./calibrate.js";
import { everydayWork, type Work } from "./everyday/work.js";

/** A function that refuses a type needs no kernel for it, and one that refuses a value has been compiled by then. */
const REFUSALS: readonly unknown[] = ["type", "unsupported", "invalid"];

function rehearse(work: Work, device: Device): void {
  try {
    const result = work();
    if (!(result instanceof Table)) return;
    tableData(result);
    result.dispose();
  } catch (error) {
    if (error instanceof KernelRefused && device.form === "gpu" && deviceSetting() === "auto")
      warnOfRefusal(device, error);
    else if (!REFUSALS.includes(kindOf(error))) throw error;
  }
}

/**
 * Work that meets a missing kernel starts again once that is compiled. So a few pieces go first, and compile the kernels
 * that most others would wait for. The very first shows at little cost whether the device works at all.
 */
function compileFor(device: Device): void {
  const all = [...everydayWork(), ...parquetKernels(device)];
  const onDevice = (work: Work): void => pinDevice(device, () => pinTier("generic", () => rehearse(work, device)));
  pinDevice(device, () => pinTier("generic", () => array([1, 2]).sum()));
  intoOneLibrary(device, () => {
    for (const step of [29, 5, 1]) {
      eachCompiledTogether(
        all.filter((_, n) => n % step === 0),
        onDevice,
      );
    }
  });
}

/** It exists once this release's kernels have been compiled into this cache. */
const stampPath = (): string => join(cacheFolder(), "warmed", digest(readFileSync(join(packageRoot, "package.json"))));

export function run(args: string[]): void {
  parseArgs({ args });
  setWarnings(false);
  for (const device of new Set([cpuDevice(), gpuDevice() ?? cpuDevice()])) {
    try {
      compileFor(device);
      if (device.form === "gpu") calibrateOnce(device);
    } catch (error) {
      // Pinned work does not fall back by itself. A query would, so the GPU's fault must not stop the set-up.
      const isGpuFull = device.form === "gpu" && kindOf(error) === "memory";
      if (isGpuFull) process.emitWarning(`Not all of ${device.name}'s kernels are compiled: ${messageOf(error)}`);
      else if (!fallsBack(device, error)) throw error;
    }
  }
  tryToKeep(stampPath(), "");
  console.log(`Compiled ${stats().compiles} kernels ahead.`);
}

/** For the commands that install. A failure here costs only time later, so it does not fail them. */
export function warmOnce(): void {
  if (existsSync(stampPath())) return;
  console.log("Compiling the kernels of everyday queries. This takes about a minute, once.");
  try {
    run([]);
  } catch (error) {
    process.emitWarning(`Queries will compile their own kernels, since that failed here: ${messageOf(error)}`);
  }
}
