// `broadhead calibrate`: measures from how many rows on this machine's GPU is faster than its CPU.

import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { eachCompiledTogether, KernelRefused } from "../device/compile.js";
import { cpuDevice } from "../device/cpu.js";
import type { Device } from "../device/device.js";
import { gpuDevice } from "../device/select.js";
import { pinTier } from "../device/tiers.js";
import { kindOf } from "../errors.js";
import { type Crossovers, NEVER } from "../primitives/routing/built-in-crossovers.js";
import { calibrationFile, saveCalibration } from "../primitives/routing/crossovers.js";
import { FEWEST_GPU_ROWS } from "../primitives/routing/router.js";
import { type Effort, PROBES, runOnce, sample, timeOf } from "./probes.js";

interface Sweep extends Effort {
  readonly mostRows: number;
  /** Each size has this many times the rows of the last. */
  readonly growth: number;
  /** No timing starts after this moment of `performance.now()`. */
  readonly deadline: number;
}

/** Where the GPU's share of the CPU's time falls through 1 for good, between the sizes on either side. */
export function crossoverOf(sizes: readonly number[], ratios: readonly number[]): number {
  const lost = ratios.findLastIndex((ratio) => ratio >= 1);
  if (lost < 0) return sizes[0];
  if (lost === ratios.length - 1) return NEVER;
  const part = Math.log(ratios[lost]) / Math.log(ratios[lost] / ratios[lost + 1]);
  return Math.round(sizes[lost] * (sizes[lost + 1] / sizes[lost]) ** part);
}

/** Undefined where the GPU lacks a kernel or the memory for the work. */
function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof KernelRefused || kindOf(error) === "memory") return undefined;
    throw error;
  }
}

/** An operation that the GPU has not won by the end of the sweep is left to the CPU. */
function measure(gpu: Device, sweep: Sweep): Crossovers {
  const devices = [gpu, cpuDevice()];
  const sizes: number[] = [];
  const ratios = new Map(Object.keys(PROBES).map((key) => [key, [] as number[]]));
  const isLate = (): boolean => performance.now() > sweep.deadline;
  for (let rows = FEWEST_GPU_ROWS; rows <= sweep.mostRows && !isLate(); rows *= sweep.growth) {
    // An operation that the GPU has won clearly needs no larger size.
    const open = [...ratios].filter(([, found]) => !(found[found.length - 1] < 0.4));
    if (open.length === 0) break;
    const data = sample(rows);
    sizes.push(rows);
    const pairs = open.flatMap(([key]) => devices.map((device) => [PROBES[key], device] as const));
    eachCompiledTogether(pairs, ([probe, device]) => isLate() || unlessRefused(() => runOnce(probe, data, device)));
    for (const [key, found] of open) {
      const ratio = (): number => timeOf(PROBES[key], data, gpu, sweep) / timeOf(PROBES[key], data, cpuDevice(), sweep);
      if (isLate()) break;
      // The first timing also lets V8 optimise the code that both devices share.
      if (sizes.length === 1) unlessRefused(ratio);
      found.push(unlessRefused(ratio) ?? Number.MAX_VALUE);
    }
    for (const each of data) each.dispose();
  }
  return Object.fromEntries([...ratios].map(([key, found]) => [key, found.length ? crossoverOf(sizes, found) : NEVER]));
}

/** Set-up has 20 seconds for it, and a timing that has begun may take a few. */
const SET_UP_MS = 15_000;

/** Set-up's short calibration, on the generic kernels that it has just compiled. It never replaces a file. */
export function calibrateOnce(gpu: Device, ms: number = SET_UP_MS): void {
  if (existsSync(calibrationFile())) return;
  const sweep = { mostRows: 2 ** 24, growth: 4, runs: 3, ms: 4, deadline: performance.now() + ms };
  saveCalibration(
    gpu.description,
    pinTier("generic", () => measure(gpu, sweep)),
  );
  console.log(`Measured when ${gpu.description} is faster than the CPU, and saved that in ${calibrationFile()}.`);
}

export function run(args: string[]): void {
  const { values } = parseArgs({ args, options: { rows: { type: "string", default: String(2 ** 24) } } });
  const mostRows = Number(values.rows);
  if (!(mostRows >= FEWEST_GPU_ROWS))
    throw new Error(`--rows must be a number from ${FEWEST_GPU_ROWS} on, not ${values.rows}.`);
  const gpu = gpuDevice();
  if (!gpu) throw new Error("There is no GPU to compare with the CPU. `broadhead doctor` says why.");
  // A crossover matters most for work that repeats, which runs on fused kernels.
  const sweep = { mostRows, growth: 2, runs: 9, ms: 30, deadline: Number.POSITIVE_INFINITY };
  const crossovers = pinTier("fused", () => measure(gpu, sweep));
  saveCalibration(gpu.description, crossovers);
  console.log(`Rows from which ${gpu.description} is faster than ${cpuDevice().description}:`);
  for (const [key, rows] of Object.entries(crossovers))
    console.log(`  ${key.padEnd(30)}${rows === NEVER ? "never" : rows}`);
  console.log(`Saved in ${calibrationFile()}.`);
}
