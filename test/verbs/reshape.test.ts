import assert from "node:assert/strict";
import * as bh from "broadhead";
import { col } from "broadhead";
import { test } from "vitest";
import { agreesWithPolars, randomTable } from "./oracle.js";

const onlyCpu = { onlyCpu: true };
const listOf = (n) => Array.from({ length: n === 9 ? 300 : n % 4 }, (_, i) => ((n + i) % 5 ? n + i : null));
const nested = randomTable(3, 40, {
  k: ["int64", 30],
  a: ["list<int64>", 10, listOf],
  full: ["large_list<string>", 9, (n) => listOf(n).map(String), 0],
  pair: ["fixed_size_list<int64>[2]", 9, (n) => [n, null]],
  at: ["struct<x: int64, y: string>", 9, (n) => ({ x: n % 3 ? n : null, y: `text ${n}` })],
});
const lists = (t) => t.select("k", "a");

agreesWithPolars("explode gives a row for each item", { t: nested }, [
  ...[false, true].flatMap((emptyAsNull) =>
    [false, true].map((keepNulls) => [
      (t) => lists(t).explode("a", { emptyAsNull, keepNulls }),
      `t.select("k", "a").explode("a", empty_as_null=bool(${+emptyAsNull}), keep_nulls=bool(${+keepNulls}))`,
    ]),
  ),
  [
    (t) =>
      lists(t)
        .withColumns({ b: col("a") })
        .explode("a", "b"),
    't.select("k", "a", b="a").explode("a", "b")',
  ],
  [(t) => t.select("k", "full").explode("full"), 't.select("k", "full").explode("full")'],
  [
    (t) => t.select("full").explode("full", { emptyAsNull: true }),
    't.select("full").explode("full", empty_as_null=True)',
    onlyCpu,
  ],
  [(t) => t.explode("pair").explode("a"), 't.explode("pair").explode("a")', onlyCpu],
  [
    (t) => t.explode("a").filter(col("a").gt(2), col("k").gt(9)).select("k").head(30),
    't.explode("a").filter(pl.col("a") > 2, pl.col("k") > 9).select("k").head(30)',
    onlyCpu,
  ],
]);

test("explode takes list views and maps", () => {
  const exploded = (values, type) =>
    bh
      .table({ a: bh.array(values, type) })
      .explode("a")
      .column("a")
      .toArray();
  assert.deepEqual(exploded([[1, 2], null, [], [3]], "list_view<int32>"), [1, 2, null, 3]);
  assert.deepEqual(exploded([new Map([["a", 1]]), new Map()], "map<string, int32>"), [{ key: "a", value: 1 }]);
});

agreesWithPolars("unnest gives a column for each field", { t: nested.select("at", "k") }, [
  [(t) => t.unnest("at"), 't.unnest("at")'],
  [(t) => t.unnest({ separator: "." }), 't.unnest(separator=".")'],
]);

const wide = randomTable(4, 30, {
  k: ["int64", 9],
  i: ["int32", 9],
  x: ["float64", 9, (n) => n / 2],
  s: ["string", 4, String],
});

agreesWithPolars("unpivot stacks columns", { t: wide }, [
  [(t) => t.unpivot(["i", "x"], { index: "k" }), 't.unpivot(["i", "x"], index="k")'],
  [
    (t) => t.drop("x").unpivot({ index: "k", variableName: "n", valueName: "v" }),
    't.drop("x").unpivot(index="k", variable_name="n", value_name="v")',
    onlyCpu,
  ],
  [
    (t) => t.unpivot(bh.selectors.integer(), { index: "k" }).filter(col("variable").eq("i")),
    't.unpivot(cs.integer(), index="k").filter(pl.col("variable") == "i")',
    onlyCpu,
  ],
  [(t) => t.unpivot([], { index: "k" }).drop("value"), 't.unpivot([], index="k").drop("value")', onlyCpu],
]);

const other = randomTable(5, 21, { i: ["float32", 9, (n) => n / 2], k: ["int64", 9], b: ["bool", 2, Boolean] });
const concat = (how, ...parts) => bh.concat(parts, { how });

agreesWithPolars("concat takes unlike types and columns", { t: wide, u: other }, [
  [(t, u) => concat("diagonal", t.drop("i"), u), 'pl.concat([t.drop("i"), u], how="diagonal")'],
  [(t, u) => concat("diagonal_relaxed", t, u), 'pl.concat([t, u], how="diagonal_relaxed")', onlyCpu],
  [
    (t, u) => concat("vertical_relaxed", t.select("s", { b: col("i") }), u.select({ s: col("k") }, "b")),
    'pl.concat([t.select("s", b="i"), u.select(s="k", b="b")], how="vertical_relaxed")',
    onlyCpu,
  ],
  [
    (t, u) => concat("horizontal_extend", t.dropNulls("x").select("s"), u),
    'pl.concat([t.drop_nulls("x").select("s"), u], how="horizontal_extend")',
  ],
  [
    (t) => concat("horizontal", t.select("k"), t.sort("i").select("s")).filter(col("k").gt(3)),
    'pl.concat([t.select("k"), t.sort("i", nulls_last=True, maintain_order=True).select("s")], how="horizontal").filter(pl.col("k") > 3)',
    onlyCpu,
  ],
  ...["align", "align_inner", "align_left"].map((how) => [
    (t, u) => concat(how, t.select("k", "x").dropNulls("k"), u.dropNulls("k").unique("k")),
    `pl.concat([t.select("k", "x").drop_nulls("k"), u.drop_nulls("k").unique("k", keep="first")], how="${how}")`,
    onlyCpu,
  ]),
]);
