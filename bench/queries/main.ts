// Times a workload's queries beside DuckDB and Polars. docs/benchmarks.md gives the method.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder } from "#src/device/disk-cache.js";
import { messageOf } from "#src/errors.js";
import { freshCaches } from "../caches.js";
import { circumstances, refuse } from "../command.js";
import { publish } from "../publish.js";
import { ensureData, referenceFor } from "./data.js";
import { type EngineRun, measure } from "./measure.js";
import { type Options, readOptions } from "./options.js";
import { usesBroadhead } from "./protocol.js";
import { failuresOf, isComplete, markdown, type QueriesReport } from "./report.js";
import { WORKLOADS, type Workload, type WorkloadName } from "./workloads.js";

async function runAll(workload: Workload, options: Options): Promise<QueriesReport> {
  const { device, queries, repeats, memoryLimit, out } = options;
  const reference = await referenceFor(workload, ensureData(workload, options.scale ?? 1, options.data), queries);
  const { folder, scale, tableBytes } = reference;
  if (options.scale !== undefined && Math.abs(options.scale / scale - 1) > 0.01) {
    throw new Error(`The files in ${folder} are of scale factor ${scale}, not ${options.scale}.`);
  }
  const report: QueriesReport = {
    benchmark: workload.name,
    version: 1,
    ...circumstances(),
    scale,
    tableBytes,
    device,
    queries,
    repeats,
    finished: false,
    runs: [],
  };
  mkdirSync(out, { recursive: true });
  const write = (): void => {
    writeFileSync(join(out, `${workload.name}.json`), `${JSON.stringify(report)}\n`);
    writeFileSync(join(out, `${workload.name}.md`), markdown(report));
  };
  const newCache = options.keepCache || !options.engines.some(usesBroadhead) ? undefined : freshCaches(device);
  const settings = (): NodeJS.ProcessEnv => ({
    BROADHEAD_DEVICE: device,
    BROADHEAD_CACHE: newCache?.() ?? cacheFolder(),
    ...(memoryLimit && { BROADHEAD_HOST_MEMORY: String(memoryLimit) }),
  });
  for (const mode of options.modes) {
    for (const engine of options.engines) {
      const run: EngineRun = { engine, mode, queries: {} };
      report.runs.push(run);
      const env = usesBroadhead(engine) ? settings() : {};
      await measure(run, { reference, repeats, env, seconds: options.timeLimit, onResult: write });
    }
  }
  report.finished = true;
  write();
  return report;
}

function readReport(name: WorkloadName, path: string): QueriesReport {
  const report = JSON.parse(readFileSync(path, "utf8"));
  if (report.benchmark !== name) throw new Error(`${path} is not the ${name}.json of a run.`);
  return report;
}

export async function main(name: WorkloadName, args: string[]): Promise<void> {
  const options = readOptions(args, WORKLOADS[name]);
  let report: QueriesReport;
  try {
    report = options.from ? readReport(name, options.from) : await runAll(WORKLOADS[name], options);
  } catch (error) {
    refuse(messageOf(error));
  }
  console.log(`\n${markdown(report)}`);
  const failures = failuresOf(report);
  if (failures.length > 0) refuse(["Failed:", ...failures].join("\n  "));
  if (!options.publish) return;
  if (!isComplete(report)) refuse("The run was cut short, so it is not published.");
  publish(report, `${name}-${options.publish}`);
}
