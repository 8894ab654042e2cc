// The process behind src/device/trial.ts. It runs each query on the GPU and on the CPU, and keeps and prints the verdict.

import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { packageRoot } from "../device/addon.js";
import { filesOf, loadListeners } from "../device/compile.js";
import { cpuDevice } from "../device/cpu.js";
import type { Device } from "../device/device.js";
import { tryToKeep } from "../device/disk-cache.js";
import { gpuName, gpuOpeners } from "../device/select.js";
import { verdictOn } from "../device/self-check.js";
import { type TrialVerdict, trialPath } from "../device/trial.js";
import { messageOf } from "../errors.js";
import { array, col, countAll, read, setWarnings, type Table, table } from "../index.js";
import { holdDevice } from "../primitives/routing/router.js";

/** Enough for several threadgroups, and too many for the kernels that take a few rows in one launch. */
const ROWS = 5000;

function sample(): Table {
  const scattered = Array.from({ length: ROWS }, (_, row) => Math.imul(row + 1, 0x9e3779b1) >>> 0);
  const column = (type: string, value: (n: number) => unknown): unknown =>
    array(
      scattered.map((n) => (n % 41 === 0 ? null : value(n))),
      type,
    );
  return table({
    few: column("int64", (n) => n % 37),
    wide: column("int64", (n) => (n % 1009) * 1_000_003_019),
    x: column("float64", (n) => (n / 2 ** 31 - 1) * 1.5 ** (n % 29)),
    text: column("string", (n) => `${"Straße ".repeat(n % 5)}${n % 211}`),
    ascii: column("string", (n) => n.toString(36)),
  });
}

const [few, wide, x, text] = ["few", "wide", "x", "text"].map((name) => col(name));

const QUERIES: Readonly<Record<string, (rows: Table) => Table | Promise<Table>>> = {
  filters: (rows) => rows.filter(few.gt(9)).select({ sum: few.add(wide), total: wide.sum() }),
  grouping: (rows) => rows.groupBy("wide", "few").agg({ rows: countAll(), sum: few.sum(), most: wide.max() }),
  sorting: (rows) => rows.select("few", "wide").sort("few", "wide"),
  joins: (rows) => rows.select("few", "wide").join(rows.select("wide", "few").head(1500), "wide"),
  strings: (rows) =>
    rows
      .filter(text.contains(/ße 1.?$/).not())
      .groupBy({ name: text.utf8Upper() })
      .agg(countAll())
      .sort("name"),
  // Text whose size stays the same has kernels of its own.
  "ASCII strings": (rows) => rows.select({ upper: col("ascii").utf8Upper() }),
  float64: (rows) =>
    rows.groupBy("few").agg({ mean: x.mul(x).truediv(3).mean(), sine: x.sin().sum(), ln: x.abs().ln().min() }),
  Parquet: () => read(join(packageRoot, "data/trial.parquet"), { progress: false }),
};

async function answerOn(device: Device, query: (typeof QUERIES)[string]): Promise<unknown> {
  const letGo = holdDevice(device);
  try {
    return (await query(sample())).toArray();
  } finally {
    letGo();
  }
}

async function judge(gpu: Device): Promise<TrialVerdict> {
  const selfCheckFault = verdictOn(gpu);
  if (selfCheckFault) return { faults: { "the self-check": selfCheckFault }, files: null };
  const faults: Record<string, string> = {};
  const used = new Map<string, Set<string>>();
  for (const [name, query] of Object.entries(QUERIES)) {
    // A device loads each module once, so with a copy for each query it is seen which modules each uses.
    const [own, files] = [{ ...gpu }, new Set<string>()];
    used.set(name, files);
    loadListeners.add((device, module) => {
      if (device === own) for (const file of filesOf(module)) files.add(file);
    });
    const expected = await answerOn(cpuDevice(), query);
    try {
      if (!isDeepStrictEqual(await answerOn(own, query), expected)) faults[name] = "the answer is not the CPU's";
    } catch (error) {
      faults[name] = messageOf(error);
    }
  }
  const sound = new Set([...used].flatMap(([name, files]) => (name in faults ? [] : [...files])));
  const suspects = Object.keys(faults).map((name) => [...(used.get(name) ?? [])].filter((file) => !sound.has(file)));
  const isPlaced = sound.size > 0 && suspects.every((files) => files.length > 0);
  return { faults, files: isPlaced ? [...new Set(suspects.flat())] : null };
}

process.env.BROADHEAD_KERNELS = "generic";
setWarnings(false);
const gpu = gpuOpeners[gpuName()]();
const verdict = JSON.stringify(await judge(gpu));
tryToKeep(trialPath(gpu), verdict);
console.log(verdict);
