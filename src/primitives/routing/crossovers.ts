// From how many rows on a GPU is faster than the CPU, for each operation. `broadhead calibrate` measures a machine's own.

import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { cpuDevice } from "../../device/cpu.js";
import { Key } from "../../device/key.js";
import { gpuName } from "../../device/select.js";
import { messageOf } from "../../errors.js";
import { once } from "../../once.js";
import { BUILT_IN_CROSSOVERS, type Crossovers, NEVER } from "./built-in-crossovers.js";

/** The calibration file. */
interface Calibration {
  readonly version: 1;
  /** What it was measured on. A home folder may be shared between machines, so another CPU ignores it. */
  readonly cpu: string;
  readonly gpu: string;
  readonly crossovers: Crossovers;
}

export function calibrationFile(): string {
  const { BROADHEAD_CALIBRATION, XDG_CONFIG_HOME } = process.env;
  return BROADHEAD_CALIBRATION || join(XDG_CONFIG_HOME || join(homedir(), ".config"), "broadhead/calibration.json");
}

export function saveCalibration(gpu: string, crossovers: Crossovers): void {
  const calibration: Calibration = { version: 1, cpu: cpuDevice().description, gpu, crossovers };
  const file = calibrationFile();
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.${process.pid}`, `${JSON.stringify(calibration, null, 2)}\n`);
  renameSync(`${file}.${process.pid}`, file);
}

export function readCalibration(file: string): Crossovers | undefined {
  if (!existsSync(file)) return undefined;
  try {
    const { version, cpu, crossovers } = JSON.parse(readFileSync(file, "utf8")) as Calibration;
    if (version !== 1) throw new Error(`it has version ${version}, and this release reads version 1`);
    if (!Object.values(crossovers).every((rows) => typeof rows === "number"))
      throw new Error("a crossover is no number");
    return cpu === cpuDevice().description ? crossovers : undefined;
  } catch (error) {
    process.emitWarning(
      `Broadhead is ignoring ${file}: ${messageOf(error)}. Run \`broadhead calibrate\` to replace it.`,
    );
    return undefined;
  }
}

const crossoversInForce = once(() => {
  const measured = readCalibration(calibrationFile());
  return {
    crossovers: { ...BUILT_IN_CROSSOVERS[gpuName()], ...measured },
    source: measured ? "calibrated" : "built-in",
  };
});

/** With the reasons that `explain()` gives on either side of it. */
export interface Crossover {
  /** Its name in the table. */
  readonly key: string;
  readonly rows: number;
  readonly below: string;
  readonly reached: string;
}

const found = new Map<Key, Crossover>();

/** The operation's own crossover, or else that of the one that it is like, or else that of `groupBy`. */
export function crossoverFor(name: string, like: string | undefined, bytes: boolean): Crossover {
  const asked = Key.EMPTY.and(name).and(like).and(bytes);
  let crossover = found.get(asked);
  if (crossover) return crossover;
  const { crossovers, source } = crossoversInForce();
  const keys = [name, like ?? "groupBy"].flatMap((known) => (bytes ? [`${known}:bytes`, known] : [known]));
  const key = keys.find((key) => key in crossovers) ?? "groupBy";
  const words = `${crossovers[key]} rows, the ${source} crossover of ${key}`;
  const below = crossovers[key] >= NEVER ? `by the ${source} crossovers, the GPU never wins ${key}` : `below ${words}`;
  crossover = { key, rows: crossovers[key], below, reached: `at least ${words}` };
  found.set(asked, crossover);
  return crossover;
}
