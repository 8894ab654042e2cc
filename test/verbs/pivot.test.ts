import assert from "node:assert/strict";
import * as bh from "broadhead";
import { col } from "broadhead";
import { test } from "vitest";
import { agreesWithPolars, randomTable } from "./oracle.js";

const t = randomTable(10, 60, {
  i: ["int64", 12],
  k: ["string", 4, (n) => `text ${n}`],
  j: ["int64", 3, (n) => n + 9, 0],
  v: ["int64", 50],
  x: ["float64", 3, (n) => n / 2],
});
const [onlyCpu, onTables] = [{ onlyCpu: true }, { onlyCpu: true, onlyTables: true }];
const LABELS = ["text 2", null, "absent", "text 0"];
const LISTED = '"k", ["text 2", None, "absent", "text 0"], index="i", values="v"';
const listed = (t, aggregateFunction) => t.pivot("k", LABELS, { index: "i", values: "v", aggregateFunction });

agreesWithPolars("pivot makes a column of each label", { t }, [
  [(t) => listed(t, "sum"), `t.pivot(${LISTED}, aggregate_function="sum")`],
  [
    (t) => t.unique("i", "k").pivot("k", { index: "i", values: ["v", "x"] }),
    't.unique(["i", "k"], keep="first", maintain_order=True).pivot("k", index="i", values=["v", "x"])',
    { onlyTables: true },
  ],
  ...["first", "last", "min", "max", "mean", "median"].map((name) => [
    (t) => listed(t, name),
    `t.pivot(${LISTED}, aggregate_function="${name}")`,
    onlyCpu,
  ]),
  [(t) => listed(t, "len"), `t.pivot(${LISTED}, aggregate_function="len").cast({pl.UInt32: pl.Int64})`, onlyCpu],
  [
    (t) => listed(t, bh.element().count().add(1)).filter(col("null").gt(1)).drop("text 2"),
    `t.pivot(${LISTED}, aggregate_function=pl.element().count().cast(pl.Int64) + 1).filter(pl.col("null") > 1).drop("text 2")`,
    onlyCpu,
  ],
  [
    (t) =>
      t
        .select("j", "v")
        .pivot("j", [11, 9], { values: "v", aggregateFunction: "sum", columnNaming: "combine", separator: "." }),
    't.select("j", "v").pivot("j", [11, 9], values="v", aggregate_function="sum", column_naming="combine", separator=".")',
    onlyCpu,
  ],
  ...[["j"], ["x"], ["k", "j"]].map((on) => [
    (t) => t.dropNulls("k").pivot(on, { index: "i", values: "v", aggregateFunction: "max", sortColumns: true }),
    `t.drop_nulls("k").pivot(${JSON.stringify(on)}, index="i", values="v", aggregate_function="max", sort_columns=True)`,
    onTables,
  ]),
]);

test("pivot takes categorical labels, and labels as a Column", () => {
  const sky = bh.table({
    sky: bh.array(["sun", "fog", "sun"]).dictionaryEncode(),
    v: bh.array(["1.5", "2", "3"], "decimal128(5, 1)"),
  });
  const options = { values: "v", aggregateFunction: "sum" };
  assert.deepEqual(sky.pivot("sky", options).toArray(), [{ sun: "4.5", fog: "2.0" }]);
  assert.deepEqual(sky.pivot("sky", bh.array(["hail", "fog"]), options).toArray(), [{ hail: "0.0", fog: "2.0" }]);
});
