// `broadhead calibrate`: measures from how many rows on this machine's GPU is faster than its CPU.

import { parseArgs } from "node:util";
import { eachCompiledTogether } from "../device/compile.js";
import { cpuDevice } from "../device/cpu.js";
import type { Device } from "../device/device.js";
import { gpuDevice } from "../device/select.js";
import { pinTier } from "../device/tiers.js";
import { columnData } from "../frame/column.js";
import { tableData } from "../frame/table.js";
import { Column, call, col, Table, table } from "../index.js";
import { calibrationFile, saveCalibration } from "../primitives/routing/crossovers.js";
import { FEWEST_GPU_ROWS, pinDevice } from "../primitives/routing/router.js";

/** `keys` has a row for each key of `data`. */
type Probe = (data: Table, keys: Table) => unknown;
type Sample = Parameters<Probe>;

const of =
  (name: string, columns: string, options?: Record<string, unknown>): Probe =>
  (data) =>
    call(
      name,
      columns.split(" ").map((column) => data.column(column)),
      options,
    );

/**
 * By the router's key. `multiply`, `sum`, `unique` and `groupBy` also stand for the operations that are not here.
 * Grouping is timed on many scattered keys: the CPU loses several times over on those where it barely wins on few.
 */
const PROBES: Readonly<Record<string, Probe>> = {
  multiply: of("multiply", "x x"),
  "multiply:bytes": of("match_substring", "text", { pattern: "12" }),
  cast: of("cast", "key", { targetType: "float64" }),
  greater: of("greater", "x x"),
  ln: of("ln", "x"),
  sin: of("sin", "x"),
  year: of("year", "time"),
  strftime: of("strftime", "time"),
  "strptime:bytes": of("strptime", "year", { format: "%Y", unit: "s" }),
  assume_timezone: of("assume_timezone", "time", { timezone: "+01:00" }),
  "match_substring_regex:bytes": of("match_substring_regex", "text", { pattern: "1.*2" }),
  "utf8_upper:bytes": of("utf8_upper", "phrase"),
  sum: of("sum", "x"),
  quantile: of("quantile", "x"),
  filter: of("filter", "x keep"),
  take: of("take", "x key"),
  cumulative_sum: of("cumulative_sum", "key"),
  rolling_max: of("rolling_max", "x", { window: 100 }),
  value_counts: of("value_counts", "id"),
  unique: of("unique", "id"),
  "unique:bytes": of("unique", "text"),
  array_sort_indices: of("array_sort_indices", "x"),
  "array_sort_indices:bytes": of("array_sort_indices", "text"),
  sort_indices: of("sort_indices", "x"),
  rank: of("rank", "x"),
  agg: (data) => data.filter(col("keep")).agg(col("x").multiply(2).sum()),
  select: (data) => data.select(col("x").multiply(2)),
  groupBy: (data) => data.groupBy("id").agg(col("x").sum()),
  "groupBy:bytes": (data) => data.groupBy("text").agg(col("x").sum()),
  over: (data) => data.select(col("key").cumulativeSum().over("key")),
  "top-k": (data) => data.select("x").sort("x").head(100),
  sort: (data) => data.select("x").sort("x"),
  join: (data, keys) => data.select("key", "x").join(keys.select("key", "time"), "key"),
  "join:bytes": (data, keys) => data.select("key", "text").join(keys.select("key", "time", "year"), "key"),
};

/** Recorded for an operation that the GPU never won. */
const NEVER = 2 ** 32;
const TIMING_MS = 30;

function sample(rows: number): Sample {
  const x = Float64Array.from({ length: rows }, (_, row) => (Math.imul(row + 1, 0x9e3779b1) >>> 0) / 2 ** 32);
  const scaled = (by: number) => col("x").multiply(by).floor().cast("int64");
  const columns = { key: scaled(1000), keep: col("x").less(0.5), text: scaled(1e4).cast("string") };
  const data = table({ x }).withColumns({
    ...columns,
    id: scaled(1e5).multiply(1_000_003),
    phrase: call("binary_join_element_wise", [columns.text, columns.text, " Straße, Zürich "]),
    time: scaled(1e9).cast("timestamp[s]"),
    year: scaled(1000).add(1000).cast("string"),
  });
  const keys = data.unique("key");
  pinDevice(cpuDevice(), () => [data, keys].map(tableData));
  return [data, keys];
}

function runOnce(probe: Probe, data: Sample, device: Device): number {
  return pinDevice(device, () => {
    const start = performance.now();
    const result = probe(...data);
    if (result instanceof Table) tableData(result);
    if (result instanceof Column) columnData(result);
    device.wait();
    const time = performance.now() - start;
    if (result instanceof Table || result instanceof Column) result.dispose();
    return time;
  });
}

/** The median of the runs that fit in the time, which is long enough for V8 to optimise what they share. */
function timeOf(probe: Probe, data: Sample, device: Device): number {
  const times: number[] = [];
  const end = performance.now() + TIMING_MS;
  while (times.length < 9 || performance.now() < end) times.push(runOnce(probe, data, device));
  return times.sort((a, b) => a - b)[times.length >> 1];
}

/** Where the GPU's share of the CPU's time falls through 1 for good, between the sizes on either side. */
export function crossoverOf(sizes: readonly number[], ratios: readonly number[]): number {
  const lost = ratios.findLastIndex((ratio) => ratio >= 1);
  if (lost < 0) return sizes[0];
  if (lost === ratios.length - 1) return NEVER;
  const part = Math.log(ratios[lost]) / Math.log(ratios[lost] / ratios[lost + 1]);
  return Math.round(sizes[lost] * (sizes[lost + 1] / sizes[lost]) ** part);
}

/** A crossover matters for work that repeats, which runs on fused kernels. */
export function run(args: string[]): void {
  pinTier("fused", () => calibrate(args));
}

function calibrate(args: string[]): void {
  const { values } = parseArgs({ args, options: { rows: { type: "string", default: String(2 ** 24) } } });
  const most = Number(values.rows);
  if (!(most >= FEWEST_GPU_ROWS))
    throw new Error(`--rows must be a number from ${FEWEST_GPU_ROWS} on, not ${values.rows}.`);
  const gpu = gpuDevice();
  if (!gpu) throw new Error("There is no GPU to compare with the CPU. `broadhead doctor` says why.");
  const devices = [gpu, cpuDevice()];
  const sizes: number[] = [];
  const ratios = new Map(Object.keys(PROBES).map((key) => [key, [] as number[]]));
  for (let rows = FEWEST_GPU_ROWS; rows <= most; rows *= 2) {
    // An operation that the GPU has won clearly needs no larger size.
    const open = [...ratios].filter(([, found]) => !(found[found.length - 1] < 0.4));
    if (open.length === 0) break;
    const data = sample(rows);
    sizes.push(rows);
    const pairs = open.flatMap(([key]) => devices.map((device) => [PROBES[key], device] as const));
    eachCompiledTogether(pairs, ([probe, device]) => runOnce(probe, data, device));
    if (sizes.length === 1) for (const [probe, device] of pairs) timeOf(probe, data, device);
    for (const [key, found] of open)
      found.push(timeOf(PROBES[key], data, gpu) / timeOf(PROBES[key], data, cpuDevice()));
    for (const each of data) each.dispose();
  }
  const crossovers = Object.fromEntries([...ratios].map(([key, found]) => [key, crossoverOf(sizes, found)]));
  saveCalibration(gpu.description, crossovers);
  console.log(`Rows from which ${gpu.description} is faster than ${cpuDevice().description}:`);
  for (const [key, rows] of Object.entries(crossovers))
    console.log(`  ${key.padEnd(30)}${rows === NEVER ? "never" : rows}`);
  console.log(`Saved in ${calibrationFile()}.`);
}
