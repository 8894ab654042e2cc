// What the optimiser makes of ordinary queries. pipelines.test.ts checks that it changes no answer.

import assert from "node:assert/strict";
import * as bh from "broadhead";
import { test } from "vitest";

const { col } = bh;
const numbers = (length, valueAt) => Int32Array.from({ length }, (_, row) => valueAt(row));
const sales = bh.table({
  shop: numbers(40_000, (row) => row % 400),
  item: numbers(40_000, (row) => row % 50),
  units: numbers(40_000, (row) => row % 7),
  note: numbers(40_000, (row) => row),
});
const shops = bh.table({
  shop: numbers(400, (n) => n),
  town: numbers(400, (n) => n % 20),
  phone: numbers(400, (n) => n),
});
const items = bh.table({ item: numbers(50, (n) => n), price: numbers(50, (n) => n) });
const totals = () => sales.groupBy("shop").agg({ total: col("units").sum() });

/** The plan's lines below its result, without their indents and the numbers that tell like-named columns apart. */
const stepsOf = (query) =>
  query
    .plan()
    .replace(/#\d+/g, "")
    .split("\n")
    .slice(1)
    .map((line) => line.trim());

test("joins build on their small sides, whose filters and keys reach the sources, and unused columns are not read", () => {
  const joined = shops.join(sales, "shop").join(items, "item").filter(col("town").eq(3));
  assert.deepEqual(
    stepsOf(
      joined
        .groupBy("price")
        .agg({ units: col("units").sum() })
        .sort("price"),
    ),
    [
      "Sort by price",
      "Aggregate units = sum(units) by [price] (any order)",
      "Join inner on item = item (keys 2); build right (any order)",
      "Join inner on shop = shop (keys 1); build right (any order)",
      "Filter shop in keys 1, item in keys 2",
      "Table of 40000 rows [shop, item, units]",
      "Filter equal(town, 3)",
      "Table of 400 rows [shop, town]",
      "Table of 50 rows [item, price]",
    ],
  );
});

test("a grouping that is written twice is computed once", () => {
  const steps = stepsOf(totals().join(totals().agg({ most: col("total").max() }), { how: "cross" }));
  assert.equal(steps.filter((step) => step.startsWith("Table of")).length, 1);
  assert.equal(steps.filter((step) => step.startsWith("Reuse shared 1")).length, 2);
});

test("a condition on a key goes below the grouping, one on a total stays above, and a sorted head is a top-k", () => {
  assert.deepEqual(stepsOf(totals().filter(col("shop").lt(3), col("total").gt(5)).sort("total").head(2)), [
    "Top 2 by total",
    "Filter greater(total, 5)",
    "Aggregate total = sum(units) by [shop]",
    "Filter less(shop, 3)",
    "Table of 40000 rows [shop, units]",
  ]);
});

test("a condition that can fail does not see the rows that a join drops", () => {
  const known = bh.table({ units: numbers(6, (n) => n + 1) });
  const query = sales.join(known, "units").filter(bh.lit(12).divide(col("units")).gt(5));
  assert.equal(query.numRows, sales.filter(col("units").isIn([1, 2])).numRows);
});

test("a sort of sorted rows is one sort, whose ties keep the earlier order", () => {
  const query = sales
    .sort("note", { descending: true })
    .withColumns({ twice: col("units").mul(2) })
    .sort("twice")
    .head(2);
  assert.deepEqual(
    stepsOf(query).filter((step) => /^(Sort|Top)/.test(step)),
    ["Top 2 by twice, note descending"],
  );
  assert.deepEqual(query.column("note").toArray(), [39_998, 39_991]);
});

test("the order of joined rows is restored below a grouping only if the sort above has ties", () => {
  const backwards = shops
    .filter(col("shop").modulo(50).lt(5))
    .sort("shop", { descending: true })
    .select("shop", "town");
  const known = bh.table(backwards.toArrow());
  const totalsOf = (value) => known.join(sales, "shop").groupBy("shop").agg({ total: value.sum() });
  const skipsSort = (query) => !query.explain().includes("radix");
  const shopsOf = (query) => query.column("shop").toArray();

  const untied = totalsOf(col("note")).sort("total").head(3);
  assert.ok(stepsOf(untied).includes("Sort by row, row; only if the sort above has ties"));
  assert.ok(skipsSort(untied));
  assert.deepEqual(shopsOf(untied), [0, 1, 2]);

  // The groups come as the left table has them, which is the reverse of the order in which they are found.
  const tied = totalsOf(col("item"));
  assert.ok(!skipsSort(tied.sort("total")));
  assert.deepEqual(shopsOf(tied.sort("total")).slice(0, 3), [350, 300, 250]);
  // Here only the row after the last one ties with it.
  assert.deepEqual(shopsOf(tied.sort("total").head(1)), [350]);
});
