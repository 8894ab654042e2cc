// Times single operations of Broadhead beside its peers. docs/benchmarks.md gives the method.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { Table } from "broadhead";
import { packageRoot } from "#src/device/addon.js";
import { CompileDeferred, eachCompiledTogether } from "#src/device/compile.js";
import { cpuDevice } from "#src/device/cpu.js";
import type { Device } from "#src/device/device.js";
import { gpuDevice } from "#src/device/select.js";
import { messageOf } from "#src/errors.js";
import { python } from "#src/python/index.js";
import { type Case, cases } from "./cases.js";
import { circumstances, refuse } from "./command.js";
import { CROSSING, measureCrossing } from "./crossing.js";
import { speedup } from "./findings.js";
import { count, figure } from "./format.js";
import { measureNotebook, NOTEBOOK } from "./notebook.js";
import { publish } from "./publish.js";
import { markdown, writeReport } from "./report.js";
import type { Report, Row } from "./results.js";
import { copyBandwidth, measure, runOnce, warmUp } from "./timing.js";

const USAGE = `npm run bench -- [options] [filter ...]
  filter           a regular expression for the names of cases; --list shows them
  --rows A,B       sizes, such as 1000,1e6 (default: 5e7 on a GPU, 1e7 on the CPU)
  --chunk-rows N   rows in each chunk of the inputs (default 1048576, as in pyarrow's Parquet files)
  --device A,B     cpu, gpu or auto (default: the GPU if there is one)
  --peers A,B      pyarrow, polars, duckdb, torch, cupy (default: all that are installed)
  --seconds S      time spent repeating each measurement (default 0.2)
  --peer-limit S   a peer whose one run would take longer is only estimated (default 15)
  --out FOLDER     for results.json, results.md and results.svg (default build/bench)
  --publish NAME   also keeps the run in docs/benchmarks/, and rewrites docs/benchmarks.md
  --from FILE      takes an earlier results.json in place of a run
npm run bench -- tpch|events [options] times whole queries; add --help for its options`;
const CPU_PEERS = ["pyarrow", "polars", "duckdb"];
const REHEARSAL_ROWS = 3000;
const GPU_PEERS = ["torch", "cupy"];

const TEXT_OPTIONS = [
  "rows",
  "chunk-rows",
  "device",
  "peers",
  "seconds",
  "peer-limit",
  "out",
  "publish",
  "from",
] as const;

type Asked = Partial<Record<(typeof TEXT_OPTIONS)[number], string>> & { list?: boolean; filter: RegExp };

/** The label that the report gives a device, and the device. `auto` pins none. */
type Choice = [label: string, device: Device | undefined];

/** The methods of `Bench` in peers/measure.py. Their strings are JSON, except the result of `check`. */
interface Peers {
  describe(): Promise<string>;
  table(names: string[], rows: number): Promise<Table>;
  measure(request: string): Promise<string>;
  check(spec: string, rows: number, result: unknown): Promise<string>;
}

interface Setting {
  readonly peers: Peers;
  readonly devices: Choice[];
  readonly seconds: number;
  /** Why cases failed in the rehearsal, by name. */
  readonly broken: ReadonlyMap<string, string>;
}

function parseCommandLine(args: string[]): Asked {
  const options = Object.fromEntries(TEXT_OPTIONS.map((name) => [name, { type: "string" } as const]));
  try {
    const { values, positionals } = parseArgs({
      args,
      options: { ...options, list: { type: "boolean" } },
      allowPositionals: true,
    });
    return { ...values, filter: new RegExp(positionals.join("|")) };
  } catch (error) {
    return refuse(`${messageOf(error)}\n${USAGE}`);
  }
}

function chooseDevices(list: string | undefined): Choice[] {
  const names = list?.split(",") ?? [gpuDevice() ? "gpu" : "cpu"];
  return names.map((name) => {
    if (name === "auto") return [name, undefined];
    const device = name === "cpu" ? cpuDevice() : gpuDevice();
    if (!device || ![device.name, "gpu"].includes(name)) refuse(`This machine has no device "${name}".\n${USAGE}`);
    return [device.name, device];
  });
}

async function startPeers(settings: {
  peers: string[];
  seconds: number;
  peerLimit: number;
  chunkRows: number;
}): Promise<Peers> {
  const session = await python();
  await session.set("setup", [join(packageRoot, "bench"), JSON.stringify(settings)]);
  await session.exec(
    "import sys; sys.path.insert(0, setup[0]); from peers.measure import Bench; bench = Bench(setup[1])",
  );
  const methods = ["describe", "table", "measure", "check"];
  return Object.fromEntries(
    await Promise.all(methods.map(async (name) => [name, await session.evaluate(`bench.${name}`)])),
  );
}

/** Runs each case on a few rows, which compiles its kernels and its JavaScript. Returns why those that cannot run failed. */
async function rehearse(
  chosen: Case[],
  peers: Peers,
  devices: Choice[],
  seconds: number,
): Promise<Map<string, string>> {
  const failures = new Map<string, string>();
  const runs: (Pick<Case, "name" | "run"> & { tables: Table[]; device?: Device })[] = [];
  for (const each of chosen) {
    const tables = await Promise.all(each.tables.map((names) => peers.table(names, REHEARSAL_ROWS)));
    runs.push(...devices.map(([, device]) => ({ ...each, tables, device })));
  }
  eachCompiledTogether(runs, ({ name, run, tables, device }) => {
    try {
      runOnce(run, tables, device);
    } catch (error) {
      if (error instanceof CompileDeferred) throw error;
      failures.set(name, messageOf(error));
    }
  });
  for (const { name, run, tables, device } of runs) if (!failures.has(name)) warmUp(run, tables, device, seconds / 2);
  return failures;
}

async function* runCase(each: Case, rows: number, later: string[], setting: Setting): AsyncGenerator<Row> {
  const { peers, devices, seconds, broken } = setting;
  const { run, bytes, ...spec } = each;
  if (broken.has(spec.name)) {
    yield { case: spec.name, rows, device: devices[0][0], peers: {}, errors: {}, failure: broken.get(spec.name) };
    return;
  }
  const { times, estimates, errors, checkRows } = JSON.parse(await peers.measure(JSON.stringify([spec, rows, later])));
  const load = (size: number): Promise<Table[]> => Promise.all(spec.tables.map((names) => peers.table(names, size)));
  for (const [label, device] of devices) {
    const row: Row = {
      case: spec.name,
      rows,
      device: label,
      bytes: bytes && bytes * rows,
      peers: times,
      estimates,
      errors,
      checkRows,
    };
    const check = async (result: unknown): Promise<string> => {
      const checked = checkRows === rows ? result : runOnce(run, await load(checkRows), device).result;
      return peers.check(JSON.stringify(spec), checkRows, checked);
    };
    // The router would send so few rows to the CPU, so it is told where the case ran.
    const warm = async (ranOn: string[]): Promise<void> =>
      warmUp(run, await load(REHEARSAL_ROWS), ranOn.includes("cpu") ? cpuDevice() : gpuDevice(), seconds / 2);
    try {
      const { difference, ...measured } = await measure(run, { load: () => load(rows), warm, check }, device, seconds);
      yield difference ? { ...row, failure: `The result differs from ${difference}` } : { ...row, ...measured };
    } catch (error) {
      yield { ...row, failure: messageOf(error) };
    }
  }
}

function progress(report: Report, row: Row): void {
  const ratios = [false, true].map((gpu) => speedup(report, row, gpu)?.toPrecision(3)).filter(Boolean);
  const outcome =
    row.ms === undefined ? `FAILED: ${row.failure}` : `${figure(row.ms)} ms, ${ratios.join("x, ") || "-"}x`;
  console.error(`${row.case} (${row.device}, ${count(row.rows)}): ${outcome}`);
  for (const [name, message] of Object.entries(row.errors)) console.error(`  ${name} FAILED: ${message}`);
}

async function runAll(asked: Asked, chosen: Case[], folder: string): Promise<Report> {
  const devices = chooseDevices(asked.device);
  const gpu = devices.some(([label]) => label !== "cpu") ? gpuDevice() : undefined;
  const sizes = asked.rows?.split(",").map(Number) ?? [gpu ? 5e7 : 1e7];
  if (!sizes.every((rows) => Number.isInteger(rows) && rows >= 100)) refuse("--rows takes whole numbers from 100.");
  const wanted = asked.peers?.split(",") ?? [...CPU_PEERS, ...(gpu ? GPU_PEERS : [])];
  if (wanted.some((name) => ![...CPU_PEERS, ...GPU_PEERS].includes(name))) refuse(USAGE);
  const seconds = Number(asked.seconds ?? 0.2);
  const chunkRows = Number(asked["chunk-rows"] ?? 2 ** 20);
  if (!Number.isInteger(chunkRows) || chunkRows < 1) refuse("--chunk-rows takes a whole number from 1.");
  const peers = await startPeers({ peers: wanted, seconds, peerLimit: Number(asked["peer-limit"] ?? 15), chunkRows });
  const report: Report = {
    version: 1,
    ...circumstances(),
    gpu: gpu && { name: gpu.description, copyGBs: copyBandwidth(gpu) },
    ...JSON.parse(await peers.describe()),
    results: [],
  };
  for (const [name, why] of Object.entries(report.absent)) console.error(`Running without ${name}: ${why}`);
  const broken = await rehearse(chosen, peers, devices, seconds);
  for (const rows of sizes) {
    for (const [i, each] of chosen.entries()) {
      const later = chosen.slice(i + 1).flatMap(({ tables }) => tables.flat());
      for await (const row of runCase(each, rows, later, { peers, devices, seconds, broken })) {
        report.results.push(row);
        progress(report, row);
      }
      // After each case, so that a run that is cut short leaves its figures.
      writeReport(report, folder);
    }
  }
  if (asked.filter.test(NOTEBOOK)) report.notebook = await measureNotebook();
  if (asked.filter.test(CROSSING)) report.crossing = await measureCrossing();
  writeReport(report, folder);
  return report;
}

export async function main(args: string[]): Promise<void> {
  const asked = parseCommandLine(args);
  const chosen = cases.filter(({ name }) => asked.filter.test(name));
  const names = [...cases.map(({ name }) => name), NOTEBOOK, CROSSING].filter((name) => asked.filter.test(name));
  if (names.length === 0) refuse(`No case matches ${asked.filter}. --list shows them.`);
  if (asked.list) {
    console.log(names.join("\n"));
    return;
  }
  const report: Report = asked.from
    ? JSON.parse(readFileSync(asked.from, "utf8"))
    : await runAll(asked, chosen, asked.out ?? "build/bench");
  console.log(`\n${markdown(report)}`);
  const failed = report.results.filter((row) => row.failure || Object.keys(row.errors).length > 0);
  if (failed.length > 0) refuse(`Failed, so not published: ${failed.map((row) => row.case).join("; ")}`);
  if (asked.publish) publish(report, asked.publish);
}
