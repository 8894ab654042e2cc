// Times everyday queries the first time that they run, beside Polars. docs/benchmarks.md gives the method.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { packageRoot } from "#src/device/addon.js";
import { findInterpreter } from "#src/python/interpreter.js";
import { freshCaches } from "../caches.js";
import { circumstances, refuse } from "../command.js";
import { figure, median } from "../format.js";
import { publish } from "../publish.js";
import { type Answer, difference } from "../queries/answers.js";
import { type DataName, QUERIES } from "./queries.js";
import { type FirstRun, type FirstRunReport, markdown } from "./report.js";

export interface Measured {
  readonly ms: number;
  readonly answer: Answer;
  readonly compiles?: number;
  readonly launches?: number;
  readonly version?: string;
}

const USAGE = `Usage: npm run bench -- first-run [options] [PATTERN]
  PATTERN           a regular expression that picks queries by name
  --processes N     new processes for each query and engine, whose median counts (default 3)
  --keep-cache      uses your compile cache, so a query may find kernels that an earlier one compiled
  --out FOLDER      for first-run.json and the wide table (default build/bench)
  --publish NAME    also keeps the run in docs/benchmarks/, and rewrites docs/benchmarks.md`;

const OPTIONS = {
  processes: { type: "string", default: "3" },
  "keep-cache": { type: "boolean" },
  out: { type: "string", default: "build/bench" },
  publish: { type: "string" },
  help: { type: "boolean" },
} as const;

const outputOf = (program: string, args: string[], env: NodeJS.ProcessEnv = {}): string =>
  execFileSync(program, args, { encoding: "utf8", maxBuffer: 2 ** 28, env: { ...process.env, ...env } });

const inPolars = (...args: string[]): string =>
  outputOf(findInterpreter(), [join(packageRoot, "bench/first-run/with_polars.py"), ...args]);

export function main(args: string[]): void {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const chosen = QUERIES.filter(({ name }) => new RegExp(positionals[0] ?? "").test(name));
  if (values.help || chosen.length === 0 || !(Number(values.processes) >= 1)) refuse(USAGE);
  mkdirSync(values.out, { recursive: true });
  const files: Record<DataName, string> = {
    flights: join(packageRoot, "node_modules/vega-datasets/data/flights-3m.parquet"),
    wide: join(values.out, "wide.parquet"),
  };
  inPolars(files.wide);
  const newCache = values["keep-cache"] ? undefined : freshCaches(process.env.BROADHEAD_DEVICE || "auto");

  let polars: string | undefined;
  const runs = chosen.map((query): FirstRun => {
    const run: FirstRun = { name: query.name, broadhead: [], polars: [], compiles: 0 };
    const script = [
      join(packageRoot, "dist/bench/first-run/broadhead.js"),
      String(QUERIES.indexOf(query)),
      files[query.data],
    ];
    for (let i = 0; i < Number(values.processes); i++) {
      const ours: Measured = JSON.parse(
        outputOf(process.execPath, script, newCache && { BROADHEAD_CACHE: newCache() }),
      );
      const theirs: Measured = JSON.parse(inPolars(query.polars, files[query.data]));
      run.broadhead.push(ours.ms);
      run.polars.push(theirs.ms);
      run.compiles = Math.max(run.compiles, ours.compiles ?? 0);
      if (!query.isUnchecked) run.difference ??= difference(ours.answer, theirs.answer, []);
      polars = theirs.version;
    }
    console.error(`${query.name}: ${figure(median(run.broadhead))} ms, Polars ${figure(median(run.polars))} ms`);
    return run;
  });

  const report: FirstRunReport = { benchmark: "first-run", version: 1, ...circumstances(), polars, runs };
  writeFileSync(join(values.out, "first-run.json"), `${JSON.stringify(report)}\n`);
  console.log(`\n${markdown(report)}`);
  const wrong = runs.flatMap(({ name, difference }) => (difference ? `${name}: ${difference}` : []));
  if (wrong.length > 0) refuse(["These answers are not Polars':", ...wrong].join("\n  "));
  if (values.publish) publish(report, `first-run-${values.publish}`);
}
