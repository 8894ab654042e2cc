// Grouped float sums and means, and moments, against exact arithmetic.

import assert from "node:assert/strict";
import * as bh from "broadhead";
import { test } from "vitest";
import { cpuDevice } from "#src/device/cpu.js";
import { pinTier } from "#src/device/tiers.js";
import { pinDevice } from "#src/primitives/routing/router.js";
import { randomNumbers, testOnDevices } from "../support/engine.js";

const { col } = bh;
const float = new Float64Array(1);
const bits = new BigUint64Array(float.buffer);

/** A finite float, in units of the smallest subnormal. */
function unitsOf(x) {
  float[0] = Math.abs(x);
  const exponent = bits[0] >> 52n;
  const size = exponent === 0n ? bits[0] : ((bits[0] % 2n ** 52n) + 2n ** 52n) << (exponent - 1n);
  return x < 0 ? -size : size;
}

/** The float nearest to units / divisor, with ties to even. */
function nearest(units, divisor) {
  if (units < 0n) return -nearest(-units, divisor);
  const shift = BigInt(Math.max(0, (units / divisor).toString(2).length - 53));
  const step = divisor << shift;
  const [whole, twiceRest] = [units / step, (units % step) * 2n];
  const rounded = whole + BigInt(twiceRest > step || (twiceRest === step && whole % 2n === 1n));
  if (shift >= 2046n) return Infinity;
  bits[0] = (shift << 52n) + rounded;
  return float[0];
}

function exactly(values, divisor) {
  const special = values.filter((x) => !Number.isFinite(x));
  if (special.length > 0) return special.reduce((sum, x) => sum + x);
  return nearest(
    values.reduce((sum, x) => sum + unitsOf(x), 0n),
    BigInt(divisor),
  );
}

function checkGroups(groups, random, name) {
  const rows = groups.flatMap((values, key) => values.map((value) => ({ key, value, place: random() })));
  rows.sort((a, b) => a.place - b.place);
  const result = bh
    .table({ key: Int32Array.from(rows, ({ key }) => key), x: Float64Array.from(rows, ({ value }) => value) })
    .groupBy("key")
    .agg({ sum: col("x").sum(), mean: col("x").mean() });
  assert.equal(result.numRows, groups.length);
  for (const { key, sum, mean } of result.toArray()) {
    const values = groups[key];
    if (Object.is(sum, exactly(values, 1)) && Object.is(mean, exactly(values, values.length))) continue;
    assert.deepEqual([sum, mean], [exactly(values, 1), exactly(values, values.length)], `${name}: ${values}`);
  }
  return result;
}

const drawing = (random, lowest, highest) => () =>
  (random() < 0.5 ? -1 : 1) *
  (1 + random() + random() * 2 ** -32) *
  2 ** Math.floor(lowest + random() * (highest - lowest));

const { MAX_VALUE: MAX, MIN_VALUE: MIN } = Number;
const HARD = [
  [1, 2 ** -53],
  [1, 2 ** -53, MIN],
  [1, 2 ** -53, -MIN],
  [-1 - 2 ** -52, -(2 ** -53), MIN],
  [1 + 2 ** -52, 2 ** -53],
  [3, 3 * 2 ** -53, MIN],
  [MAX, MAX, -MAX],
  [MAX, MAX, MAX],
  [-MAX, -(2 ** 970)],
  [MAX, 2 ** 970, -MIN],
  [MAX, 1, MIN, -MAX, -1],
  [MIN, 0],
  [MIN, MIN, MIN, 0],
  [-MIN, 0, 0],
  [2 ** -1022, -MIN],
  [-0, -0],
  [Infinity, -MAX],
  [-Infinity, 1],
  [Infinity, -Infinity],
  [Number.NaN, 1],
];

testOnDevices("a grouped sum and mean are correctly rounded", () => {
  const random = randomNumbers(3);
  checkGroups(HARD, random, "hard cases");
  const ranges = { narrow: [-3, 9], "two bins": [-60, 40], subnormal: [-1074, -1015], huge: [990, 1023] };
  for (const [name, range] of Object.entries({ ...ranges, all: [-1074, 1023] })) {
    const draw = drawing(random, ...range);
    const groups = Array.from({ length: 300 }, (_, n) => {
      const values = Array.from({ length: n === 0 ? 3000 : 1 + (n % 17) }, draw);
      // In every other group, all but one cancel.
      return n % 2 ? [...values, ...values.slice(1).map((x) => -x)] : values;
    });
    checkGroups(groups, random, name);
  }
});

test("few groups of many rows are summed without a pass to find their exponents", () => {
  const random = randomNumbers(5);
  const draw = drawing(random, -1074, 1000);
  const filler = Array.from({ length: 32_000 * cpuDevice().workers }, draw);
  const groups = [...HARD, filler];
  const plan = pinDevice(cpuDevice(), () =>
    pinTier("fused", () => checkGroups(groups, random, "few groups").explain()),
  );
  assert.equal(plan.match(/reduce_blocks/g).length, 1);
});

testOnDevices("many groups over the whole exponent range are summed in slabs", () => {
  const random = randomNumbers(4);
  const draw = drawing(random, -1074, 1023);
  const groups = [...HARD, ...Array.from({ length: 17_000 }, () => [draw(), draw()])];
  assert.match(checkGroups(groups, random, "slabs").explain(), /: condense[\s\S]*: accumulate/);
});

test("a float aggregate over more than 2^24 groups is as for few, in bounded memory", () => {
  const groups = 2 ** 24 + 3;
  const key = new Int32Array(groups + 2);
  const x = new Float64Array(groups + 2);
  for (let row = 0; row < groups; row++) [key[row], x[row]] = [row, row + 0.5];
  // The last group is 2^200 + 2^24 + 2.5 - 2^200.
  key.fill(groups - 1, groups);
  x.set([2 ** 200, -(2 ** 200)], groups);
  const table = bh.table({ key, x });
  const before = bh.stats().liveBytes;
  let peak = 0;
  const cpu = cpuDevice();
  const allocate = (size) => {
    peak = Math.max(peak, bh.stats().liveBytes + size - before);
    return cpu.allocate(size);
  };
  const result = table.groupBy("key").agg({ sum: col("x").sum() });
  pinDevice(Object.assign(Object.create(cpu), { allocate }), () => result.numRows);
  assert.equal(result.numRows, groups);
  assert.equal(result.column("sum").equal(table.column("x").slice(0, groups)).all(), true);
  assert.ok(peak > 8 * groups && peak < 80 * groups, `${peak / groups} bytes for each group`);
  result.dispose();
  table.dispose();
});

testOnDevices("moments stay accurate on data offset by 1e9", () => {
  const random = randomNumbers(5);
  const x = Float64Array.from({ length: 20_000 }, () => 1e9 + random() ** 3);
  const y = x.map((value) => value + random());
  const key = Int32Array.from(x, (_, row) => row % 5);
  const expected = (rows) => {
    // These floats are multiples of 2^-23, so n times each deviation is an integer.
    const n = BigInt(rows.length);
    const [dx, dy] = [x, y].map((values) => {
      const units = rows.map((row) => BigInt(values[row] * 2 ** 23));
      const sum = units.reduce((a, b) => a + b);
      return units.map((value) => value * n - sum);
    });
    const mean = (term) => Number(dx.reduce((sum, d, i) => sum + term(d, dy[i]), 0n)) / rows.length;
    const m2 = mean((d) => d * d);
    return {
      variance: m2 / (rows.length * 2 ** 23) ** 2,
      skew: mean((d) => d ** 3n) / m2 ** 1.5,
      kurtosis: mean((d) => d ** 4n) / m2 ** 2 - 3,
      correlation: mean((d, e) => d * e) / Math.sqrt(m2 * mean((_, e) => e * e)),
    };
  };
  const outputs = Object.fromEntries(["variance", "skew", "kurtosis"].map((name) => [name, col("x")[name]()]));
  outputs.correlation = col("x").correlation(col("y"));
  const table = bh.table({ key, x, y });
  for (const row of [...table.groupBy("key").agg(outputs).toArray(), ...table.agg(outputs).toArray()]) {
    const rows = [...key.keys()].filter((i) => key[i] === (row.key ?? key[i]));
    for (const [name, wanted] of Object.entries(expected(rows))) {
      assert.ok(Math.abs(row[name] / wanted - 1) < 1e-13, `${name} is ${row[name]}, not ${wanted}`);
    }
  }
});

testOnDevices("a group's variance is right where the rounding of its mean is as large as the deviations", () => {
  const bases = [1, -1, 1.5 * 2 ** -400, -(2 ** 500), 2 ** 53 - 8];
  const steps = [
    [0, 1],
    [0, 0, 1],
    [3, 0, 1, 1, 0, 2, 0],
    [2, 2, 2],
  ];
  const ulp = (x) => 2 ** (Math.floor(Math.log2(Math.abs(x) * (1 - 2 ** -40))) - 51);
  // Together the groups take many bins, and alone they take one.
  for (const some of [bases, ...bases.map((base) => [base])]) {
    const groups = some.flatMap((base) => steps.map((each) => ({ base, each })));
    const table = bh.table({
      key: Int32Array.from(groups.flatMap(({ each }, key) => each.map(() => key))),
      x: Float64Array.from(groups.flatMap(({ base, each }) => each.map((step) => base + step * ulp(base)))),
    });
    for (const { key, variance } of table
      .groupBy("key")
      .agg({ variance: col("x").variance() })
      .toArray()) {
      const { base, each } = groups[key];
      const sum = (power) => each.reduce((total, step) => total + step ** power, 0);
      const wanted = ((each.length * sum(2) - sum(1) ** 2) / each.length ** 2) * ulp(base) ** 2;
      assert.ok(Math.abs(variance - wanted) <= wanted * 1e-15, `${base} + ${each}: ${variance}, not ${wanted}`);
    }
  }
});

testOnDevices("moments of many rows find their group's mean by the key's place in its range", () => {
  const keys = 20_000;
  // Keys come in a scattered order, and every seventh is missing. Each group is its key plus 0 to 15.
  const present = Array.from({ length: keys }, (_, n) => (n * 7919) % keys).filter((key) => key % 7 !== 3);
  const key = Int32Array.from({ length: present.length * 17 }, (_, row) => present[row % present.length] - 5);
  const x = Float64Array.from(key, (value, row) => value + Math.floor(row / present.length));
  const result = bh
    .table({ key, x })
    .filter(col("x").subtract(col("key")).less(16))
    .groupBy("key")
    .agg({ mean: col("x").mean(), variance: col("x").variance(), skew: col("x").skew() });
  const wanted = present.map((each) => ({ key: each - 5, mean: each + 2.5, variance: 21.25, skew: 0 }));
  assert.deepEqual(result.toArray(), wanted);
  assert.doesNotMatch(result.explain(), /number_slots: number/);
});
