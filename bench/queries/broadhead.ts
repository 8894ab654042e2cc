// Broadhead's process in the benchmark. protocol.ts describes its requests.

import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { stats, table } from "broadhead";
import { backgroundSettled } from "#src/device/background.js";
import { buffersIn } from "#src/device/buffer.js";
import { gpuDevice } from "#src/device/select.js";
import { messageOf } from "#src/errors.js";
import { tableData } from "#src/frame/table.js";
import { answerOf } from "./answers.js";
import type { Replies, Request, Requests } from "./protocol.js";
import { openTables, type Tables } from "./tables.js";
import { WORKLOADS, type Workload } from "./workloads.js";

let workload: Workload;
let tables: Tables;

async function open({ workload: name, folder, mode }: Requests["open"]): Promise<Replies["open"]> {
  workload = WORKLOADS[name];
  // This loads apache-arrow, which only the benchmark's download needs, so that no query is charged for it.
  table({}).toArrow();
  const start = performance.now();
  const gpu = gpuDevice()?.description;
  tables = await openTables(folder, workload.tables, mode);
  const ms = performance.now() - start;
  // The reader leaves columns on the GPU that decoded them. They start on the host, as the peers' do, so that the first
  // runs pay for their upload.
  if (gpu && mode === "memory") for (const buffer of buffersIn(Object.values(tables).map(tableData))) buffer.evict();
  return { ms, gpu };
}

async function run({ query, scale, withAnswer }: Requests["run"]): Promise<Replies["run"]> {
  const build = workload.queries.get(query);
  if (!build) throw new Error(`There is no Q${query}.`);
  const before = stats().compiles;
  const start = performance.now();
  const result = await build(tables, scale).collect();
  // The peers' results end in host memory, so a download from the GPU counts too.
  result.toArrow();
  const ms = performance.now() - start;
  const reply = { ms, compiles: stats().compiles - before, answer: withAnswer ? answerOf(result) : undefined };
  result.dispose();
  return reply;
}

/** So many runs ask for every fused kernel that a query can use. */
const RUNS_TO_ASK = 4;

async function settle({ query, scale }: Requests["settle"]): Promise<Replies["settle"]> {
  do {
    for (let i = 0; i < RUNS_TO_ASK; i++) await run({ query, scale, sql: "", withAnswer: false });
    // The worker thread's requests come by a channel of their own.
    await setTimeout(5);
  } while (await backgroundSettled());
  // By now it is time to look in the compile cache again, and one more run loads what is there.
  await setTimeout(100);
  await run({ query, scale, sql: "", withAnswer: false });
  return {};
}

async function serve(request: Request): Promise<object> {
  if (request.kind === "size") throw new Error("Only DuckDB measures the tables.");
  if (request.kind === "settle") return settle(request);
  return request.kind === "open" ? open(request) : run(request);
}

for await (const line of createInterface({ input: process.stdin })) {
  const reply = await serve(JSON.parse(line)).catch((error) => ({ error: messageOf(error) }));
  writeFileSync(3, `${JSON.stringify({ ...reply, peakBytes: process.resourceUsage().maxRSS * 1024 })}\n`);
}
