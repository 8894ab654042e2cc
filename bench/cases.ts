// The benchmark's cases, and Broadhead's query for each. The peers' queries are in peers/, under the same names.

import { call, col, type Table } from "broadhead";

/** Gives a Table, a Column or a plain value. */
export type Query = (...tables: Table[]) => unknown;

export interface Case {
  readonly name: string;
  /** The columns of each table, by their names in peers/data.py. */
  readonly tables: readonly string[][];
  readonly run: Query;
  /** How results are compared: row by row, in any order, or by what the indices select. */
  readonly order: "rows" | "any" | "indices";
  /** The traffic for each row that a single pass cannot avoid, read plus written. */
  readonly bytes?: number;
}

type Traits = Partial<Pick<Case, "order" | "bytes">>;

function benchmark(name: string, tables: string, run: Query, { order = "rows", bytes }: Traits = {}): Case {
  return { name, tables: tables.split(" | ").map((names) => names.split(", ")), run, order, bytes };
}

const ANY: Traits = { order: "any" };
const INDICES: Traits = { order: "indices" };

/** A function of the first columns of the table. */
const calling =
  (name: string, options?: Record<string, unknown>): Query =>
  (t) =>
    call(
      name,
      t.columnNames.map((column) => t.column(column)),
      options,
    );
/** The peers give their groups in no order either. */
const sumBy: Query = (t) =>
  t.groupBy(t.columnNames[0], { maintainOrder: false }).agg({ sum: col(t.columnNames[1]).sum() });
const fused: Query = (t) => t.filter(col("a").greater(499)).agg({ sum: col("a").multiply(col("b")).sum() });

const kernels = [
  benchmark("sum", "a", (t) => t.column("a").sum(), { bytes: 8 }),
  benchmark("sum with nulls", "nulls.a", (t) => t.column("a").sum(), { bytes: 8.125 }),
  benchmark("sum float64", "x", (t) => t.column("x").sum(), { bytes: 8 }),
  benchmark("extremes", "a", (t) => t.agg({ min: col("a").min(), max: col("a").max() }), { bytes: 8 }),
  benchmark("compare", "a", (t) => t.column("a").greater(499), { bytes: 8.125 }),
  benchmark("compare with nulls", "nulls.a", (t) => t.column("a").greater(499), { bytes: 8.125 }),
  benchmark("multiply", "a", (t) => t.column("a").multiply(3), { bytes: 16 }),
  benchmark("cast", "a", calling("cast", { targetType: "float64" }), { bytes: 16 }),
  benchmark("filter", "a, keep", calling("filter")),
  benchmark("filter with nulls", "nulls.a, keep", calling("filter")),
  benchmark("take", "a | index", (t, u) => t.column("a").take(u.column("index"))),
  benchmark("fused filter, multiply, sum", "a, b", fused, { bytes: 16 }),
  benchmark("fused, with nulls", "nulls.a, b", fused, { bytes: 16.125 }),
  benchmark("cumulative sum", "a", calling("cumulative_sum")),
  benchmark("ln", "x", calling("ln"), { bytes: 16 }),
  benchmark("sin", "x", calling("sin"), { bytes: 16 }),
];

const sorts = [
  benchmark("argsort int64", "wide.a", calling("array_sort_indices"), INDICES),
  benchmark("argsort float64", "x", calling("array_sort_indices"), INDICES),
  benchmark("argsort strings", "text", calling("array_sort_indices"), INDICES),
  benchmark(
    "argsort two keys",
    "1e3.k, x",
    (t) =>
      call("sort_indices", [t], {
        sortKeys: [
          ["k", "ascending"],
          ["x", "ascending"],
        ],
      }),
    INDICES,
  ),
  benchmark("top 100", "x", (t) => t.sort("x", { descending: true }).head(100), ANY),
  benchmark("median", "x", calling("quantile", { q: 0.5 })),
  benchmark("rank", "x", calling("rank")),
  benchmark("rolling max", "x", calling("rolling_max", { window: 100, minPeriods: 1 })),
  benchmark("rolling mean by time", "sorted.time, x", (t) => t.select(col("x").rollingMeanBy("time", "1d"))),
  benchmark("rolling max by time", "sorted.time, x", (t) => t.select(col("x").rollingMaxBy("time", "90d"))),
  benchmark("running sum by group", "1e3.k, a", (t) => t.select(col("a").cumulativeSum().over("k"))),
];

const groups = [
  benchmark(
    "tour: filter, group by airport",
    "origin, delay",
    (t) =>
      t
        .filter(col("delay").greater(15))
        .groupBy("origin")
        .agg({ late: col("delay").count(), mean: col("delay").mean() }),
    ANY,
  ),
  benchmark("unique", "1e7.k", calling("unique"), ANY),
  benchmark("value_counts", "1e5.k", calling("value_counts"), ANY),
  ...[
    ["1e3", "1,000"],
    ["1e5", "100,000"],
    ["1e7", "10M"],
    ["skewed", "100,000 skewed"],
  ].flatMap(([size, label]) => [
    benchmark(`group sum, ${label} int keys`, `${size}.k, a`, sumBy, ANY),
    benchmark(`group sum, ${label} string keys`, `${size}.s, a`, sumBy, ANY),
  ]),
  benchmark("group sum, 100,000 sparse int keys", "sparse.k, a", sumBy, ANY),
  // Hostile keys, to set beside the ordinary ones with as many groups.
  benchmark("group sum, all-equal string keys", "equal.s, a", sumBy, ANY),
  benchmark("group sum, all-distinct wide keys", "wide.a as k, a", sumBy, ANY),
  benchmark("group sum, 100,000 keys that differ in their high bits", "high.k, a", sumBy, ANY),
  benchmark("group sum, 1,000 string keys and one very long", "long.s, a", sumBy, ANY),
  benchmark("group sum, 1,000 int keys, float64", "1e3.k, x", sumBy, ANY),
  // In Polars, a group of nulls sums to 0.
  benchmark(
    "group sum, 1,000 int keys, with nulls",
    "nulls.k, nulls.a",
    (t) => t.groupBy("k").agg({ sum: col("a").sum({ minCount: 0 }) }),
    ANY,
  ),
  benchmark("group variance", "1e3.k, x", (t) => t.groupBy("k").agg({ variance: col("x").variance() }), ANY),
  benchmark("join", "probe.k, a | build.k, build.x", (t, u) => t.join(u, { on: "k" }), ANY),
];

const pivotOf =
  (aggregateFunction?: "sum"): Query =>
  (t) =>
    t.pivot("s", { index: "k", values: "a", aggregateFunction, sortColumns: true });

const reshaping = [
  benchmark("as-of join", "trades.at, a | quotes.at, build.x", (t, u) => t.joinAsof(u, "at")),
  benchmark("as-of join, by 1,000 int keys", "trades.at, 1e3.k, a | quotes.at, quotes.k, build.x", (t, u) =>
    t.joinAsof(u, "at", { by: "k" }),
  ),
  benchmark(
    "join to intervals",
    "probe.k, a | spans.start, spans.end",
    (t, u) => t.joinWhere(u, col("k").ge(col("start")), col("k").lt(col("end"))),
    ANY,
  ),
  benchmark("pivot, sums of 12 labels", "1e5.k, 12.s, a", pivotOf("sum"), ANY),
  benchmark("pivot, a row for each cell", "cells.k, cells.s, a", pivotOf(), ANY),
  benchmark("explode", "lists.k, lists.items", (t) => t.explode("items")),
];

const stringsAndTime = [
  benchmark("contains", "text", calling("match_substring", { pattern: "kato" })),
  benchmark("regex match", "text", calling("match_substring_regex", { pattern: "k[aeiou]+t.*[0-9]" })),
  benchmark("upper", "text", calling("utf8_upper")),
  benchmark("year", "time", calling("year"), { bytes: 16 }),
  benchmark("strftime", "time", calling("strftime", { format: "%Y-%m-%d %H:%M" })),
  benchmark("strptime", "time.text", calling("strptime", { format: "%Y-%m-%d %H:%M:%S", unit: "us" })),
  benchmark("assume_timezone", "day.time", calling("assume_timezone", { timezone: "America/New_York" })),
];

// The questions of db-benchmark (h2oai, duckdblabs).

const [v1, v2, v3] = ["v1", "v2", "v3"].map((name) => col(name));
const IDS = ["id1", "id2", "id3", "id4", "id5", "id6"];
const groupQueries: Query[] = [
  (t) => t.groupBy("id1").agg({ v1: v1.sum() }),
  (t) => t.groupBy("id1", "id2").agg({ v1: v1.sum() }),
  (t) => t.groupBy("id3").agg({ v1: v1.sum(), v3: v3.mean() }),
  (t) => t.groupBy("id4").agg({ v1: v1.mean(), v2: v2.mean(), v3: v3.mean() }),
  (t) => t.groupBy("id6").agg({ v1: v1.sum(), v2: v2.sum(), v3: v3.sum() }),
  (t) => t.groupBy("id4", "id5").agg({ median: v3.approximateMedian(), sd: v3.stddev({ ddof: 1 }) }),
  (t) => t.groupBy("id3").agg({ range: v1.max().subtract(v2.min()) }),
  (t) => t.select("id6", "v3").groupBy("id6").topK(2, "v3"),
  (t) => t.groupBy("id2", "id4").agg({ r2: v1.correlation(v2).power(2) }),
  (t) => t.groupBy(...IDS).agg({ v3: v3.sum(), count: v3.count({ mode: "all" }) }),
];
const groupQuestions = groupQueries.map((run, i) =>
  benchmark(`db group q${i + 1}`, `${IDS.join(", ")}, v1, v2, v3`, run, ANY),
);

type Join = [side: string, levels: number, on: string, how: "inner" | "left"];

function joinQuestion([side, levels, on, how]: Join, i: number): Case {
  const ids = IDS.filter((_, j) => j % 3 < levels);
  const right = ids.map((id) => `${side}.${id}${id === on ? "" : ` as right_${id}`}`);
  const tables = `${IDS.map((id) => `x.${id}`).join(", ")}, x.v1 | ${right.join(", ")}, ${side}.v2`;
  return benchmark(`db join q${i + 1}`, tables, (t, u) => t.join(u, { on, how }), ANY);
}

const joins: Join[] = [
  ["small", 1, "id1", "inner"],
  ["medium", 2, "id2", "inner"],
  ["medium", 2, "id2", "left"],
  ["medium", 2, "id5", "inner"],
  ["big", 3, "id3", "inner"],
];
const joinQuestions = joins.map(joinQuestion);

export const cases: readonly Case[] = [
  ...kernels,
  ...sorts,
  ...groups,
  ...reshaping,
  ...stringsAndTime,
  ...groupQuestions,
  ...joinQuestions,
];
