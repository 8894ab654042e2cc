// Everyday queries and small edits of them, each as it is typed in Broadhead and in Polars for Python.

import { and, col, countAll, type Expr, lit, type Table, when } from "broadhead";

export type DataName = "flights" | "wide";

export interface Query {
  readonly name: string;
  readonly data: DataName;
  /** Builds the query on the table. */
  readonly build: (t: Table) => Table;
  /** A Python expression of the LazyFrame `t`, in which `c` is `pl.col`. */
  readonly polars: string;
  /** Whether the engines lay the result out differently, so that the answers cannot be compared. */
  readonly isUnchecked?: boolean;
}

const [delay, distance, origin, destination, date] = ["delay", "distance", "origin", "destination", "date"].map(
  (name) => col(name),
);
const descending = { descending: true };

const onFlights: [string, Query["build"], string][] = [
  [
    "busiest origins of late flights",
    (t) =>
      t.filter(delay.gt(15)).groupBy("origin").agg({ n: countAll(), mean: delay.mean() }).sort("n", descending).head(5),
    "t.filter(c('delay') > 15).group_by('origin').agg(n=pl.len(), mean=c('delay').mean()).sort('n', descending=True).head(5)",
  ],
  [
    "the same, with a second condition",
    (t) =>
      t
        .filter(delay.gt(15), distance.lt(800))
        .groupBy("origin")
        .agg({ n: countAll(), mean: delay.mean() })
        .sort("n", descending)
        .head(5),
    "t.filter(c('delay') > 15, c('distance') < 800).group_by('origin').agg(n=pl.len(), mean=c('delay').mean()).sort('n', descending=True).head(5)",
  ],
  [
    "the same, with more aggregates",
    (t) =>
      t
        .filter(delay.gt(15))
        .groupBy("origin")
        .agg({ n: countAll(), worst: delay.max(), miles: distance.sum(), spread: delay.std() }),
    "t.filter(c('delay') > 15).group_by('origin').agg(n=pl.len(), worst=c('delay').max(), miles=c('distance').sum(), spread=c('delay').std())",
  ],
  [
    "the same, by route",
    (t) => t.filter(delay.gt(15)).groupBy("origin", "destination").agg({ n: countAll(), mean: delay.mean() }),
    "t.filter(c('delay') > 15).group_by('origin', 'destination').agg(n=pl.len(), mean=c('delay').mean())",
  ],
  [
    "count of a filter",
    (t) => t.filter(origin.eq("SFO")).agg({ n: countAll() }),
    "t.filter(c('origin') == 'SFO').select(n=pl.len())",
  ],
  [
    "rows of a filter",
    (t) => t.filter(origin.isIn(["SFO", "OAK", "SJC"]), delay.gt(300)).drop("date"),
    "t.filter(c('origin').is_in(['SFO', 'OAK', 'SJC']), c('delay') > 300).drop('date')",
  ],
  [
    "totals",
    (t) => t.agg({ least: delay.min(), most: delay.max(), mean: delay.mean(), miles: distance.sum() }),
    "t.select(least=c('delay').min(), most=c('delay').max(), mean=c('delay').mean(), miles=c('distance').sum())",
  ],
  [
    "quantiles",
    (t) => t.agg({ median: delay.median(), p90: delay.quantile(0.9) }),
    "t.select(median=c('delay').median(), p90=c('delay').quantile(0.9, 'linear'))",
  ],
  [
    "median by group",
    (t) => t.groupBy("origin").agg({ median: delay.median() }),
    "t.group_by('origin').agg(median=c('delay').median())",
  ],
  [
    "mean by hour",
    (t) => t.groupBy({ hour: date.hour() }).agg({ mean: delay.mean() }).sort("hour"),
    "t.group_by(hour=c('date').dt.hour()).agg(mean=c('delay').mean()).sort('hour')",
  ],
  [
    "share of late flights by month and origin",
    (t) => t.groupBy({ month: date.month() }, "origin").agg({ late: delay.gt(15).mean() }),
    "t.group_by(c('date').dt.month().alias('month'), 'origin').agg(late=(c('delay') > 15).mean())",
  ],
  [
    "flights a day",
    (t) =>
      t
        .groupBy({ day: date.cast("date32") })
        .agg({ n: countAll() })
        .sort("day"),
    "t.group_by(day=c('date').dt.date()).agg(n=pl.len()).sort('day')",
  ],
  [
    "longest delays",
    (t) => t.sort("delay", descending).head(10).select("delay"),
    "t.sort('delay', descending=True).head(10).select('delay')",
  ],
  [
    "a derived column",
    (t) =>
      t
        .withColumns({ per100: delay.truediv(distance).mul(100) })
        .filter(col("per100").gt(500))
        .select("origin", "distance", "delay", "per100"),
    "t.with_columns(per100=c('delay') / c('distance') * 100).filter(c('per100') > 500).select('origin', 'distance', 'delay', 'per100')",
  ],
  [
    "categories by when",
    (t) =>
      t
        .groupBy({
          haul: when(distance.lt(500))
            .then(lit("short"))
            .when(distance.lt(1500))
            .then(lit("medium"))
            .otherwise(lit("long")),
        })
        .agg({ mean: delay.mean() }),
    "t.group_by(haul=pl.when(c('distance') < 500).then(pl.lit('short')).when(c('distance') < 1500).then(pl.lit('medium')).otherwise(pl.lit('long'))).agg(mean=c('delay').mean())",
  ],
  [
    "distinct destinations by origin",
    (t) => t.groupBy("origin").agg({ n: destination.nUnique() }),
    "t.group_by('origin').agg(n=c('destination').n_unique())",
  ],
  ["distinct routes", (t) => t.select("origin", "destination").unique(), "t.select('origin', 'destination').unique()"],
  [
    "a join with totals",
    (t) =>
      t
        .join(t.groupBy("origin").agg({ usual: delay.mean() }), "origin")
        .filter(delay.gt(col("usual").add(600)))
        .select("origin", "delay"),
    "t.join(t.group_by('origin').agg(usual=c('delay').mean()), on='origin').filter(c('delay') > c('usual') + 600).select('origin', 'delay')",
  ],
  [
    "a window",
    (t) => t.filter(delay.eq(delay.max().over("origin"))).select("origin", "delay"),
    "t.filter(c('delay') == c('delay').max().over('origin')).select('origin', 'delay')",
  ],
  [
    "a prefix and a range of dates",
    (t) =>
      t
        .filter(destination.startsWith("S"), date.ge("2001-03-01"), date.lt("2001-04-01"))
        .groupBy("destination")
        .agg({ miles: distance.mean() }),
    "t.filter(c('destination').str.starts_with('S'), c('date') >= datetime(2001, 3, 1), c('date') < datetime(2001, 4, 1)).group_by('destination').agg(miles=c('distance').mean())",
  ],
  [
    "bins",
    (t) =>
      t
        .groupBy({ bin: distance.floordiv(250) })
        .agg({ n: countAll() })
        .sort("bin"),
    "t.group_by(bin=c('distance') // 250).agg(n=pl.len()).sort('bin')",
  ],
];

const numbered = (prefix: string, count: number): string[] => Array.from({ length: count }, (_, n) => `${prefix}${n}`);
const NUMERIC = [...numbered("f", 12), ...numbered("i", 8)];
const fiftyMeans = (): Record<string, Expr> =>
  Object.fromEntries(
    numbered("m", 50).map((name, n) => [
      name,
      col(NUMERIC[n % NUMERIC.length])
        .add(n)
        .mean(),
    ]),
  );

const onWide: [string, Query["build"], string][] = [
  [
    "50 means",
    (t) => t.agg(fiftyMeans()),
    `t.select(**{f'm{n}': (c(${JSON.stringify(NUMERIC)}[n % ${NUMERIC.length}]) + n).mean() for n in range(50)})`,
  ],
  [
    "20 sums by group",
    (t) => t.groupBy("s0").agg(...NUMERIC.map((name) => col(name).sum().alias(name))),
    `t.group_by('s0').agg(c(${JSON.stringify(NUMERIC)}).sum())`,
  ],
  ["a filter", (t) => t.filter(col("f0").gt(0.5), col("b0")), "t.filter(c('f0') > 0.5, c('b0'))"],
  [
    "the same, on text",
    (t) => t.filter(and(col("f0").gt(0.5), col("s1").ne("v3"))),
    "t.filter((c('f0') > 0.5) & (c('s1') != 'v3'))",
  ],
  ["a sort by three keys", (t) => t.sort(["s0", "d0", "f1"]), "t.sort('s0', 'd0', 'f1')"],
  [
    "a group by mixed keys",
    (t) => t.groupBy("s0", "b1", "i1").agg({ n: countAll(), most: col("f2").max() }),
    "t.group_by('s0', 'b1', 'i1').agg(n=pl.len(), most=c('f2').max())",
  ],
  [
    "new columns",
    (t) =>
      t.select("i0", {
        ratio: col("f0").truediv(col("f1")),
        root: col("f2").sqrt(),
        upper: col("s0").utf8Upper(),
        year: col("d0").year(),
      }),
    "t.select('i0', ratio=c('f0') / c('f1'), root=c('f2').sqrt(), upper=c('s0').str.to_uppercase(), year=c('d0').dt.year())",
  ],
  [
    "filled nulls",
    (t) => t.withColumns({ f11: col("f11").fillNull(0), s5: col("s5").fillNull("none") }),
    "t.with_columns(f11=c('f11').fill_null(0), s5=c('s5').fill_null('none'))",
  ],
  [
    "a left join",
    (t) => t.join(t.groupBy("s0", "i1").agg({ n: countAll() }), { on: ["s0", "i1"], how: "left" }),
    "t.join(t.group_by('s0', 'i1').agg(n=pl.len()), on=['s0', 'i1'], how='left')",
  ],
  [
    "a running total by group",
    (t) => t.select("i0", { total: col("i2").cumulativeSum().over("s0") }),
    "t.select('i0', total=c('i2').cum_sum().over('s0'))",
  ],
  [
    "the top two of each group",
    (t) => t.groupBy("s0").topK(2, "f3").select("i0", "f3"),
    "t.sort('f3', descending=True).group_by('s0').head(2).select('i0', 'f3')",
  ],
];

const named = (data: DataName, queries: typeof onFlights): Query[] => [
  ...queries.map(([name, build, polars]) => ({ name: `${data}: ${name}`, data, build, polars })),
  { name: `${data}: describe`, data, build: (t) => t.describe(), polars: "t.describe().lazy()", isUnchecked: true },
];

export const QUERIES: readonly Query[] = [...named("flights", onFlights), ...named("wide", onWide)];
