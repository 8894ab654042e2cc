// One kernel meets fault after fault. Each names its cause, and the variables outlast them all.

import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, test } from "vitest";
import { addonPart } from "#src/device/addon.js";
import { startJupyter, until } from "../support/jupyter.js";

const MEGABYTE = 1e6;
const folder = mkdtempSync(join(tmpdir(), "broadhead-faults-"));
const [compiler, cache] = [join(folder, "c++"), join(folder, "cache")];
writeFileSync(compiler, `#!/bin/sh\nexec ${addonPart("cpu").compiler} "$@"\n`, { mode: 0o755 });

const jupyter = await startJupyter({
  env: {
    CXX: compiler,
    BROADHEAD_CACHE: cache,
    BROADHEAD_DEVICE: "cpu",
    BROADHEAD_BRIDGE: "shared-memory",
    BROADHEAD_HOST_MEMORY: String(256 * MEGABYTE),
    BROADHEAD_SHARED_MEMORY: String(128 * MEGABYTE),
    NODE_OPTIONS: "--max-old-space-size=400",
  },
});
afterAll(async () => {
  await jupyter.stop();
  rmSync(folder, { recursive: true });
});
const book = await jupyter.open();
await book.ok("const plain = { answer: 42 }, ones = bh.array(new Float64Array(2e6).fill(1))");
afterEach(async () => assert.equal(await book.value("[plain.answer, ones.add(1).sum()]"), "[ 42, 4000000 ]"));

const pythonProcess = async () => Number(await book.value("%%python\nimport os; os.getpid()"));

test("cells that make and drop many times the memory keep little of it, without dispose", async () => {
  for (let cell = 0; cell < 100; cell++) {
    const live = await book.value(`const next = ones.add(${cell}).add(1); bh.stats().liveBytes`);
    // `ones`, the old and the new `next`, the step between, and one that waits for the next collection.
    assert.ok(Number(live) <= 5 * 16 * MEGABYTE + 1000, `${live} bytes are live after cell ${cell}`);
  }
  await book.ok("const next = null");
});

test("out of host memory, until the columns are let go", async () => {
  const fill = "const kept = []; for (let i = 0; i < 100; i++) kept.push(ones.add(i))";
  assert.match(await book.failure(fill), /Out of host memory: 16 MB more are needed, with 2\d\d MB in use/);
  assert.equal(await book.value("kept.at(-1).at(0) === kept.length"), "true");
  const query = 'bh.table({ ones }).select({ a: col("ones").add(1), b: col("ones").add(2) })';
  assert.match(await book.failure(`await ${query}.collect()`), /Out of host memory/);
  assert.equal(await book.value(`kept.length = 0; (await ${query}.collect()).numRows`), "2000000");
});

test("out of JavaScript's heap", async () => {
  for (const rows of [
    "bh.array(new BigInt64Array(1.5e7))",
    "bh.table({ a: new Int8Array(1e7), b: new Int8Array(1e7) })",
  ]) {
    assert.match(await book.failure(`${rows}.toArray()`), /heap of \d+ MiB has no room.*max-old-space-size/);
  }
});

test("a disposed handle", async () => {
  assert.match(await book.failure("const gone = ones.add(1); gone.dispose(); gone.sum()"), /has been disposed/);
});

test("a limit", async () => {
  assert.match(await book.failure("const loop = []; loop.push(loop, loop); bh.array(loop)"), /contain themselves/);
});

test("no compiler, until it is back", async () => {
  renameSync(compiler, `${compiler}.away`);
  const failure = await book.failure("ones.negate()").finally(() => renameSync(`${compiler}.away`, compiler));
  assert.match(failure, /compiles its CPU kernels with ".*c\+\+", which failed.*Install g\+\+/s);
  assert.equal(await book.value("ones.negate().at(0)"), "-1");
});

test("a compile cache that is deleted, and then blocked", async () => {
  rmSync(cache, { recursive: true });
  assert.equal((await book.ok("ones.abs()")).stderr, "");
  rmSync(cache, { recursive: true });
  writeFileSync(cache, "");
  const cell = await book.ok("ones.multiply(3).at(0)");
  assert.equal(cell.data["text/plain"], "3");
  assert.match(cell.stderr, /cannot use its compile cache/);
});

test("out of shared memory", async () => {
  const failure = await book.failure(
    "%%python\nimport broadhead as bh, numpy as np\nmine = 7\nbh.array(np.ones(2 * 10**7))",
  );
  assert.match(failure, /ArrowMemoryError.*Out of shared memory \(BROADHEAD_SHARED_MEMORY\)/);
  assert.equal(await book.value("await py.mine"), "7");
});

test("Python killed in mid-cell", async () => {
  await book.ok("%%python\nimport numpy as np\nnumbers = np.arange(5)\ndef twice(x): return 2 * x");
  await book.ok("const [numbers, twice] = [await py.numbers, await py.twice]");
  const first = await pythonProcess();
  const cell = book.start("%%python\nimport time; print(flush=True); time.sleep(600)");
  await until(() => cell.stdout, "the cell to start");
  process.kill(first, "SIGKILL");
  assert.match((await cell.done).traceback, /has stopped: it got SIGKILL. Its variables are gone/);
  assert.match(await book.failure("await twice(1)"), /has stopped/);
  assert.equal(await book.value("numbers.sum()"), "10n");
  assert.notEqual(await pythonProcess(), first);
  assert.equal(await book.value("%%python\nts.numbers.sum().as_py()"), "10");
});

const STOPS = [
  ["Python killed", (python) => process.kill(python, "SIGKILL"), /has stopped/],
  ["an interrupt", () => book.kernel.interrupt(), /Interrupt/],
];
for (const [what, stop, cause] of STOPS) {
  test(`${what} in mid-write leaves the old file, and nothing beside it`, async () => {
    const path = join(jupyter.folder, "old.csv");
    writeFileSync(path, "old");
    const python = await pythonProcess();
    const cell = book.start(`
      let batches = 0;
      const next = () => { if (++batches === 3) console.log("going"); return { a: [1] } };
      await (await bh.stream(next)).write("old.csv")`);
    await until(() => cell.stdout || cell.reply, "the cell to start");
    await stop(python);
    assert.match((await cell.done).traceback, cause);
    await until(() => readdirSync(jupyter.folder).length === 1, "the draft to go");
    assert.equal(readFileSync(path, "utf8"), "old");
  });
}
