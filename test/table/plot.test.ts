import assert from "node:assert/strict";
import { array, stats, table } from "broadhead";
import { test } from "vitest";

const values = (plot) => plot.spec.data.values;
const small = table({
  x: [0.3, 0.1, 0.35, null, Number.NaN, Number.POSITIVE_INFINITY, 0.1],
  y: [1.5, 2, 3, 4, 5, 6, 8],
  kind: ["b", "a", null, "a", "null", "a", "b"],
});

const ROWS = 200000;
const large = table({
  x: Float64Array.from({ length: ROWS }, (_, i) => i),
  y: Float64Array.from({ length: ROWS }, (_, i) => (i === 777 ? 2000 : (i * 7919) % 1000)),
});

test("a histogram has round edges, and leaves out what cannot be drawn", () => {
  assert.deepEqual(values(small.plot.histogram("x", { bins: 3 })), [
    { from: 0.1, to: 0.2, rows: 2 },
    { from: 0.3, to: 0.4, rows: 2 },
  ]);
  assert.deepEqual(values(small.plot.histogram("y", { range: [2, 3], bins: 1 })), [{ from: 2, to: 3, rows: 2 }]);
  const edges = (list) => values(array(list, "float64").plot.histogram()).map(({ from, to }) => [from, to]);
  assert.deepEqual([edges([]), edges([null]), edges([-7, -7])], [[], [], [[-7, -6]]]);
  assert.equal(edges([-1e308, 1e308]).length, 2);
});

test("integers get whole bins, and times bins that fit the clock of their zone", () => {
  assert.deepEqual(values(array([1, 1, 2]).plot.histogram())[0], { from: 1, to: 2, rows: 2 });
  const instants = ["2024-01-01T05:10:00Z", "2024-01-03T05:10:00Z"].map((text) => new Date(text));
  const plot = array(instants, "timestamp[us, tz=America/New_York]").plot.histogram();
  assert.deepEqual(values(plot)[0], { from: Date.UTC(2024, 0, 1, 0), to: Date.UTC(2024, 0, 1, 1), rows: 1 });
  assert.deepEqual([plot.spec.encoding.x.type, plot.spec.encoding.x.scale.type], ["temporal", "utc"]);
});

test("bars count or aggregate, largest first, and a summary keeps its own order", () => {
  const bars = (plot) => values(plot).map(({ label, value }) => `${label} ${value}`);
  assert.deepEqual(bars(small.plot.bar("kind")), ["a 3", "b 2", "null 1", "null 1"]);
  assert.deepEqual(bars(small.plot.bar("kind", "y")), ["a 12", "b 9.5", "null 5", "null 3"]);
  const top = small.plot.bar("kind", "y", { aggregate: "mean", limit: 2 });
  assert.deepEqual([bars(top), top.spec.title.text], [["null 5", "b 4.75"], "The 2 largest of 4"]);
  assert.deepEqual(bars(small.slice(0, 2).plot.bar("kind", "y")), ["b 1.5", "a 2"]);
  assert.deepEqual(bars(small.slice(0, 0).plot.bar("kind")), []);
});

test("few rows are drawn as they are", () => {
  assert.deepEqual(values(small.slice(0, 4).plot.scatter("x", "y")), small.select("x", "y").slice(0, 3).toArray());
  assert.deepEqual(values(small.plot.line("x", "y")), [
    { x: 0.1, y: 5, min: 2, max: 8 },
    { x: 0.3, y: 1.5, min: 1.5, max: 1.5 },
    { x: 0.35, y: 3, min: 3, max: 3 },
  ]);
});

test("many rows become kilobytes, lose neither a row nor a spike, and leave no memory behind", () => {
  const before = stats().liveBytes;
  const plots = [
    large.plot.histogram("y"),
    large.plot.scatter("x", "y"),
    large.plot.line("x", "y"),
    large.plot.bar("x"),
  ];
  assert.ok(stats().liveBytes <= before + 65536);
  for (const plot of plots) {
    const bundle = plot[Symbol.for("Jupyter.display")]();
    assert.equal(bundle["application/vnd.vegalite.v5+json"], plot.spec);
    assert.ok(JSON.stringify(bundle).length < 50000);
  }
  for (const plot of plots.slice(0, 2)) assert.equal(array(values(plot).map(({ rows }) => rows)).sum(), BigInt(ROWS));
  assert.equal(Math.max(...values(plots[2]).map(({ max }) => max)), 2000);
});

test("a column's name appears only as the title of an axis", () => {
  const name = 'a.b[0] \\" + datum.x';
  const named = table({ [name]: [1.5, 2.5] });
  for (const kind of ["histogram", "bar", "line", "scatter"]) {
    const { spec } = named.plot[kind](name, kind === "histogram" ? undefined : name);
    assert.equal(spec.encoding.x.axis.title, name);
    assert.doesNotMatch(
      JSON.stringify(spec, (key, value) => (key === "axis" ? { ...value, title: "" } : value)),
      /a\.b/,
    );
  }
});

test("mistakes are named", () => {
  assert.throws(() => small.plot.histogram("kinds"), /Did you mean "kind"/);
  assert.throws(() => small.plot.line("kind", "y"), /column "kind" is string\. For categories, use plot\.bar/);
  assert.throws(() => small.plot.scatter("x"), /plot\.scatter takes the names of columns/);
  assert.throws(() => small.plot.histogram("x", { bins: 0 }), /bins must be a whole number/);
  assert.throws(() => small.plot.histogram("x", { range: [2, 1] }), /range/);
  assert.throws(() => small.plot.bar("kind", "y", { aggregate: "total" }), /one of sum, mean/);
});
