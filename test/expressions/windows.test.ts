import assert from "node:assert/strict";
import * as bh from "broadhead";
import { col } from "broadhead";
import { test } from "vitest";
import { randomNumbers, testOnDevices } from "../support/engine.js";
import { agreesWithPolars, drawing } from "./oracle.js";

const draw = drawing(3);
const HOUR = 3_600_000;
// Across the night on which New York's clocks went forward, and the end of a month.
const instants = Array.from(
  { length: 40 },
  (_, n) => new Date(Date.UTC(2024, 2, 8, 12) + n * (n < 25 ? 4 : 41) * HOUR),
);
const columns = {
  k: draw(["a", "b", null]),
  i: draw([null, 0, 7, -7, 2, 3, 60]),
  x: draw([null, Number.NaN, ...Array.from({ length: 12 }, (_, n) => (n - 5) * 0.25)]),
  v: draw([null, 1.25, -3, 8, 100.5, 0.1]),
  p: draw([null, true, false]),
  d: draw([null, "10.50", "-3.25", "0.05", "99999999999.99"], "decimal128(15, 2)"),
  t: draw([null, ...instants], "timestamp[us, America/New_York]"),
  day: draw(["2024-01-30", "2024-01-31", "2024-02-01", "2024-02-29", "2024-03-01", "2024-03-31"], "date32"),
  n: bh.array(Array.from({ length: 70 }, (_, n) => Math.floor(n ** 1.2 / 3))),
};
const [, i, x, v, p, d, t, day] = Object.keys(columns).map((name) => col(name));
const [close, counted] = [{ tolerance: 1e-12 }, { type: "int64" }];

agreesWithPolars("running functions", columns, [
  [i.cumSum(), 'col("i").cum_sum()'],
  [i.cumSum({ reverse: true }).over("k"), 'col("i").cum_sum(reverse=True).over("k")'],
  [p.cumSum(), 'col("p").cum_sum()', counted],
  [d.cumSum().over("k"), 'col("d").cum_sum().over("k")'],
  [d.cumMin(), 'col("d").cum_min()'],
  [v.cumProd(), 'col("v").cum_prod()', close],
  [x.cumMax(), 'col("x").cum_max()'],
  [t.cumMin(), 'col("t").cum_min()'],
  [p.cumMax(), 'col("p").cum_max()'],
  [t.cumCount(), 'col("t").cum_count()', counted],
]);

agreesWithPolars("ewmMean", columns, [
  [v.ewmMean({ span: 5 }), 'col("v").ewm_mean(span=5)', close],
  [x.ewmMean({ com: 2, ignoreNulls: true }).over("k"), 'col("x").ewm_mean(com=2, ignore_nulls=True).over("k")', close],
  [
    v.ewmMean({ halfLife: 3, adjust: false }).over("k"),
    'col("v").ewm_mean(half_life=3, adjust=False).over("k")',
    close,
  ],
  [
    v.ewmMean({ alpha: 0.3, adjust: false, ignoreNulls: true, minSamples: 4 }),
    'col("v").ewm_mean(alpha=0.3, adjust=False, ignore_nulls=True, min_samples=4)',
    close,
  ],
  [d.ewmMean({ alpha: 0.25 }), 'col("d").ewm_mean(alpha=0.25)', close],
]);

agreesWithPolars("rank", columns, [
  [x.rank("average"), 'col("x").rank()'],
  [x.rank({ descending: true }), 'col("x").rank(descending=True)'],
  ...["min", "max", "dense", "ordinal"].map((method) => [
    x.rank(method, { descending: true }).over("k"),
    `col("x").rank("${method}", descending=True).over("k")`,
    counted,
  ]),
]);

agreesWithPolars("rolling over rows", columns, [
  [v.rollingStd(3), 'col("v").rolling_std(3)', close],
  [
    x.rollingVar(4, { minSamples: 1, ddof: 0 }).over("k"),
    'col("x").rolling_var(4, min_samples=1, ddof=0).over("k")',
    close,
  ],
  [i.rollingSum(4, { minSamples: 1, center: true }), 'col("i").rolling_sum(4, min_samples=1, center=True)'],
  [x.rollingMax(40, { minSamples: 2 }), 'col("x").rolling_max(40, min_samples=2)'],
  [d.rollingMean(2), 'col("d").rolling_mean(2)', close],
]);

agreesWithPolars("rolling by time", columns, [
  ...["right", "left", "both", "none"].map((closed) => [
    i.rollingSumBy("t", "1d", { closed }),
    `col("i").rolling_sum_by("t", "1d", closed="${closed}")`,
  ]),
  [i.rollingSumBy("t", "24h"), 'col("i").rolling_sum_by("t", "24h")'],
  [i.rollingSumBy(day, "1mo").over("k"), 'col("i").rolling_sum_by("day", "1mo").over("k")'],
  [i.rollingSumBy("day", "36h"), 'col("i").rolling_sum_by("day", "36h")'],
  [v.rollingMeanBy("n", "30i", { minSamples: 3 }), 'col("v").rolling_mean_by("n", "30i", min_samples=3)', close],
  [x.rollingMaxBy("n", "2i").over("k"), 'col("x").rolling_max_by("n", "2i").over("k")'],
  [day.rollingMinBy("n", "3i"), 'col("day").rolling_min_by("n", "3i")'],
  [v.rollingStdBy("t", "1w"), 'col("v").rolling_std_by("t", "1w")', close],
]);

testOnDevices("long windows and long recurrences give what a plain loop does", () => {
  const random = randomNumbers(4);
  let time = 0;
  const times = Array.from({ length: 9000 }, () => (time += random() < 0.002 ? 3000 : Math.floor(random() * 3)));
  const values = times.map(() => (random() < 0.1 ? null : Math.floor(random() * 1000)));
  const table = bh.table({ n: times, i: values });
  const prefix = [0];
  for (const value of values) prefix.push(prefix.at(-1) + value);
  for (const size of [1, 40, 700, 50_000]) {
    let [start, end] = [0, 0];
    const expected = times.map((own) => {
      while (times[start] <= own - size) start++;
      while (times[end] <= own) end++;
      return BigInt(prefix[end] - prefix[start]);
    });
    assert.deepEqual(
      table
        .select(i.rollingSumBy("n", `${size}i`))
        .column(0)
        .toArray(),
      expected,
      `${size}i`,
    );
  }
  let [sum, weight] = [0, 0];
  for (const [row, mean] of table.column("i").ewmMean({ alpha: 0.001 }).toArray().entries()) {
    [sum, weight] = [sum * 0.999 + values[row], weight * 0.999 + Number(values[row] !== null)];
    assert.ok(values[row] === null ? mean === null : Math.abs(mean - sum / weight) < 1e-9, `row ${row}`);
  }
});

testOnDevices("decimals roll exactly, and a huge value leaves no trace", () => {
  const big = "9".repeat(30);
  const table = bh.table({ n: [1, 2, 3, 9], d: bh.array([`${big}.01`, "-0.02", null, "0.10"], "decimal128(38, 2)") });
  const of = (expr) => table.select(expr).column(0).toArray();
  assert.deepEqual(of(d.rollingSumBy("n", "2i")), [`${big}.01`, `${"9".repeat(29)}8.99`, "-0.02", "0.10"]);
  assert.deepEqual(of(d.rollingMinBy("n", "2i")), [`${big}.01`, "-0.02", "-0.02", "0.10"]);
  assert.deepEqual(bh.array([1e300, 1, 2, 3]).rollingVar(2).toArray().slice(2), [0.5, 0.5]);
});

test("wrong arguments are named", () => {
  const table = bh.table(columns);
  assert.throws(() => v.rollingStd("7d"), /rollingStdBy\("date", "7d"\)/);
  assert.throws(() => v.rollingMeanBy("t", 7), /7 is not an interval/);
  assert.throws(() => table.select(v.rollingMeanBy("n", "7d")), /int64, so give the window in its steps/);
  assert.throws(() => table.select(v.rollingMeanBy("t", "7i")), /give the window as a time/);
  assert.throws(() => table.select(v.rollingMeanBy("t", "-1d")), /longer than zero/);
  assert.throws(() => v.ewmMean(20), /by name/);
  assert.throws(() => v.ewmMean({ span: 3, alpha: 0.5 }), /needs one of com, span/);
  assert.throws(() => v.ewmMean({ span: 0.5 }), /span cannot be 0.5/);
  assert.throws(() => v.rank({ method: "dense", tiebreaker: "min" }), /no option "tiebreaker"/);
});
