// Node's workers each have an engine of their own, over one addon, pool and compile cache.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";
import * as bh from "broadhead";
import { test } from "vitest";
import { collectGarbage } from "#src/device/pressure.js";
import { root } from "../../scripts/shell.js";
import { sourceOf } from "../support/child.js";

const ones = bh.array(new Float64Array(300_000).fill(1));

/** `work(bh, post, data)` is sent as text. */
function start(work, workerData, env = process.env) {
  const code = `
    const { parentPort, workerData } = require("node:worker_threads");
    import("${import.meta.resolve("broadhead")}").then((bh) => (${sourceOf(work)})(bh, (x) => parentPort.postMessage(x), workerData))`;
  return new Worker(code, { eval: true, workerData, env });
}

test("workers compile into one empty cache and compute at once, beside the main thread", async (t) => {
  const cache = mkdtempSync(join(tmpdir(), "broadhead-workers-"));
  t.onTestFinished(() => rmSync(cache, { recursive: true }));
  const work = (bh, post, value) => {
    const column = bh.array(new Float64Array(300_000).fill(value));
    post(Array.from({ length: 50 }, (_, step) => column.add(step).sum()));
  };
  const values = [1, 2, 3];
  const answers = values.map((value) =>
    once(start(work, value, { ...process.env, BROADHEAD_CACHE: cache }), "message"),
  );
  const busy = setInterval(() => assert.equal(ones.add(1).sum(), 600_000), 5);
  assert.deepEqual(
    await Promise.all(answers).finally(() => clearInterval(busy)),
    values.map((value) => [Array.from({ length: 50 }, (_, step) => 300_000 * (value + step))]),
  );
});

test("a worker that is terminated in mid-query frees its columns, and the others carry on", async () => {
  const work = (bh, post) => {
    const column = bh.array(new Float64Array(3_000_000));
    for (;;) post(column.add(1).sum());
  };
  for (let round = 0; round < 3; round++) {
    const worker = start(work);
    await once(worker, "message");
    assert.ok(bh.stats().liveBytes > 24_000_000);
    await worker.terminate();
    assert.equal(ones.add(1).sum(), 600_000);
    collectGarbage();
    assert.ok(bh.stats().liveBytes < 24_000_000);
  }
});

test("the engine outlasts the only worker that has loaded it", async () => {
  const script = `
    const { Worker } = require("node:worker_threads");
    const work = 'import("broadhead").then((bh) => console.log(bh.array(new Float64Array(1e6).fill(1)).sum()))';
    new Worker(work, { eval: true }).on("exit", () => new Worker(work, { eval: true }));`;
  const { stdout } = await promisify(execFile)(process.execPath, ["-e", script], { cwd: root });
  assert.equal(stdout, "1000000\n1000000\n");
});
