// Routing under `auto`, with the emulator standing in for a card that has little memory.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as bh from "broadhead";
import { afterAll, test, vi } from "vitest";
import { crossoverOf } from "#src/cli/calibrate.js";
import { takeDeferred } from "#src/device/compile.js";
import { currentDevice, onDevice } from "#src/device/current.js";
import { gpuOpeners } from "#src/device/select.js";
import { Shader } from "#src/device/shader.js";
import { pinTier } from "#src/device/tiers.js";
import { columnData } from "#src/frame/column.js";
import { calibrationFile, readCalibration, saveCalibration } from "#src/primitives/routing/crossovers.js";
import { operation } from "#src/primitives/routing/operation.js";
import { testDevice } from "../support/devices.js";
import { costOf } from "../support/engine.js";

const folder = mkdtempSync(join(tmpdir(), "broadhead-routing-"));
afterAll(() => rmSync(folder, { recursive: true }));
process.env.BROADHEAD_DEVICE = "auto";
process.env.BROADHEAD_CALIBRATION = join(folder, "deep/calibration.json");
saveCalibration("a small card", {
  multiply: 10_000,
  "multiply:bytes": 5000,
  subtract: 1e9,
  sum: 10_000,
  sin: 6000,
  over: 5000,
  select: 9000,
});

const CARD_BYTES = 1_000_000;
let room = CARD_BYTES;
const emulator = testDevice("emulator");
let used = 0;

function charged(memory) {
  const { size } = memory;
  const free = memory.free.bind(memory);
  if (used + size > room) {
    free();
    throw new bh.BroadheadError("memory", "Out of GPU memory");
  }
  used += size;
  memory.free = () => {
    used -= size;
    free();
  };
  return memory;
}

gpuOpeners.cuda = gpuOpeners.metal = () => ({
  ...emulator,
  name: "cuda",
  get capacity() {
    return room;
  },
  allocate: (size) => charged(emulator.allocate(size)),
  attach: (host) => charged(emulator.attach(host)),
});

const ones = (rows) => bh.array(new Float64Array(rows).fill(1));

function routeOf(input, compute) {
  const result = compute(input);
  const [line] = result
    .explain()
    .split("\n")
    .filter((line) => !line.startsWith(" "))
    .slice(-1);
  input.dispose();
  result.dispose();
  return line;
}

test("the route follows the operation, the type, the rows and where the data is", () => {
  const twice = (x) => x.multiply(2);
  assert.equal(routeOf(ones(100), twice), "multiply: on cpu (fewer than 4096 rows)");
  assert.equal(routeOf(ones(9999), twice), "multiply: on cpu (below 10000 rows, the calibrated crossover of multiply)");
  assert.match(routeOf(ones(10_000), twice), /on cuda \(at least 10000 rows/);
  assert.match(
    routeOf(ones(10_000), (x) => x.add(2)),
    /add: on cuda .* of multiply\)/,
  );
  assert.match(
    routeOf(ones(10_000), (x) => x.subtract(2)),
    /on cpu .* of subtract\)/,
  );
  assert.match(
    routeOf(bh.array(Array(6000).fill("a")), (x) => x.equal("a")),
    /on cuda .* of multiply:bytes\)/,
  );
  const resident = bh.withDevice("gpu", () => ones(10).multiply(2));
  assert.equal(routeOf(resident, twice), "multiply: on cuda (the data is only on the GPU)");
});

test("a verb goes to the GPU as soon as a function that it calls would", () => {
  const x = bh.col("x");
  const selecting = (rows, expr) => routeOf(bh.table({ x: new Float64Array(rows) }), (t) => t.select(expr));
  assert.match(selecting(8000, x.subtract(1)), /^select: on cpu \(below 9000 rows.* of select\)/);
  assert.match(selecting(9000, x.subtract(1)), /^select: on cuda .* of select\)/);
  assert.match(selecting(5999, x.sin().subtract(1)), /^select: on cpu \(below 6000 rows.* of sin\)/);
  assert.match(selecting(6000, x.sin().subtract(1)), /^select: on cuda .* of sin\)/);
  assert.match(selecting(5000, x.sin().sum().over("x")), /^select: on cuda .* of over\)/);
});

test("a scope pins a device, and names one that is missing", () => {
  assert.equal(
    bh.withDevice("cpu", () => routeOf(ones(20_000), (x) => x.multiply(2))),
    "multiply: on cpu (pinned)",
  );
  assert.throws(() => bh.withDevice("metal", () => 1), /no device "metal": this process has "cpu" and "cuda"/);
});

test("when the card is full the coldest columns leave it, and keep their values", () => {
  const input = ones(20_000);
  const results = Array.from({ length: 12 }, (_, i) => input.multiply(i));
  assert.ok(results.every((result) => result.explain().includes("on cuda") && !result.explain().includes("on cpu")));
  assert.equal(costOf(() => [input.sum(), results[11].sum()]).bytesUploaded, 0);
  assert.equal(costOf(() => results[0].sum()).bytesUploaded, 160_000);
  assert.deepEqual(
    results.map((result) => result.sum()),
    results.map((_, i) => i * 20_000),
  );
  for (const column of [input, ...results]) column.dispose();
});

test("an operation too large for the card runs on the CPU, unless the card is pinned", () => {
  const large = ones(100_000);
  const tripled = large.multiply(3);
  assert.match(tripled.explain(), /multiply: on cpu \(too large for cuda\)/);
  assert.equal(tripled.at(99_999), 3);
  assert.throws(() => bh.withDevice("cuda", () => large.multiply(3)), { kind: "memory" });
});

test("a query whose tables would fill much of the card runs on the CPU, and uploads nothing", () => {
  const sines = (rows) => bh.table({ x: ones(rows), unused: ones(rows) }).select(bh.col("x").sin());
  assert.match(sines(40_000).explain(), /^select: on cuda/m);
  const large = sines(45_000);
  assert.equal(costOf(() => large.numRows && large.toArray()).bytesUploaded, 0);
  assert.match(large.explain(), /^select: on cpu \(the query's tables are too large for cuda\)/m);
});

test("work that only streams through new data stays on the CPU, and data that is used again goes to the GPU", (t) => {
  room = 100 * CARD_BYTES;
  t.onTestFinished(() => {
    room = CARD_BYTES;
  });
  const lastRoute = (result) => result.explain().match(/^\w.*/gm).at(-1);
  const [x, y, z] = [ones(200_000), ones(200_000), bh.table({ z: ones(200_000) })];
  assert.match(
    lastRoute(x.multiply(2)),
    /on cpu \(the upload would take longer, and the data has not been used before/,
  );
  assert.match(lastRoute(x.multiply(3)), /on cuda/);
  assert.match(lastRoute(y.sin()), /on cuda/);
  // The steps of one query are one use.
  const query = () => z.filter(bh.col("z").greater(0)).select(bh.col("z").multiply(2));
  assert.doesNotMatch(query().explain(), /on cuda/);
  assert.match(query().explain(), /on cuda/);
});

test("the CPU answers while the GPU's kernel is compiled in the background", () => {
  // With an identity of its own, this compiler has nothing in the cache.
  const compile = vi.spyOn(emulator.compiler, "compile");
  const identity = `${emulator.compiler.identity} ${folder}`;
  const fresh = { ...emulator, name: "cuda", compiler: { ...emulator.compiler, identity, compile } };
  const x = ones(20_000);
  const attempt = (work) => pinTier("auto", () => operation({ name: "multiply" }, [columnData(x)], work));
  const devices = [];
  const answer = attempt(() => {
    devices.push(currentDevice().name);
    if (currentDevice().form === "gpu") onDevice(fresh, () => new Shader("gpu/self_check"));
    return "answered";
  });
  assert.deepEqual([answer, devices, compile.mock.calls.length], ["answered", ["cuda", "cpu"], 0]);
  assert.equal(takeDeferred(fresh).length, 1);
});

test("a calibration file of another version or machine, or a damaged one, is not used", (_t) => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  assert.equal(readCalibration(calibrationFile()).subtract, 1e9);
  const file = join(folder, "other.json");
  const read = (text) => {
    writeFileSync(file, text);
    return readCalibration(file);
  };
  assert.equal(read('{"version": 1, "cpu": "another", "crossovers": {"sum": 1}}'), undefined);
  assert.equal(warn.mock.calls.length, 0);
  assert.equal(read('{"version": 2}'), undefined);
  assert.match(warn.mock.calls[0][0], /version 2, and this release reads version 1/);
  assert.equal(read("{"), undefined);
  assert.equal(warn.mock.calls.length, 2);
});

test("a crossover is where the GPU starts to win for good", () => {
  const sizes = [1000, 4000, 16_000, 64_000];
  assert.equal(crossoverOf(sizes, [4, 2, 0.5, 0.1]), 8000);
  assert.equal(crossoverOf(sizes, [0.9, 2, 0.5]), 8000);
  assert.equal(crossoverOf(sizes, [0.3]), 1000);
  assert.equal(crossoverOf(sizes, [4, 0.5, 2, 1.5]), 2 ** 32);
});
