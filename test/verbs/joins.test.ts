import assert from "node:assert/strict";
import * as bh from "broadhead";
import { col } from "broadhead";
import { test } from "vitest";
import { agreesWithPolars, randomTable } from "./oracle.js";

const onlyCpu = { onlyCpu: true };
const side = (seed, rows, groups) =>
  randomTable(seed, rows, {
    at: ["int64", 60, (n) => (n === 59 ? 1e12 : n * 3 - 50)],
    g: ["int64", groups],
    s: ["string", groups, (n) => `text ${n}`],
    x: ["float64", 40, (n) => (n === 0 ? Number.NaN : n / 4 - 3)],
    time: ["timestamp[ms]", 90, (n) => n * 600_000],
  }).withRowIndex("n");
const [t, u] = [side(6, 70, 5), side(7, 50, 4)];

/** Polars needs both sides sorted, so they are sorted for it, and its result is put back in order. */
function asof(on, options, text, traits = onlyCpu) {
  const sorted = (name) => `${name}.sort("${on}", maintain_order=True)`;
  return [
    (t, u) => t.joinAsof(u, on, options),
    `${sorted("t")}.join_asof(${sorted("u")}, on="${on}", check_sortedness=False, ${text}).sort("n")`,
    traits,
  ];
}

agreesWithPolars("joinAsof finds the closest row", { t, u }, [
  asof("at", {}, "", {}),
  asof("at", { strategy: "nearest", by: "g", tolerance: 9 }, 'strategy="nearest", by="g", tolerance=9', {}),
  asof("x", { strategy: "forward", tolerance: 0.25 }, 'strategy="forward", tolerance=0.25', {}),
  ...["backward", "forward", "nearest"].map((strategy) =>
    asof("at", { strategy, allowExactMatches: false }, `strategy="${strategy}", allow_exact_matches=False`),
  ),
  // Rows in order reuse the search of the row before.
  ...["backward", "forward"].map((strategy) => [
    (t, u) => t.dropNulls("at").sort("at").joinAsof(u.head(20), "at", { strategy }),
    `t.drop_nulls("at").sort("at", maintain_order=True).join_asof(u.head(20).sort("at", maintain_order=True), on="at", strategy="${strategy}")`,
  ]),
  asof("time", { by: ["s", "g"], tolerance: "2h30m" }, 'by=["s", "g"], tolerance="2h30m"'),
  asof("s", { coalesce: false, suffix: "2" }, 'coalesce=False, suffix="2"'),
  [
    (t, u) =>
      t
        .sort("at")
        .joinAsof(u.sort("at").select({ when: col("at"), h: col("g") }, "n"), {
          leftOn: "at",
          rightOn: "when",
          byLeft: "g",
          byRight: "h",
        })
        .filter(col("x").gt(0), col("n_right").gt(9))
        .head(9),
    `t.sort("at", nulls_last=True, maintain_order=True).join_asof(
      u.sort("at", maintain_order=True).select(when="at", h="g", n="n"),
      left_on="at", right_on="when", by_left="g", by_right="h", check_sortedness=False
    ).filter(pl.col("x") > 0, pl.col("n_right") > 9).head(9)`,
    onlyCpu,
  ],
]);

test("the nearest float is never a NaN, though Polars may take it", () => {
  const right = bh.table({ at: [-0.5, 6.5, Number.NaN], row: ["a", "b", "c"] });
  const nearest = bh.table({ at: [2.75, 3, 99, Number.NaN] }).joinAsof(right, "at", { strategy: "nearest" });
  assert.deepEqual(nearest.column("row").toArray(), ["a", "b", "b", "c"]);
});

test("joinAsof compares keys of unlike types, and joins a table to itself", () => {
  const days = bh.table({ at: bh.array(["2024-01-01", "2024-01-03"], "date32"), rate: [1.5, 2.5] });
  const times = bh.table({ at: bh.array(["2024-01-02T23:59:59", "2024-01-03T00:00:00"], "timestamp[s]") });
  assert.deepEqual(times.joinAsof(days, "at").column("rate").toArray(), [1.5, 2.5]);
  assert.deepEqual(days.joinAsof(days, "at", { allowExactMatches: false }).column("rate_right").toArray(), [null, 1.5]);
  const ends = bh.table({ at: [-(2n ** 63n), 2n ** 63n - 1n], end: ["low", "high"] });
  const nearest = bh.table({ at: [-1, 0] }).joinAsof(ends, "at", { strategy: "nearest" });
  assert.deepEqual(nearest.column("end").toArray(), ["low", "high"]);
});

const points = randomTable(8, 60, {
  p: ["int64", 300],
  x: ["float64", 99, (n) => (n ? n / 2 : Number.NaN)],
}).withRowIndex("n");
const spans = randomTable(9, 50, {
  a: ["int64", 300],
  w: ["int64", 12],
  y: ["float64", 99, (n) => (n > 2 ? n / 2 : Number.NaN)],
})
  .withColumns({ b: col("a").add(col("w")) })
  .withRowIndex("m");
const [p, a, b, x, y] = ["p", "a", "b", "x", "y"].map((name) => col(name));
const IN_ORDER = '.sort("n", "m", nulls_last=True)';
const WITHIN = "pl.col.p >= pl.col.a, pl.col.p < pl.col.b";

agreesWithPolars("joinWhere pairs the rows that meet inequalities", { t: points, u: spans }, [
  [(t, u) => t.joinWhere(u, p.ge(a), p.lt(b)), `t.join_where(u, ${WITHIN})${IN_ORDER}`],
  [(t, u) => u.joinWhere(t, p.ge(a), p.lt(b)), `u.join_where(t, ${WITHIN}).sort("m", "n")`],
  ...["left", "right", "full"].map((how) => [
    (t, u) => t.joinWhere(u, p.ge(a), p.lt(b), { how }),
    `t.join_where(u, ${WITHIN}, how="${how}")${IN_ORDER}`,
    { onlyCpu: how !== "left" },
  ]),
  ...[
    ...["semi", "anti"].map((how) => [
      (t, u) => t.joinWhere(u, p.ge(a), p.lt(b), { how }),
      `t.join(t.join_where(u, ${WITHIN}), on="n", how="${how}", maintain_order="left")`,
    ]),
    [(t, u) => t.joinWhere(u, p.gt(a)), `t.join_where(u, pl.col.p > pl.col.a)${IN_ORDER}`],
    [
      (t, u) => t.joinWhere(u, p.gt(a), x.le(y), { maintainOrder: false }).sort("n", "m"),
      `t.join(u, how="cross").filter(pl.col.p > pl.col.a, pl.col.x <= pl.col.y)${IN_ORDER}`,
    ],
    [
      (t, u) => t.joinWhere(u, x.isBetween(y.sub(0.5), y.add(0.5))),
      `t.join(u, how="cross").filter(pl.col.x.is_between(pl.col.y - 0.5, pl.col.y + 0.5))${IN_ORDER}`,
    ],
  ].map((each) => [...each, onlyCpu]),
]);

test("a join on inequalities searches for its pairs, whatever the keys' types", () => {
  const searches = (query) => query.plan().match(/searches by (.*)/)?.[1];
  assert.equal(searches(points.joinWhere(spans, p.ge(a), x.lt(y), x.ge(y))), "p >= a, x <= y, x >= y");
  const numbers = Array.from({ length: 40 }, (_, n) => (n * 7) % 40);
  for (const [left, right, make] of [
    ["int32", "int64", (n) => n - 9],
    ["string", "string", (n) => String(n).padStart(2, "0")],
    ["decimal128(9, 2)", "decimal128(9, 2)", String],
    ["date32", "timestamp[ms]", (n) => new Date(n * 86_400_000)],
  ]) {
    const column = (step, type) =>
      bh.array(
        numbers.map((n) => make(n + step)),
        type,
      );
    const spans = bh.table({ m: numbers, a: column(0, right), b: column(1, right) });
    const pairs = bh.table({ n: numbers, p: column(0, left) }).joinWhere(spans, p.ge(a), p.lt(b));
    assert.equal(searches(pairs), "p >= a, p <= b");
    assert.deepEqual(pairs.column("m").toArray().map(Number), numbers);
  }
});

test("join takes its options after its keys", () => {
  const [left, right] = [bh.table({ k: [1, 2] }), bh.table({ k: [2], v: ["x"] })];
  assert.deepEqual(left.join(right, "k", { how: "left" }).column("v").toArray(), [null, "x"]);
});
