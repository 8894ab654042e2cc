// Everyday queries. Generic kernels do not depend on a query's shape, so these only have to meet each operation on each
// type, and each algorithm that the primitives choose between by the number of rows and of distinct values.

import type { TableData } from "../../arrow/data.js";
import { displayTable } from "../../display/display.js";
import { runNow } from "../../exec/run.js";
import { columnData } from "../../frame/column.js";
import { writtenPlan } from "../../frame/compute.js";
import { QUERY } from "../../frame/frame.js";
import { Query } from "../../frame/query.js";
import { Stream } from "../../frame/stream.js";
import { tableData, wrapTable } from "../../frame/table.js";
import { array, type Column, col, concat, countAll, type Table, table, when } from "../../index.js";
import type { ScanRequest } from "../../io/source.js";
import { optimize } from "../../optimizer/index.js";
import { validate } from "../../primitives/columns/validate.js";
import { MANY_ROWS } from "../../primitives/hash/group-plain.js";
import { AGGREGATES, ROW_EXPRESSIONS, WINDOWS } from "./expressions.js";
import { CODED, INTEGERS, LONG_ROWS, MAIN_TYPES, samples, TYPES } from "./samples.js";

/** It computes a Table by returning it. */
export type Work = () => unknown;

const JOINS = ["inner", "left", "semi", "anti", "full"] as const;
const summaries = {
  rows: countAll(),
  total: col("int64").sum(),
  mean: col("float64").mean(),
  most: col("int64").max(),
};

/** What is done to a table by one of its columns. */
function byKey(rows: () => Table, key: string): Work[] {
  const pair = (): Table => rows().select({ key: col(key), value: col("int32") });
  return [
    () =>
      rows()
        .groupBy({ key: col(key) })
        .agg(summaries),
    () =>
      rows()
        .groupBy({ key: col(key), other: col("string"), more: col("int32") })
        .agg(summaries),
    () => pair().sort("key"),
    () => pair().sort(["key", "value"]).head(10),
    () => pair().join(pair().head(30), "key"),
    () => pair().join(pair().unique("key"), "key"),
  ];
}

/** Filters and gathers take other kernels when they keep few rows than when they keep most. */
function movesOf(rows: () => Table): Work[] {
  return [
    () => rows().filter(col("int64").gt(2)),
    () => rows().filter(col("int64").lt(2), col("bool")),
    () => rows().filter(col("int64").lt(3)).groupBy("string").agg(summaries),
    () => rows().filter(col("int64").lt(3)).groupBy("int8").agg(col("string").fillNull("").min()),
    () => rows().sort("float64", "string"),
    () => rows().unique(),
    () => rows().groupBy("int32").topK(2, "float64"),
    () => rows().groupBy("string").head(2),
    () => rows().agg(summaries),
    ...JOINS.flatMap((how) =>
      ["int64", "string", ["int64", "int32"], ["int64", "string"]].flatMap((on) =>
        [() => rows().head(20), () => rows().head(3000).unique(on)].map(
          (other) => () => rows().filter(col("bool")).join(other(), { on, how }),
        ),
      ),
    ),
    ...JOINS.map(
      (how) => () => rows().join(rows().head(20), { on: "int64", how, where: col("int32").ne(col("int32_right")) }),
    ),
    () => rows().head(20).join(rows(), "int64"),
    // Polars writes its strings with 64-bit offsets.
    () => rows().join(rows().groupBy("large_string", "int64").agg(countAll()), ["large_string", "int64"]),
    ...["int64", "int32"].map((key) => () => {
      const pairs = rows().select({ first: col(key), second: col(key) });
      return pairs.join(pairs.head(20), ["first", "second"]);
    }),
    () => rows().join(rows().agg({ most: col("int64").max() }), { how: "cross" }),
  ];
}

function picturesOf(rows: () => Table): Work[] {
  return [
    () => displayTable(tableData(rows())),
    () => rows().describe(),
    ...["int64", "float64", "date32", "timestamp[us]"].flatMap((x) => [
      () => rows().plot.histogram(x),
      () => rows().plot.line(x, "float64"),
      () => rows().plot.line(x, "int64", { color: "string" }),
      () => rows().plot.scatter(x, "int64"),
    ]),
    () => rows().plot.histogram("int64", { range: [0, 20] }),
    () => rows().plot.bar("string"),
    () => rows().plot.bar("string", "float64", { color: "bool" }),
    () => rows().plot.heatmap("int64", "string", "float64"),
    () => rows().plot.box("string", "float64"),
  ];
}

/** The same query over a file's batches. Its float sums are merged from exact parts, which those of a table are not. */
function overFile(rows: Table, query: (batches: Stream) => Stream): void {
  const data = tableData(rows);
  const read = ({ columns }: ScanRequest): TableData[] => [
    { ...data, fields: columns.map((i) => data.fields[i]), columns: columns.map((i) => data.columns[i]) },
  ];
  const file = new Stream(Query.scanning({ name: "sample", fields: data.fields, read }));
  const batches = concat([file.filter(col("bool")), file.filter(col("int8").gt(2))]);
  const root = writtenPlan(query(batches)[QUERY]);
  runNow(optimize({ root, outputs: root.columns, shared: [] }), () => undefined);
}

export function everydayWork(): Work[] {
  const { short, chunked, scattered, long } = samples();
  const sizes = [short, chunked, scattered].map((rows) => () => rows);
  const longs = (["few", "many"] as const).map((distinct) => () => long(distinct));
  const distinct = (): Table => long("many").withColumns({ int64: col("int64").rowNumber().cast("int64") });
  const withoutNulls = (type: string): Table =>
    table({ [type]: array(Int32Array.from({ length: MANY_ROWS }, (_, n) => n % 999)).cast(type) });
  const manyRepeated = (type: string): Column =>
    array(Int32Array.from({ length: LONG_ROWS }, (_, n) => (n * 7919) % 9973))
      .cast("int64")
      .multiply(1_000_003)
      .cast(type);
  // Files and long tables come in batches, whose aggregates are merged.
  const inBatches = (): Table => concat([short.filter(col("bool")), short.filter(col("int8").gt(2))]);
  return [
    // Columns that come from Python are checked before a kernel follows their offsets.
    ...TYPES.map((type) => () => validate({ ...columnData(short.column(type)).chunks[0], foreign: true })),
    ...ROW_EXPRESSIONS.map((value) => () => short.select({ value: value() })),
    ...sizes
      .slice(0, 2)
      .flatMap((rows) => [
        ...AGGREGATES.map((value) => () => rows().agg({ value: value() })),
        ...AGGREGATES.map((value) => () => rows().groupBy("int8").agg({ value: value() })),
        ...WINDOWS.map((value) => () => rows().select({ value: value() })),
        ...WINDOWS.map((value) => () => rows().select({ value: value().over("int8", { orderBy: "date32" }) })),
      ]),
    ...AGGREGATES.flatMap((value) => [
      () => inBatches().agg({ value: value() }),
      () => inBatches().groupBy("int8").agg({ value: value() }),
      () => overFile(short, (batches) => batches.agg({ value: value() })),
      () => overFile(short, (batches) => batches.groupBy("int8").agg({ value: value() })),
    ]),
    ...sizes.flatMap((rows) => [...TYPES.flatMap((key) => byKey(rows, key)), ...movesOf(rows), ...picturesOf(rows)]),
    // Over many rows, a column without nulls needs no count of its values.
    ...["int64", "int32", "float64"].flatMap((type) => [
      () => withoutNulls(type).describe(),
      () => withoutNulls(type).agg({ mean: col(type).mean(), sum: col(type).sum(), p: col(type).quantile(0.9) }),
    ]),
    ...longs.flatMap((rows) => [
      () =>
        rows()
          .groupBy({ key: col("string").cast("large_string") })
          .agg(summaries),
      () =>
        rows()
          .groupBy(CODED[0])
          .agg({ std: col("float64").std() }),
      // These keep about a third of the rows, which are then many and yet gathered.
      ...[["string"], ["string", "float64"]].map(
        (keys) => () =>
          rows()
            .filter(col("int32").modulo(3).eq(0))
            .groupBy(...keys)
            .agg(summaries),
      ),
      ...[...MAIN_TYPES, CODED[0]].flatMap((key) => byKey(rows, key).toSpliced(4, 1)),
      ...["int64", "float64"].map((value) => () => rows().agg({ median: col(value).median(), std: col(value).std() })),
      () => rows().filter(col("int64").lt(3)).groupBy("string").agg(summaries),
      () =>
        rows()
          .groupBy("string")
          .agg({ median: col("float64").median(), distinct: col("int64").nUnique() }),
    ]),
    () =>
      distinct()
        .groupBy("int64")
        .agg({ ...summaries, exact: col(MAIN_TYPES[3]).sum() }),
    () =>
      distinct()
        .groupBy({ key: col("int64").mul(1_000_003) })
        .agg(summaries),
    // So many distinct keys are grouped by partitions. After a filter, they are gathered first.
    ...[...MAIN_TYPES.slice(0, 4), "uint32", "uint64", "float32", "string", "large_string", "string_view"].flatMap(
      (type) => {
        const rows = (): Table =>
          wrapTable(tableData(distinct().withColumns({ key: col("int64").mul(4001).cast(type, { safe: false }) })));
        const some = (): Table => rows().filter(col("int64").modulo(8).lt(3));
        return [
          () => rows().groupBy("key").agg(countAll()),
          () => some().groupBy("key").agg(summaries),
          () => some().groupBy("key", "float64").agg(summaries),
        ];
      },
    ),
    // A narrow range of keys is grouped by value if the order of the groups cannot show.
    ...["int64", "int32", "date32"].flatMap((type) =>
      [1, 3].map((step) => () => {
        const key = when(col("int64").gt(9)).then(col("int64").floordiv(2).mul(step).cast("int32").cast(type));
        return distinct().groupBy({ key }).agg(summaries).agg(col("total").max(), col("key").max());
      }),
    ),
    // Keys that repeat often, but are too many for the nearest caches.
    ...["int64", "string"].map(
      (key) => () =>
        table({ key: manyRepeated(key) })
          .groupBy("key")
          .agg(countAll()),
    ),
    // Integers of each width are packed with others.
    ...INTEGERS.concat("bool").map(
      (type) => () =>
        distinct()
          .groupBy({ key: col("int32").modulo(99).cast(type), wide: col("int64").mul(1_000_003) })
          .agg(countAll()),
    ),
    // Two keys that each fill a word are packed into a pair of words.
    () => {
      const spread = (by: bigint) => col("int64").multiply(by);
      return distinct()
        .groupBy({ one: spread(2n ** 42n + 1n), other: spread(2n ** 41n + 1n) })
        .agg(countAll());
    },
    () => distinct().join(distinct().filter(col("bool")).select("int64"), "int64"),
  ];
}
