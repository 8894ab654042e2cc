import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { afterAll, test } from "vitest";
import { difference } from "#bench/queries/answers.js";
import { markdown } from "#bench/queries/report.js";
import { sortKeysOf, sqlOf } from "#bench/queries/sql.js";

const folder = mkdtempSync(join(tmpdir(), "broadhead-tpch-"));
afterAll(() => rmSync(folder, { recursive: true }));

function bench(args, env = {}) {
  const script = fileURLToPath(new URL("../../dist/bench/run.js", import.meta.url));
  const common = ["--scale=0.01", `--data=${join(folder, "data")}`, `--out=${folder}`, "--device=cpu", "--keep-cache"];
  return spawnSync(process.execPath, [script, "tpch", ...common, ...args], {
    encoding: "utf8",
    env: { ...process.env, ...env },
  });
}

const runsWritten = () => JSON.parse(readFileSync(join(folder, "tpch.json"), "utf8")).runs;

test("a query is timed and checked in every engine", () => {
  const { status, stdout, stderr } = bench(["--queries=6", "--modes=memory", "--repeats=2"]);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /Derived from TPC-H, and not an official result/);
  assert.match(stdout, /Warm, against the faster peer of each query: geometric mean [\d.]+x, worst [\d.]+x \(Q6\)/);
  assert.deepEqual(
    runsWritten().map(({ engine, peakBytes, queries }) => [engine, peakBytes > 1e7, queries[6].warmMs.length]),
    ["duckdb", "polars", "broadhead"].map((engine) => [engine, true, 2]),
  );
});

test("Polars' plan is timed on Broadhead, and set against Polars", () => {
  const { status, stdout, stderr } = bench(["--queries=6", "--modes=files", "--engines=polars,polars-on-broadhead"]);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /- Warm, Polars on Broadhead, in total: [\d.]+x the speed of Polars\./);
});

test("a crash and a wrong answer are reported, and the other queries go on", () => {
  const faults = join(folder, "faults.mjs");
  const queries = new URL("../../dist/bench/queries/tpch/queries.js", import.meta.url);
  writeFileSync(
    faults,
    `import { QUERIES } from ${JSON.stringify(queries)};
     const q6 = QUERIES.get(6);
     QUERIES.set(7, () => process.exit(9));
     QUERIES.set(19, q6);`,
  );
  const { status, stderr } = bench(["--queries=6,7,19", "--modes=memory", "--engines=broadhead", "--repeats=1"], {
    NODE_OPTIONS: `--import=${pathToFileURL(faults)}`,
  });
  assert.equal(status, 2, stderr);
  const [{ queries: found }] = runsWritten();
  assert.equal(found[6].warmMs.length, 1);
  assert.equal(found[7].failure, "Broadhead's process ended with status 9.");
  assert.match(found[19].failure, /^The answer is not DuckDB's\. .*revenue is/);
});

test("answers differ by a value, a null, a row, a name or their order, but not by the order of ties", () => {
  const columns = [
    { name: "key", kind: "text" },
    { name: "sum", kind: "exact", scale: 2 },
    { name: "mean", kind: "float" },
  ];
  const [a, b, c] = [
    ["x", "100.00", "0.126"],
    ["x", "12345678901234567890.10", "2.5"],
    ["y", "3.00", null],
  ];
  const compare = (rows, own = columns) => difference({ columns: own, rows }, { columns, rows: [a, b, c] }, ["key"]);
  assert.equal(compare([b, ["x", "100", "0.126"], c]), undefined);
  assert.match(compare([c, a, b]), /In row 0, the sort key key is y, not x/);
  assert.match(compare([a, ["x", "12345678901234567890.11", "2.5"], c]), /sum is 12345678901234567890.11/);
  assert.match(compare([a, ["x", b[1], "2.5000001"], c]), /mean is 2.5000001/);
  assert.match(compare([a, b, ["y", "3.00", "0"]]), /mean is 0, not null/);
  assert.match(compare([a, b]), /2 rows, not 3/);
  assert.match(compare([a, b, c], columns.with(0, { name: "k", kind: "text" })), /The columns are k,/);
  assert.match(compare([a, b, c], columns.with(1, { name: "sum", kind: "float" })), /sum is float, not exact/);
  const decimalMean = columns.with(2, { name: "mean", kind: "exact", scale: 2 });
  assert.equal(compare([a.with(2, "0.12"), b, c], decimalMean), undefined);
  assert.match(compare([a.with(2, "0.11"), b, c], decimalMean), /mean is 0.11/);
});

test("the order is checked for every query that has one", () => {
  const numbers = Array.from({ length: 22 }, (_, i) => i + 1);
  assert.deepEqual(
    numbers.filter((query) => sortKeysOf(sqlOf("tpch", query, 1)).length === 0),
    [6, 14, 17, 19],
  );
});

test("each query is set against its own faster peer, and one that failed is counted apart", () => {
  const run = (engine, ...times) => ({
    engine,
    mode: "memory",
    peakBytes: 3e9,
    queries: Object.fromEntries(times.map((firstMs, i) => [i + 1, firstMs ? { firstMs } : { failure: "No." }])),
  });
  const runs = [run("duckdb", 8, 9, 1), run("polars", 20, 1, 1), run("broadhead", 1, 2, undefined)];
  const page = markdown({ benchmark: "tpch", tableBytes: 2e9, queries: [1, 2, 3], repeats: 0, runs }).replace(
    / +/g,
    " ",
  );
  assert.ok(page.includes("geometric mean 2.00x, worst 0.500x (Q2), slower in 1 of 2. This leaves out 1"), page);
  assert.ok(page.includes("| Q3 | failed | 1.00 | 1.00 | |"), page);
  assert.ok(page.includes("| 3,000 | 1.50x |"), page);
});
