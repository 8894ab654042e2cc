import assert from "node:assert/strict";
import * as bh from "broadhead";
import { col } from "broadhead";
import { test } from "vitest";
import { snakeCase } from "#src/functions/options.js";
import { agreesWithPolars, randomTable } from "./oracle.js";

const HOUR = 3_600_000;
const t = randomTable(11, 60, {
  n: ["int32", 70, (n) => n - 20, 0],
  // Around the day on which New York's clocks went forward.
  zoned: ["timestamp[ms, tz=America/New_York]", 300, (n) => Date.UTC(2024, 2, 5) + n * HOUR, 0],
  day: ["date32", 400, (n) => new Date(Date.UTC(2019, 10, 7) + n * 24 * HOUR), 0],
  g: ["int64", 3],
  v: ["int64", 1000, (n) => n, 0],
});

/** Only Polars needs the rows sorted. */
function windows(index, options, traits = { onlyCpu: true }) {
  const keywords = Object.entries(options).map(
    ([name, value]) => `${snakeCase(name)}=${value === true ? "True" : JSON.stringify(value)}`,
  );
  return [
    (t) => t.groupByDynamic(index, options).agg(col("v").sum()),
    `t.sort("${index}").group_by_dynamic("${index}", ${keywords}).agg(pl.col("v").sum())`,
    traits,
  ];
}

const includeBoundaries = true;

agreesWithPolars("groupByDynamic groups by windows", { t }, [
  windows("n", { every: "7i", includeBoundaries }),
  ...["left", "right", "both", "none"].flatMap((closed) => [
    windows("n", { every: "4i", closed }),
    windows("n", { every: "4i", period: "9i", offset: "-6i", closed }),
  ]),
  windows("n", { every: "5i", period: "2i", offset: "13i", label: "right" }),
  windows("n", { every: "5i", period: "8i", startBy: "datapoint", closed: "right", groupBy: "g", label: "datapoint" }),
  windows("zoned", { every: "1d", includeBoundaries, groupBy: "g" }),
  windows("zoned", { every: "1d", period: "2d3h", offset: "6h", includeBoundaries }, {}),
  ...["30m", "6h", "3d"].map((every) => windows("zoned", { every, includeBoundaries })),
  ...["3d", "7d", "1w", "2w", "1mo", "5mo", "3y"].map((every) => windows("day", { every, includeBoundaries })),
  windows("day", { every: "1mo", period: "1q", offset: "14d", closed: "right", includeBoundaries }),
  windows("day", { every: "1d", period: "1mo" }),
  ...["monday", "sunday"].map((startBy) => windows("day", { every: "2w", startBy, groupBy: "g" })),
]);

test("the rows without a time are a window of their own, which comes first", () => {
  const t = bh.table({ at: [null, 5, 1, null] });
  for (const closed of ["left", "right"]) {
    const counts = t.groupByDynamic("at", { every: 4, closed }).agg({ n: bh.countAll() });
    assert.deepEqual(counts.toArray().map(Object.values), [
      [null, 2n],
      [0n, 1n],
      [4n, 1n],
    ]);
  }
});

test("months that start on the 31st leave no day out", () => {
  const t = bh.table({ day: bh.array(["2020-01-31", "2020-03-30", "2020-03-31"], "date32") });
  const months = t.groupByDynamic("day", { every: "1mo", startBy: "datapoint" }).agg({ n: bh.countAll() });
  assert.deepEqual(months.column("day").cast("string").toArray(), ["2020-01-31", "2020-02-29", "2020-03-31"]);
});
