import assert from "node:assert/strict";
import * as bh from "broadhead";
import { col, lit } from "broadhead";
import { test } from "vitest";
import { agreesWithPolars, drawing } from "./oracle.js";

const draw = drawing(2);
const columns = {
  k: draw(["a", "b", null, "c"]),
  i: draw([null, 0, 7, -7, 90, -90, 60]),
  j: draw([null, 0, 2, -2, 60]),
  x: draw([null, Number.NaN, 1.5, -2.5, 0, 1.6, Number.POSITIVE_INFINITY]),
  v: draw([null, Number.NaN, ...Array.from({ length: 30 }, (_, n) => n * n * 0.25)]),
  p: draw([null, true, false]),
  d: draw([null, "10.50", "-3.25", "0.05"], "decimal128(15, 2)"),
  s: draw([null, "12", "a-b", "Ab--c", "", "é.x", "-"]),
  t: draw([null, "2024-01-31T12:00:00Z", "2024-03-09T17:30:00Z"], "timestamp[us, America/New_York]"),
  day: draw([null, "2024-01-31", "2023-12-01"], "date32"),
};
const [k, i, j, x, v, p, d, s, t, day] = Object.keys(columns).map((name) => col(name));

agreesWithPolars("clip and replace", columns, [
  [i.clip(0, 60), 'col("i").clip(0, 60)'],
  [i.clip("j", null), 'col("i").clip("j", None)'],
  [x.clip({ upperBound: 1 }), 'col("x").clip(upper_bound=1)'],
  [d.clip(0, 5), 'col("d").clip(0, 5)'],
  [k.replace({ a: "z", b: null }), 'col("k").replace({"a": "z", "b": None})'],
  [i.replace({ 7: 8, "-7": 0 }), 'col("i").replace({7: 8, -7: 0})'],
  [i.replace(new Map([[null, 1]])), 'col("i").replace({None: 1})'],
  [i.replace([0, 7], null), 'col("i").replace([0, 7], None)'],
  [i.replace(0, j), 'pl.when(col("i") == 0).then("j").otherwise("i")'],
  [x.replace([Number.NaN, 0], [0, 2]), 'col("x").replace([float("nan"), 0], [0, 2])'],
  [k.replaceStrict({ a: 1, b: 2, c: 3 }), 'col("k").replace_strict({"a": 1, "b": 2, "c": 3})'],
  [i.replaceStrict([0], ["none"], { default: k }), 'col("i").replace_strict([0], ["none"], default=col("k"))'],
  [k.replaceStrict({ a: 1 }, { default: null }), 'col("k").replace_strict({"a": 1}, default=None)'],
]);

agreesWithPolars("cut and qcut", columns, [
  [x.cut([1.5, 0]), 'col("x").cut([1.5, 0])'],
  [i.cut([1e-7, 7], { leftClosed: true }), 'col("i").cut([1e-7, 7], left_closed=True)'],
  [d.cut([0], { labels: ["owed", "paid"] }), 'col("d").cast(pl.Float64).cut([0], labels=["owed", "paid"])'],
  [v.qcut(4), 'col("v").qcut(4)'],
  [v.qcut([0.5], { labels: ["low", "high"] }).over("k"), 'col("v").qcut([0.5], labels=["low", "high"]).over("k")'],
]);

agreesWithPolars("text, lists and intervals", columns, [
  [s.contains("^a.b"), 'col("s").str.contains("^a.b")'],
  [s.contains(/^AB/i), 'col("s").str.contains("(?i)^AB")'],
  [s.contains(".", { literal: true }), 'col("s").str.contains(".", literal=True)'],
  [s.split("-"), 'col("s").str.split("-")'],
  [s.split(/-+/), 'col("s").str.split("-+", literal=False)'],
  [s.split("-").contains("b"), 'col("s").str.split("-").list.contains("b")'],
  [s.split("-").listGet(-1), 'col("s").str.split("-").list.get(-1)'],
  [s.split("-").listGet(j, { nullOnOob: true }), 'col("s").str.split("-").list.get("j", null_on_oob=True)'],
  [bh.concatStr("k", lit(":"), i), 'pl.concat_str("k", lit(":"), "i")'],
  [
    bh.concatStr([k, p, d], { separator: "-", ignoreNulls: true }),
    'pl.concat_str("k", "p", "d", separator="-", ignore_nulls=True)',
  ],
  [t.offsetBy("1mo1d2h"), 'col("t").dt.offset_by("1mo1d2h")'],
  [day.addInterval("-90d"), 'col("day").dt.offset_by("-90d")'],
  [t.sub(t.min()).gt("36h"), '(col("t") - col("t").min()) > dt.timedelta(hours=36)'],
]);

for (const verb of ["agg", "groupBy"]) {
  const counted = { type: "int64" };
  const cases = [
    [i.filter(p).sum({ minCount: 0 }), 'col("i").filter(col("p")).sum()'],
    [i.filter(p).fillNull(5).mul(2).mean(), '(col("i").filter(col("p")).fill_null(5) * 2).mean()'],
    [i.filter(p).filter(j.gt(0)).max(), 'col("i").filter(col("p"), col("j") > 0).max()'],
    [s.filter(s.eq("12")).cast("int32").min(), 'col("s").filter(col("s") == "12").cast(pl.Int32).min()'],
    [i.filter(p).count(), 'col("i").filter(col("p")).count()', counted],
    [i.filter(p).count("all"), 'col("i").filter(col("p")).len()', counted],
    [i.filter(p).count("only_null"), 'col("i").filter(col("p")).null_count()', counted],
    [i.filter(j.gt(0)).nUnique(), 'col("i").filter(col("j") > 0).n_unique()', counted],
    [i.filter(p).std(), 'col("i").filter(col("p")).std()', { tolerance: 1e-14 }],
  ];
  agreesWithPolars(`filter inside an aggregate, in ${verb}`, columns, cases, verb);
}

agreesWithPolars("filter inside an aggregate, in a window", columns, [
  [i.filter(p).max().over("k"), 'col("i").filter(col("p")).max().over("k")'],
]);

test("a RegExp matches what it does in JavaScript", () => {
  const texts = ["a b", "a\u00a0b", "z\rb", "a\nb", "A/B", "αβ", "😀", "[:z]", "Az", "a\bb", "a", ""];
  const column = bh.array(texts);
  const patterns = [
    ...[
      /a\sb/,
      /^\S+$/u,
      /^[\S]+$/u,
      /a[^\s]b/,
      /..b/,
      /..b/s,
      /^a$/m,
      /a\/b/i,
      /\u00a0/,
      /\u{1f600}/u,
      /\ud83d\ude00/,
    ],
    ...[/\p{Script=Greek}/u, /(?<first>a)\cJ/],
    ...["a[^]b", "[]", "[[:z]", "\\Az", "[\\b]"].map((source) => new RegExp(source)),
  ];
  for (const pattern of patterns) {
    const expected = texts.map((text) => pattern.test(text));
    assert.deepEqual(column.contains(pattern).toArray(), expected, String(pattern));
  }
  assert.deepEqual(bh.array(["a1b2"]).replaceSubstring(/(\d)/g, "$1$$\\$&").toArray(), ["a1$\\1b2$\\2"]);
  assert.deepEqual(
    bh
      .array(["a1"])
      .extractRegex(/(?<n>\d)/)
      .toArray(),
    [{ n: "1" }],
  );
  assert.throws(() => column.contains(/a(?=b)/), /has a lookahead/);
  assert.throws(() => column.contains(/(a)\1/), /has a back reference/);
  assert.throws(() => column.startsWith(/a/), /takes text, not a RegExp/);
});

test("wrong arguments are named", () => {
  const table = bh.table(columns);
  const run = (expr) => () => table.select({ z: expr() }).toArray();
  assert.throws(
    run(() => i.clip()),
    /clip needs lowerBound or upperBound/,
  );
  assert.throws(
    run(() => i.clip(0.5)),
    /0\.5/,
  );
  assert.throws(
    run(() => i.replace({ 7: "seven" })),
    /use replaceStrict/,
  );
  assert.throws(
    run(() => i.replace([1, 2], [3])),
    /2 old values, but 1 new/,
  );
  assert.throws(
    run(() => i.replace([1, 1], 3)),
    /an old value twice/,
  );
  assert.throws(
    run(() => s.replace(/a/, "b")),
    /use replaceSubstring/,
  );
  assert.throws(
    run(() => k.replaceStrict({ a: 1, b: 2 })),
    /nothing replaces 'c'/,
  );
  assert.throws(
    run(() => i.cut([0, 1], { labels: ["a", "b"] })),
    /2 labels, but 2 edges make 3 bins/,
  );
  assert.throws(
    run(() => i.cut(4)),
    /breaks must be an array of numbers/,
  );
  assert.throws(
    run(() => j.qcut(20)),
    /allowDuplicates/,
  );
  assert.throws(
    run(() => v.qcut(2).over("k")),
    /needs labels inside over/,
  );
  assert.throws(
    run(() => s.contains(k)),
    /one string or RegExp for all rows/,
  );
  assert.throws(
    run(() => s.split("-").listGet(-2)),
    /a list of 1 items has no index -2.*nullOnOob/,
  );
  assert.throws(
    run(() => day.offsetBy("90 days")),
    /'90 days' is not an interval.*"90d"/,
  );
  assert.throws(
    run(() => i.filter(p)),
    /an aggregate must follow it/,
  );
  assert.throws(
    run(() => i.filter(p).cumSum().max()),
    /an aggregate must follow it/,
  );
  assert.throws(
    run(() => i.filter(p).list()),
    /Filter the table first/,
  );
});
