// Holds each declared function to pyarrow.compute. The work is done in child processes, so a crash names its case.

import { fork } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { declarations } from "#src/functions/index.js";

const USAGE = `node test/conformance/run.js [options] [name or glob ...]
  --device A,B   cpu, emulator, cuda, cuda-strict, metal or metal-mock (default: BROADHEAD_DEVICE, or else cpu)
                 Each runs generic kernels, and with a suffix, as in cpu:fused, fused ones.
  --brief        the part of the default that npm test runs, with unoptimised CPU kernels
  --every-type   every declared type, where the default takes a seeded few
  --full         every type with every option, scalar form and length
  --seed N       another choice of types
  --jobs N       processes (default: one for each core)
  --shard I/N    the Ith of N parts of the functions
  --keep-bits F  writes a digest of the results that pyarrow does not fix exactly, such as those of sin
  --same-bits F  fails where those differ from the run that wrote F, as on another processor or compiler
  --verbose      a line for each function that passes too`;
const DEVICES = ["cpu", "emulator", "cuda", "cuda-strict", "metal", "metal-mock"];
/** Functions whose kernels compile together. */
const BATCH = { quick: 42, types: 6, full: 1 };
const HANG_SECONDS = 600;
/** Optimising the CPU's kernels would be half of a brief run. Every other level runs them as users do. */
const UNOPTIMISED = import.meta.resolve("../support/unoptimised.js");

function refuse(message) {
  console.error(message);
  process.exit(2);
}

function parseCommandLine() {
  const flags = Object.fromEntries(
    ["brief", "full", "every-type", "verbose", "help"].map((name) => [name, { type: "boolean" }]),
  );
  const texts = Object.fromEntries(
    ["seed", "jobs", "shard", "keep-bits", "same-bits"].map((name) => [name, { type: "string" }]),
  );
  try {
    return parseArgs({
      options: { ...flags, ...texts, device: { type: "string", multiple: true } },
      allowPositionals: true,
    });
  } catch (error) {
    return refuse(`${error.message}\n${USAGE}`);
  }
}

function chooseNames(patterns, shard = "1/1") {
  const all = [...declarations.keys()].sort();
  const chosen = (patterns.length > 0 ? patterns : ["*"]).flatMap((pattern) => {
    const matcher = new RegExp(
      `^${pattern
        .replace(/[^\w*?]/g, "\\$&")
        .replaceAll("*", ".*")
        .replaceAll("?", ".")}$`,
    );
    const found = all.filter((name) => matcher.test(name));
    return found.length > 0 ? found : refuse(`No declared function matches "${pattern}".`);
  });
  const [part, parts] = shard.split("/").map(Number);
  if (!(part >= 1 && part <= parts)) refuse(`--shard takes I/N, with I from 1 to N, not "${shard}".`);
  return [...new Set(chosen)].filter((_, i) => i % parts === part - 1);
}

const { values: asked, positionals } = parseCommandLine();
if (asked.help) refuse(USAGE);
const fromEnvironment = DEVICES.includes(process.env.BROADHEAD_DEVICE) ? process.env.BROADHEAD_DEVICE : "cpu";
const devices = asked.device?.flatMap((list) => list.split(",")) ?? [fromEnvironment];
for (const device of devices)
  if (!DEVICES.includes(device.replace(/:fused$/, ""))) refuse(`There is no device "${device}".\n${USAGE}`);
const level = asked.full ? "full" : asked["every-type"] ? "types" : "quick";
const brief = asked.brief ?? false;
if (brief && level !== "quick") refuse(`--brief goes with neither --every-type nor --full.\n${USAGE}`);
const seed = Number(asked.seed ?? 0);
const names = chooseNames(positionals, asked.shard);
const jobs = Number(asked.jobs ?? (names.length <= BATCH[level] / 4 ? 1 : availableParallelism()));
if (!(jobs >= 1) || !Number.isInteger(seed)) refuse(USAGE);

const size = Math.min(BATCH[level], Math.ceil(names.length / jobs));
const queue = Array.from({ length: Math.ceil(names.length / size) }, (_, i) => names.slice(i * size, (i + 1) * size));
const totals = { passed: 0, failed: 0, skipped: 0, cases: 0, values: 0 };
const failed = new Set();
/** A device that launched nothing has not been tested, whatever the results. */
const idle = new Set(devices);

const keptBits = {};
const otherBits = asked["same-bits"] && JSON.parse(readFileSync(asked["same-bits"], "utf8"));

function print({ name, device, cases = 0, values = 0, errors, launches, bits, skipped = {}, gaps = [], failures }) {
  keptBits[`${name} on ${device}`] = bits;
  if (otherBits && failures.length === 0 && otherBits[`${name} on ${device}`] !== bits)
    failures.push(`Its results do not have the bits of the run that wrote ${asked["same-bits"]}.`);
  const verdict = failures.length > 0 ? "failed" : cases === 0 ? "skipped" : "passed";
  totals[verdict]++;
  totals.cases += cases;
  totals.values += values;
  if (launches > 0) idle.delete(device);
  if (verdict === "failed") {
    failed.add(name);
    const flags = { quick: "", types: " --every-type", full: " --full" }[level] + (seed ? ` --seed ${seed}` : "");
    const more = failures.length > 10 ? [`and ${failures.length - 10} more`] : [];
    console.log(`FAIL ${name}: node test/conformance/run.js --device ${device}${flags} ${name}`);
    console.log([...failures.slice(0, 10), ...more].join("\n").replace(/^/gm, "  "));
  } else if (verdict === "passed" && (asked.verbose || positionals.length > 0)) {
    console.log(`ok   ${name} on ${device}: ${cases} cases, ${errors} raising, ${values} values, ${launches} launches`);
  }
  if (gaps.length > 0) console.log(`gap  ${name}: pyarrow also takes ${gaps.join(", ")}`);
  for (const [reason, count] of Object.entries(skipped)) {
    console.log(`skip ${name} on ${device}${verdict === "skipped" ? "" : `, ${count} cases`}: ${reason}`);
  }
}

/** Feeds batches to one process until the queue is empty or the process dies. */
function runWorker(progressPath) {
  writeFileSync(progressPath, "");
  const execArgv = [...process.execArgv, ...(brief ? ["--import", UNOPTIMISED] : [])];
  const worker = fork(new URL("worker.js", import.meta.url), [progressPath, ...devices], { execArgv });
  let batch;
  let hung = false;
  const watchdog = setInterval(() => {
    hung = Date.now() - statSync(progressPath).mtimeMs > HANG_SECONDS * 1000;
    if (hung) worker.kill("SIGKILL");
  }, 5000);
  worker.on("message", (results) => {
    results.forEach(print);
    batch = queue.shift();
    if (batch) worker.send({ names: batch, devices, level, seed, brief });
    else worker.disconnect();
  });
  return new Promise((resolve, reject) => {
    worker.on("exit", (status, signal) => {
      clearInterval(watchdog);
      if (status === 0 && !batch) return resolve();
      const ending = hung ? `hung for ${HANG_SECONDS} s` : `ended with ${signal ?? `status ${status}`}`;
      const [name, device, ...words] = readFileSync(progressPath, "utf8").split("\0")[0].split("\n");
      if (!batch?.includes(name)) return reject(new Error(`The test process ${ending}, outside any case.`));
      print({ name, device, failures: [`The process ${ending} in ${words.join(" ")}`] });
      if (batch.length > 1) queue.unshift(batch.filter((other) => other !== name));
      resolve();
    });
  });
}

const scratch = mkdtempSync(join(tmpdir(), "broadhead-conformance-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
const started = Date.now();
await Promise.all(
  Array.from({ length: Math.min(jobs, queue.length) }, async (_, i) => {
    while (queue.length > 0) await runWorker(join(scratch, `${i}`)).catch((error) => refuse(error.message));
  }),
);
const seconds = Math.round((Date.now() - started) / 1000);
console.log(
  `${names.length} functions on ${devices.join(" and ")}: ${totals.cases} cases, ${totals.values} values, ${seconds} s`,
);
for (const device of positionals.length > 0 ? [] : idle)
  print({ name: "*", device, failures: ["No kernel ran on this device."] });
if (asked["keep-bits"]) writeFileSync(asked["keep-bits"], JSON.stringify(keptBits));
if (failed.size > 0) console.log(`Failed: ${[...failed].sort().join(" ")}`);
console.log(`conformance: ${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped`);
process.exitCode = totals.failed > 0 || totals.passed === 0 ? 1 : 0;
