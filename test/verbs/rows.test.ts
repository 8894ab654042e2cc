import assert from "node:assert/strict";
import * as bh from "broadhead";
import { col } from "broadhead";
import { test } from "vitest";
import { testOnDevices } from "../support/engine.js";
import { agreesWithPolars, randomTable } from "./oracle.js";

const cs = bh.selectors;
const onlyCpu = { onlyCpu: true };
const t = randomTable(1, 90, {
  k: ["int64", 40],
  s: ["string", 3, (n) => `text ${n}`],
  x: ["float64", 9, (n) => n / 2, 0.5],
});

agreesWithPolars("unique keeps the first, the last or none of some equal rows", { t }, [
  [(t) => t.unique("k", { keep: "any" }), 't.unique("k", keep="first", maintain_order=True)', onlyCpu],
  [(t) => t.unique("k", { keep: "last" }), 't.unique("k", keep="last", maintain_order=True)'],
  [(t) => t.unique({ subset: "k", keep: "none" }), 't.unique("k", keep="none", maintain_order=True)'],
  [(t) => t.unique({ keep: "last" }), 't.unique(keep="last", maintain_order=True)', onlyCpu],
  [
    (t) => t.unique("k", { keep: "none" }).filter(col("x").gt(1)),
    't.unique("k", keep="none", maintain_order=True).filter(pl.col("x") > 1)',
    onlyCpu,
  ],
]);

agreesWithPolars("rows are numbered, counted and taken from the end", { t }, [
  [(t) => t.withRowIndex(), "t.with_row_index()"],
  [
    (t) => t.dropNulls("x").withRowIndex("n", 7).dropNulls("k").head(20),
    't.drop_nulls("x").with_row_index("n", 7).drop_nulls("k").head(20)',
  ],
  [
    (t) => t.withRowIndex().join(t.head(3), { on: "k", how: "semi" }),
    't.with_row_index().join(t.head(3), "k", how="semi", maintain_order="left")',
    onlyCpu,
  ],
  ...[0, 1, 60, 200, -70].map((n) => [(t) => t.tail(n), `t.tail(${n})`]),
  [(t) => t.valueCounts("s"), 't.group_by("s", maintain_order=True).agg(count=pl.len().cast(pl.Int64))', onlyCpu],
  [
    (t) => t.valueCounts("s", { sort: true, normalize: true }),
    't["s"].value_counts(sort=True, normalize=True)',
    onlyCpu,
  ],
]);

const kinds = randomTable(2, 40, {
  i: ["int32", 9, (n) => n - 6, 0.5],
  x: ["float64", 9, (n) => n / 2, 0.5],
  s: ["string", 3, (n) => `text ${n}`, 0.5],
  b: ["bool", 2, (n) => n > 0, 0.5],
  d: ["date32", 9, (n) => new Date(n * 86_400_000), 0.5],
});
const withoutText = (t) => t.drop("s", "b");

agreesWithPolars("nulls are dropped and filled", { t: kinds }, [
  [(t) => t.dropNulls(), "t.drop_nulls()", onlyCpu],
  [(t) => t.dropNulls(cs.numeric()), "t.drop_nulls(cs.numeric())"],
  [(t) => t.fillNull(0), "t.fill_null(0)"],
  [(t) => t.fillNull({ strategy: "forward", limit: 1 }), 't.fill_null(strategy="forward", limit=1)'],
  ...[
    [(t) => t.fillNull(0.5), "t.fill_null(0.5)"],
    [(t) => t.fillNull("none"), 't.fill_null("none")'],
    [(t) => t.fillNull(false), "t.fill_null(False)"],
    [(t) => t.fillNull(new Date("2020-02-29")), "t.fill_null(datetime.date(2020, 2, 29))"],
    [(t) => t.select("i", "x").fillNull(col("x").max()), 't.select("i", "x").fill_null(pl.col("x").max())'],
    [(t) => t.fillNull({ strategy: "backward", limit: 2 }), 't.fill_null(strategy="backward", limit=2)'],
    ...["forward", "backward", "min", "max", "zero"].map((strategy) => [
      (t) => t.fillNull({ strategy }),
      `t.fill_null(strategy="${strategy}")`,
    ]),
    ...["mean", "one"].map((strategy) => [
      (t) => withoutText(t).fillNull({ strategy }),
      `t.drop("s", "b").fill_null(strategy="${strategy}")`,
    ]),
  ].map((each) => [...each, onlyCpu]),
]);

test("fillNull keeps a decimal column's type, and fills a categorical one", () => {
  const prices = bh.table({ p: bh.array(["1.50", null, "2.00"], "decimal128(10, 2)") });
  const filled = (...given) => prices.fillNull(...given).column("p");
  for (const [given, value] of [
    [0, "0.00"],
    [{ strategy: "mean" }, "1.75"],
    [{ strategy: "one" }, "1.00"],
  ]) {
    assert.deepEqual([filled(given).at(1), bh.typeName(filled(given).type)], [value, "decimal128(10, 2)"]);
  }
  const sky = bh.table({ sky: bh.array(["sun", null]).dictionaryEncode() });
  assert.deepEqual(sky.fillNull("fog").column("sky").toArray(), ["sun", "fog"]);
});

agreesWithPolars(
  "columns are renamed, and picked by selectors",
  { t: kinds.rename({ i: "low_i", x: "low_x" }) },
  [
    [(t) => t.rename({ s: "b", b: "s" }), 't.rename({"s": "b", "b": "s"})'],
    [(t) => t.rename((name) => name.toUpperCase()), "t.rename(str.upper)"],
    [(t) => t.rename({ none: "z", d: "e" }, { strict: false }), 't.rename({"none": "z", "d": "e"}, strict=False)'],
    [(t) => t.drop("none", cs.temporal(), { strict: false }), 't.drop("none", cs.temporal(), strict=False)'],
    [(t) => t.select(cs.matches(/^.$/g), cs.startsWith("low")), 't.select(cs.matches("^.$"), cs.starts_with("low"))'],
    [(t) => t.select(cs.string().union(cs.endsWith("_x"))), 't.select(cs.string() | cs.ends_with("_x"))'],
    [(t) => t.select(cs.numeric().intersection(cs.contains("i"))), 't.select(cs.numeric() & cs.contains("i"))'],
    [(t) => t.select(cs.exclude("s", cs.float())), 't.select(cs.exclude("s", cs.float()))'],
    [
      (t) => t.select(cs.byName("d", "s"), cs.byDtype("bool")),
      't.select(cs.by_name("d", "s"), cs.by_dtype(pl.Boolean))',
    ],
    [
      (t) => t.withColumns(cs.numeric().mul(cs.numeric())),
      "t.with_columns(cs.numeric().as_expr() * cs.numeric().as_expr())",
    ],
    [(t) => t.sort(cs.numeric()), "t.sort(cs.numeric(), nulls_last=True, maintain_order=True)"],
    [
      (t) => t.groupBy(cs.integer()).agg(cs.numeric().max()),
      "t.group_by(cs.integer(), maintain_order=True).agg(cs.numeric().max())",
    ],
  ].map((each) => [...each, onlyCpu]),
);

const numbers = bh.table({ n: Int32Array.from({ length: 1000 }, (_, n) => n) });
const drawn = (table, ...given) =>
  table
    .sample(...given)
    .column("n")
    .toArray();
const ascending = (values) => values.toSorted((a, b) => a - b);

testOnDevices("a seed gives one sample, however the rows are cut", () => {
  const inBatches = bh.concat([numbers.slice(0, 7), numbers.slice(7, 600), numbers.slice(607)]);
  for (const withReplacement of [false, true]) {
    const options = { seed: 5, withReplacement };
    const rows = drawn(numbers, 200, options);
    assert.deepEqual(
      rows,
      bh.withDevice("cpu", () => drawn(numbers, 200, options)),
    );
    assert.deepEqual(drawn(inBatches, 200, options), rows);
    assert.deepEqual(drawn(inBatches, { fraction: 0.2009, ...options }), rows);
    assert.deepEqual([rows.length, new Set(rows).size < 200, rows], [200, withReplacement, ascending(rows)]);
    const shuffled = drawn(numbers, 200, { ...options, shuffle: true });
    assert.notDeepEqual(shuffled, rows);
    assert.deepEqual(ascending(shuffled), rows);
  }
  assert.deepEqual([drawn(numbers, 0), drawn(numbers.head(0), { fraction: 1 })], [[], []]);
});

test("every row is as likely to be sampled as any other", () => {
  for (const withReplacement of [false, true]) {
    const counts = Array(10).fill(0);
    for (let seed = 0; seed < 300; seed++)
      for (const n of drawn(numbers.head(10), 3, { seed, withReplacement })) counts[n]++;
    // With 9 degrees of freedom, chi-squared passes 27.9 once in a thousand times.
    assert.ok(counts.reduce((sum, count) => sum + (count - 90) ** 2 / 90, 0) < 27.9, String(counts));
  }
  assert.notDeepEqual(drawn(numbers, 20), drawn(numbers, 20));
});
