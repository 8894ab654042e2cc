// Times Broadhead beside its peers. docs/benchmarks.md gives the method.

import { readFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { CompileDeferred, eachCompiledTogether } from "#src/device/compile.js";
import { cpuDevice } from "#src/device/cpu.js";
import { gpuDevice } from "#src/device/select.js";
import { python } from "#src/python/index.js";
import { cases } from "./cases.js";
import { CROSSING, measureCrossing } from "./crossing.js";
import { count, figure, speedup } from "./findings.js";
import { measureNotebook, NOTEBOOK } from "./notebook.js";
import { markdown, publish, writeReport } from "./report.js";
import { copyBandwidth, measure, runOnce, warmUp } from "./timing.js";

const USAGE = `npm run bench -- [options] [filter ...]
  filter           a regular expression for the names of cases; --list shows them
  --rows A,B       sizes, such as 1000,1e6 (default: 5e7 on a GPU, 1e7 on the CPU)
  --device A,B     cpu, gpu or auto (default: the GPU if there is one)
  --peers A,B      pyarrow, polars, duckdb, torch, cupy (default: all that are installed)
  --seconds S      time spent repeating each measurement (default 0.2)
  --peer-limit S   a peer whose one run would take longer is only estimated (default 15)
  --out FOLDER     for results.json, results.md and results.svg (default build/bench)
  --publish NAME   also keeps the run in docs/benchmarks/, and rewrites docs/benchmarks.md
  --from FILE      takes an earlier results.json in place of a run`;
const CPU_PEERS = ["pyarrow", "polars", "duckdb"];
const REHEARSAL_ROWS = 3000;
const GPU_PEERS = ["torch", "cupy"];

function refuse(message) {
  console.error(message);
  process.exit(2);
}

function parseCommandLine() {
  const texts = ["rows", "device", "peers", "seconds", "peer-limit", "out", "publish", "from"];
  const options = Object.fromEntries(texts.map((name) => [name, { type: "string" }]));
  try {
    const { values, positionals } = parseArgs({
      options: { ...options, list: { type: "boolean" } },
      allowPositionals: true,
    });
    return { ...values, filter: new RegExp(positionals.join("|")) };
  } catch (error) {
    return refuse(`${error.message}\n${USAGE}`);
  }
}

/** By the label that the report gives them. `auto` pins none. */
function chooseDevices(list) {
  const names = list?.split(",") ?? [gpuDevice() ? "gpu" : "cpu"];
  return names.map((name) => {
    if (name === "auto") return [name, undefined];
    const device = name === "cpu" ? cpuDevice() : gpuDevice();
    if (!device || ![device.name, "gpu"].includes(name)) refuse(`This machine has no device "${name}".\n${USAGE}`);
    return [device.name, device];
  });
}

async function startPeers(settings) {
  const session = await python();
  await session.set("setup", [fileURLToPath(new URL(".", import.meta.url)), JSON.stringify(settings)]);
  await session.exec(
    "import sys; sys.path.insert(0, setup[0]); from peers.measure import Bench; bench = Bench(setup[1])",
  );
  const methods = ["describe", "table", "measure", "check"];
  return Object.fromEntries(
    await Promise.all(methods.map(async (name) => [name, await session.evaluate(`bench.${name}`)])),
  );
}

/** Runs each case on a few rows, which compiles its kernels and its JavaScript. Returns why those that cannot run failed. */
async function rehearse(chosen, peers, devices, seconds) {
  const failures = new Map();
  const runs = [];
  for (const each of chosen) {
    const tables = await Promise.all(each.tables.map((names) => peers.table(names, REHEARSAL_ROWS)));
    runs.push(...devices.map(([, device]) => ({ ...each, tables, device })));
  }
  eachCompiledTogether(runs, ({ name, run, tables, device }) => {
    try {
      runOnce(run, tables, device);
    } catch (error) {
      if (error instanceof CompileDeferred) throw error;
      failures.set(name, error.message);
    }
  });
  for (const { name, run, tables, device } of runs) if (!failures.has(name)) warmUp(run, tables, device, seconds / 2);
  return failures;
}

async function* runCase(each, rows, later, { peers, devices, seconds, broken }) {
  const { run, bytes, ...spec } = each;
  if (broken.has(spec.name)) {
    yield { case: spec.name, rows, device: devices[0][0], peers: {}, errors: {}, failure: broken.get(spec.name) };
    return;
  }
  const { times, estimates, errors, checkRows } = JSON.parse(await peers.measure(JSON.stringify([spec, rows, later])));
  const load = (size) => Promise.all(spec.tables.map((names) => peers.table(names, size)));
  for (const [label, device] of devices) {
    const row = {
      case: spec.name,
      rows,
      device: label,
      bytes: bytes && bytes * rows,
      peers: times,
      estimates,
      errors,
      checkRows,
    };
    const check = async (result) => {
      const checked = checkRows === rows ? result : runOnce(run, await load(checkRows), device).result;
      return peers.check(JSON.stringify(spec), checkRows, checked);
    };
    // The router would send so few rows to the CPU, so it is told where the case ran.
    const warm = async (ranOn) =>
      warmUp(run, await load(REHEARSAL_ROWS), ranOn.includes("cpu") ? cpuDevice() : gpuDevice(), seconds / 2);
    try {
      const { difference, ...measured } = await measure(run, { load: () => load(rows), warm, check }, device, seconds);
      yield difference ? { ...row, failure: `The result differs from ${difference}` } : { ...row, ...measured };
    } catch (error) {
      yield { ...row, failure: error.message };
    }
  }
}

function progress(report, row) {
  const ratios = [false, true].map((gpu) => speedup(report, row, gpu)?.toPrecision(3)).filter(Boolean);
  const outcome = row.failure ? `FAILED: ${row.failure}` : `${figure(row.ms)} ms, ${ratios.join("x, ") || "-"}x`;
  console.error(`${row.case} (${row.device}, ${count(row.rows)}): ${outcome}`);
  for (const [name, message] of Object.entries(row.errors)) console.error(`  ${name} FAILED: ${message}`);
}

async function runAll(asked, chosen, folder) {
  const devices = chooseDevices(asked.device);
  const gpu = devices.some(([label]) => label !== "cpu") ? gpuDevice() : undefined;
  const sizes = asked.rows?.split(",").map(Number) ?? [gpu ? 5e7 : 1e7];
  if (!sizes.every((rows) => Number.isInteger(rows) && rows >= 100)) refuse("--rows takes whole numbers from 100.");
  const wanted = asked.peers?.split(",") ?? [...CPU_PEERS, ...(gpu ? GPU_PEERS : [])];
  if (wanted.some((name) => ![...CPU_PEERS, ...GPU_PEERS].includes(name))) refuse(USAGE);
  const seconds = Number(asked.seconds ?? 0.2);
  const peers = await startPeers({ peers: wanted, seconds, peerLimit: Number(asked["peer-limit"] ?? 15) });
  const report = {
    version: 1,
    date: new Date().toISOString().slice(0, 10),
    command: [
      "npm run bench --",
      ...process.argv.slice(2).map((word) => (/[^\w,.=/-]/.test(word) ? `'${word}'` : word)),
    ]
      .join(" ")
      .replace(/ --(out|publish)[ =]\S+/g, "")
      .replace(/ --$/, ""),
    cpu: cpus()[0].model,
    cores: availableParallelism(),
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
  if (asked.filter.test(NOTEBOOK)) report.notebook = measureNotebook();
  if (asked.filter.test(CROSSING)) report.crossing = await measureCrossing();
  writeReport(report, folder);
  return report;
}

const asked = parseCommandLine();
const chosen = cases.filter(({ name }) => asked.filter.test(name));
const names = [...cases.map(({ name }) => name), NOTEBOOK, CROSSING].filter((name) => asked.filter.test(name));
if (names.length === 0) refuse(`No case matches ${asked.filter}. --list shows them.`);
if (asked.list) {
  console.log(names.join("\n"));
} else {
  const report = asked.from
    ? JSON.parse(readFileSync(asked.from, "utf8"))
    : await runAll(asked, chosen, asked.out ?? "build/bench");
  console.log(`\n${markdown(report)}`);
  const failed = report.results.filter((row) => row.failure || Object.keys(row.errors).length > 0);
  if (failed.length > 0) refuse(`Failed, so not published: ${failed.map((row) => row.case).join("; ")}`);
  if (asked.publish) publish(report, asked.publish);
}
