// `broadhead warm`: compiles the kernels of the commonest queries, so that a first query does not wait for a compiler.

import { parseArgs } from "node:util";
import { eachCompiledTogether } from "../device/compile.js";
import { cpuDevice } from "../device/cpu.js";
import { fallsBack, gpuDevice } from "../device/select.js";
import { kindOf, messageOf } from "../errors.js";
import { columnData } from "../frame/column.js";
import { array, col, concat, stats, type Table, table } from "../index.js";
import { parquetKernels } from "../io/parquet/warm.js";
import { validate } from "../primitives/columns/validate.js";
import { MANY_ROWS } from "../primitives/hash/group-plain.js";
import { pinDevice } from "../primitives/routing/router.js";

/** Enough for the algorithms that long columns take, even after a filter. */
const ROWS = 5 * MANY_ROWS;

function sample(keyType: string, valueType: string, chunks: number): Table {
  const numbers = Array.from({ length: ROWS / chunks }, (_, row) => row % 199);
  const key = array(keyType.includes("string") ? numbers.map(String) : numbers, keyType);
  return concat(Array(chunks).fill(table({ key, value: array(numbers, valueType) })));
}

function queriesOn(data: Table): (() => unknown)[] {
  const value = col("value");
  const kept = (least: number): Table => data.filter(value.greater(least));
  const summary = (least: number): Table =>
    kept(least).groupBy("key").agg({ count: value.count(), mean: value.mean() });
  return [
    // As when the table has come from Python.
    () => validate({ ...columnData(data.column("key")).chunks[0], foreign: true }),
    () => data.column("value").sum(),
    () => data.column("value").mean(),
    // A filter that keeps most rows takes other kernels than one that keeps few.
    ...[15, 150].flatMap((least) => [
      () => kept(least).numRows,
      ...["count", "mean"].map((by) => () => summary(least).sort(by, { descending: true }).head(5).numRows),
    ]),
    () => data.groupBy("key").agg({ sum: value.sum() }).numRows,
  ];
}

export function run(args: string[]): void {
  parseArgs({ args });
  const pairs = [
    ["string_view", "int64"],
    ["string", "float64"],
    ["int64", "int64"],
  ];
  // A Parquet file's columns are one chunk, and those of other files and of Python's tables are several.
  const samples = [1, 8].flatMap((chunks) => pairs.map(([key, value]) => sample(key, value, chunks)));
  for (const device of new Set([cpuDevice(), gpuDevice() ?? cpuDevice()])) {
    try {
      eachCompiledTogether([...samples.flatMap(queriesOn), ...parquetKernels()], (query) => pinDevice(device, query));
    } catch (error) {
      // Pinned work does not fall back by itself. A query would, so the GPU's fault must not stop the set-up.
      const isGpuFull = device.form === "gpu" && kindOf(error) === "memory";
      if (isGpuFull) process.emitWarning(`Not all of ${device.name}'s kernels are compiled: ${messageOf(error)}`);
      else if (!fallsBack(device, error)) throw error;
    }
  }
  console.log(`Compiled ${stats().compiles} kernels ahead.`);
}
