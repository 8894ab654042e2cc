import assert from "node:assert/strict";
import * as bh from "broadhead";
import { col, lit, when } from "broadhead";
import { test } from "vitest";
import { agreesWithPolars, drawing } from "./oracle.js";

const draw = drawing(1);
const FLOATS = [null, Number.NaN, 1.5, -2.5, 0, 1.6, Number.POSITIVE_INFINITY];
const columns = {
  k: draw(["a", "b", null, "c"]),
  i: draw([null, 0, 7, -7, 90, -90, 60, 2n ** 60n + 1n]),
  j: draw([null, 0, 2, -2, 60], "int32"),
  x: draw(FLOATS),
  y: draw(FLOATS),
  f: draw(FLOATS, "float32"),
  v: draw([null, 1.25, -3, 8, 100.5]),
  p: draw([null, true, false]),
  q: draw([null, true, false]),
  d: draw([null, "10.50", "-3.25", "0.05", "2.35", "7.00"], "decimal128(15, 2)"),
  s: draw([null, "12", "-4", "x", "", "300", "1.5", "1e3"]),
};
const [k, i, j, x, y, f, v, p, q, d, s] = Object.keys(columns).map((name) => col(name));

agreesWithPolars("comparisons put NaN above all numbers", columns, [
  ...["eq", "ne", "gt", "ge", "lt", "le"].flatMap((name) => [
    [x[name](y), `col("x").${name}(col("y"))`],
    [x[name](1.5), `col("x").${name}(1.5)`],
    [lit(1.5)[name](x), `lit(1.5).${name}(col("x"))`],
  ]),
  [x.eq(Number.NaN), 'col("x").eq(float("nan"))'],
  [f.eq(1.6), 'col("f").eq(1.6)'],
  [i.gt(0.5), 'col("i").gt(0.5)'],
  [k.ge("b"), 'col("k").ge("b")'],
  [j.isBetween(0, 2), 'col("j").is_between(0, 2)'],
  [j.isBetween(0, "i", "none"), 'col("j").is_between(0, "i", "none")'],
  [x.isBetween(0, 1.6, { closed: "left" }), 'col("x").is_between(0, 1.6, closed="left")'],
]);

agreesWithPolars("arithmetic", columns, [
  [i.sub(j), 'col("i").sub(col("j"))'],
  [j.mul(1.5), 'col("j").mul(1.5)'],
  [f.mul(1.6), 'col("f").mul(1.6)'],
  [i.truediv(j), 'col("i").truediv(col("j"))'],
  [j.truediv(f), 'col("j").truediv(col("f"))'],
  [i.floordiv(j), 'col("i").floordiv(col("j"))'],
  [j.floordiv(-7), 'col("j").floordiv(-7)'],
  [x.floordiv(y), 'col("x").floordiv(col("y"))'],
  [d.floordiv(2).cast("float64"), 'col("d").floordiv(2).cast(pl.Float64)'],
]);

agreesWithPolars("conditions are three-valued", columns, [
  [bh.and(p, q, j.gt(0)), 'col("p") & col("q") & (col("j") > 0)'],
  [bh.or([p, "q"]), 'col("p") | col("q")'],
  [bh.not(p), '~col("p")'],
  [p.not(), 'col("p").not_()'],
  [when(p).then(1).otherwise(0.5), 'pl.when("p").then(1).otherwise(0.5)'],
  [when(p, q).then("j"), 'pl.when("p", "q").then("j")'],
  [when(p).then(null).otherwise(j), 'pl.when("p").then(None).otherwise("j")'],
  [when(p).then(lit("A")).when(q).then(k), 'pl.when("p").then(lit("A")).when("q").then("k")'],
  [when(p).then(i).when(q).then(x).otherwise(0), 'pl.when("p").then("i").when("q").then("x").otherwise(0)'],
]);

const lenient = (expr, type) => expr.cast(type, { strict: false });
agreesWithPolars("a cast that is not strict gives null", columns, [
  [lenient(s, "int8"), 'col("s").cast(pl.Int8, strict=False)'],
  [lenient(s, "float64"), 'col("s").cast(pl.Float64, strict=False)'],
  [lenient(s, "decimal128(2, 0)"), 'col("s").cast(pl.Decimal(2, 0), strict=False)'],
  [lenient(i, "uint8"), 'col("i").cast(pl.UInt8, strict=False)'],
  [lenient(i, "float32"), 'col("i").cast(pl.Float32, strict=False)'],
  [lenient(i, "decimal128(3, 2)"), 'col("i").cast(pl.Decimal(3, 2), strict=False)'],
  [lenient(x, "int32"), 'col("x").cast(pl.Int32, strict=False)'],
  [lenient(v, "decimal128(4, 1)"), 'col("v").cast(pl.Decimal(4, 1), strict=False)'],
  [lenient(d, "decimal128(2, 1)"), 'col("d").cast(pl.Decimal(2, 1), strict=False)'],
  [lenient(d, "uint8"), 'col("d").cast(pl.UInt8, strict=False)'],
  [v.cast("int32", { strict: true }), 'col("v").cast(pl.Int32)'],
]);

agreesWithPolars(
  "a decimal loses its fraction as an integer",
  {
    d: bh
      .array(["1.50", "2.50", "-1.70", "0.99", null], "decimal128(5, 2)")
      .take(Array.from({ length: 60 }, (_, n) => n % 5)),
  },
  [[lenient(d, "int64"), 'col("d").cast(pl.Int64, strict=False)']],
);

for (const verb of ["agg", "groupBy"]) {
  const cases = [
    [v.std(), 'col("v").std()', { tolerance: 1e-14 }],
    [j.var({ ddof: 0 }), 'col("j").var(ddof=0)', { tolerance: 1e-14 }],
    [p.var(), 'col("p").var()', { tolerance: 1e-14 }],
    [d.std(), 'col("d").cast(pl.Float64).std()', { tolerance: 1e-14 }],
    [x.nUnique(), 'col("x").n_unique()', { type: "int64" }],
  ];
  agreesWithPolars(`aggregates in ${verb}`, columns, cases, verb);
}

test("the casts of times and of nested values can give null too", () => {
  const cast = (values, type) => bh.array(values).cast(type, { strict: false }).toArray();
  assert.deepEqual(cast(["2024-02-29", "2023-02-29"], "date32"), [new Date("2024-02-29"), null]);
  assert.deepEqual(cast(["2024-02-29 10:00:00", "soon"], "timestamp[s]"), [new Date("2024-02-29T10:00Z"), null]);
  assert.deepEqual(cast([new Date("9999-01-01")], "timestamp[ns, UTC]"), [null]);
  assert.deepEqual(cast(["true", "maybe"], "bool"), [true, null]);
  assert.deepEqual(cast([["1", "x"], null], "list<int8>"), [[1, null], null]);
  assert.throws(() => bh.array([300.5]).cast("int8", { strict: true }), /300/);
});

test("a Column has the methods too, and gives an expression if an argument is one", () => {
  const a = bh.array([1, null, 5]);
  assert.deepEqual(a.truediv(bh.array([2, 2, 2])).toArray(), [0.5, null, 2.5]);
  assert.deepEqual(bh.or(a.gt(3), a.isNull()).toArray(), [false, true, true]);
  assert.deepEqual([a.nUnique(), a.var()], [3, 8]);
  assert.deepEqual(bh.table({ b: [0, 0, 9] }).filter(a.gt(col("b"))).numRows, 1);
  assert.throws(() => a.sub([1]), /same length/);
});

test("wrong arguments are named", async () => {
  const table = bh.table(columns);
  assert.throws(() => i.gt(), /gt needs other/);
  assert.throws(() => i.gt(1, 2), /gt takes at most 1 \(other\), but got 2 too/);
  assert.throws(() => i.isBetween(1, 2, { close: "left" }), /no option "close". Did you mean "closed"/);
  assert.throws(() => table.select({ z: when(p).then("late") }), /For text, write bh.lit\("late"\)/);
  assert.throws(() => table.select({ z: when(i).then(1) }), /condition of type bool, not int64/);
  await assert.rejects(async () => when(p), /Go on with .then/);
  assert.throws(() => bh.call("floordiv", [1, 2]), /There is no function "floordiv"/);
  assert.throws(() => bh.call("cast", [1], { targetType: "int8", strict: false }), /no option "strict"/);
});

test("the optimiser sees Arrow's comparisons", () => {
  assert.match(bh.table(columns).filter(j.isBetween(0, 2)).plan(), /greater_equal\(j, 0\).*less_equal\(j, 2\)/);
});
