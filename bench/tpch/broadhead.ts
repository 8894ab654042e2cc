// Broadhead's process in the benchmark. protocol.ts describes its requests.

import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { stats, table } from "broadhead";
import { gpuDevice } from "#src/device/select.js";
import { messageOf } from "#src/errors.js";
import { answerOf } from "./answers.js";
import type { Replies, Request, Requests } from "./protocol.js";
import { QUERIES } from "./queries.js";
import { openTables, type Tables } from "./tables.js";

let tables: Tables;

async function open({ folder, mode }: Requests["open"]): Promise<Replies["open"]> {
  // This loads apache-arrow, which only the benchmark's download needs, so that no query is charged for it.
  table({}).toArrow();
  const start = performance.now();
  const gpu = gpuDevice()?.description;
  tables = await openTables(folder, mode);
  return { ms: performance.now() - start, gpu };
}

async function run({ query, scale, withAnswer }: Requests["run"]): Promise<Replies["run"]> {
  const build = QUERIES.get(query);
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

async function serve(request: Request): Promise<object> {
  if (request.kind === "size") throw new Error("Only DuckDB measures the tables.");
  return request.kind === "open" ? open(request) : run(request);
}

for await (const line of createInterface({ input: process.stdin })) {
  const reply = await serve(JSON.parse(line)).catch((error) => ({ error: messageOf(error) }));
  writeFileSync(3, `${JSON.stringify({ ...reply, peakBytes: process.resourceUsage().maxRSS * 1024 })}\n`);
}
