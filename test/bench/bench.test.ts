import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, test } from "vitest";
import { cases } from "#bench/cases.js";
import { findings } from "#bench/findings.js";
import { publish } from "#bench/publish.js";

const folder = mkdtempSync(join(tmpdir(), "broadhead-bench-"));
afterAll(() => rmSync(folder, { recursive: true }));
const read = (path) => readFileSync(join(folder, path), "utf8");

const CHOSEN = /^(?!notebook|crossing)/;

test("every case runs, and its result equals every peer's", () => {
  const script = fileURLToPath(new URL("../../dist/bench/run.js", import.meta.url));
  execFileSync(
    process.execPath,
    [script, "--rows=3000", "--chunk-rows=1024", "--seconds=0", "--device=cpu", CHOSEN.source, `--out=${folder}`],
    {
      stdio: "pipe",
    },
  );
  const { results } = JSON.parse(read("results.json"));
  assert.deepEqual(
    results
      .filter((row) => row.ms > 0 && row.kernels[0].ms > 0 && Object.keys(row.peers).length > 0)
      .map((row) => row.case),
    cases.map(({ name }) => name),
  );
});

test("runs at several sizes and on several devices are compared", () => {
  const row = (device, rows, ms) => ({ case: "sum", device, rows, ms, peers: { pyarrow: 0.25 } });
  const results = [row("auto", 1000, 1), row("auto", 1e4, 13), row("cpu", 1e4, 20), row("cuda", 1e4, 10)];
  const said = (row) => findings({ results, peers: { pyarrow: { gpu: false } } }, [row]).slice(1);
  assert.deepEqual(said(results[0]), ["1 of 1 take over 3x pyarrow's time; at most 4.00x (sum)."]);
  assert.deepEqual(said(results[1]), [
    "Within 10% of the faster device in 0 of 1; at worst 1.30x (sum).",
    "Against a tenth of the rows, 1 of 1 take over 12x the time; at most 13.0x (sum).",
  ]);
});

test("publishing keeps the method, replaces the run of that name, and shows losses", () => {
  const row = { rows: 1e6, device: "cuda", firstMs: 9, estimates: { Slow: 21000 } };
  const report = {
    cores: 16,
    gpu: { name: "Card", copyGBs: 1000 },
    peers: { Slow: { gpu: false }, Host: { gpu: false }, Tensors: { gpu: true } },
    results: [
      { ...row, case: "win", ms: 1, bytes: 8e8, peers: { Host: 32, Tensors: 2 } },
      { ...row, case: "loss", ms: 4, peers: { Host: 2, Tensors: 1 } },
    ],
  };
  writeFileSync(join(folder, "benchmarks.md"), "# Method\n\n");
  publish({ ...report, cores: 1 }, "card", folder);
  publish(report, "card", folder);
  const page = read("benchmarks.md").replace(/ +/g, " ");
  assert.match(page, /^# Method\n/);
  assert.equal(page.match(/^## Card/gm).length, 1);
  assert.ok(page.includes("| win | 1.00 | 9.00 | 80% | | (21,000) | 32.0 | 2.00 | 32.0x | 2.00x |"), page);
  assert.ok(page.includes("| **0.500x** | **0.250x** |"));
  assert.ok(page.includes("CPU peer of each case: geometric mean 4.00x, worst 0.500x, slower in 1 of 2."));
  assert.match(read("benchmarks/card.svg"), />loss</);
});
