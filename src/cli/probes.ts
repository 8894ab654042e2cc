// One operation of each kind, and how it is timed on a device. Calibration and the doctor's report use them.

import { cpuDevice } from "../device/cpu.js";
import type { Device } from "../device/device.js";
import { columnData } from "../frame/column.js";
import { tableData } from "../frame/table.js";
import { Column, call, col, Table, table } from "../index.js";
import { pinDevice } from "../primitives/routing/router.js";

/** `keys` has a row for each key of `data`. */
export type Probe = (data: Table, keys: Table) => unknown;
export type Sample = Parameters<Probe>;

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
export const PROBES: Readonly<Record<string, Probe>> = {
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

export function sample(rows: number): Sample {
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

export function runOnce(probe: Probe, data: Sample, device: Device): number {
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

/** How often a probe is run: at least so many times, and for at least so long. */
export interface Effort {
  readonly runs: number;
  readonly ms: number;
}

/** The median time in milliseconds. */
export function timeOf(probe: Probe, data: Sample, device: Device, effort: Effort): number {
  const times: number[] = [];
  const end = performance.now() + effort.ms;
  while (times.length < effort.runs || performance.now() < end) times.push(runOnce(probe, data, device));
  return times.sort((a, b) => a - b)[times.length >> 1];
}
