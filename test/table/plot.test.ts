import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { array, col, scan, stats, stream, table } from "broadhead";
import { onTestFinished, test } from "vitest";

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

test("a range that is far wider than the values does not coarsen their bins", () => {
  assert.deepEqual(values(small.plot.histogram("y", { range: [-1e6, 1e6] })), values(small.plot.histogram("y")));
  assert.equal(values(small.plot.histogram("y", { range: [5, Number.POSITIVE_INFINITY] })).length, 3);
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
  for (const plot of plots) {
    const bundle = plot[Symbol.for("Jupyter.display")]();
    assert.equal(bundle["application/vnd.vegalite.v5+json"], plot.spec);
    assert.ok(JSON.stringify(bundle).length < 50000);
  }
  assert.ok(stats().liveBytes <= before + 65536);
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

const labels = (plot, field) => plot.spec.params.find(({ name }) => name === `${field}Labels`).value;
const sales = table({
  day: [1, 1, 1, 2, 2, 2, 3],
  amount: [1.5, 2.5, 8, 3, 5, 7, 4],
  shop: ["b", "b", "a", "a", null, "b", "a"],
});

test("colours and panels divide the rows, and a null is a category", () => {
  const lines = sales.plot.line("day", "amount", { color: "shop", aggregate: "sum" });
  assert.deepEqual(labels(lines, "color"), ["a", "b", "null"]);
  const points = values(lines).map(({ color, x, y }) => `${color}: ${x} ${y}`);
  assert.deepEqual(points, ["0: 1 8", "0: 2 3", "0: 3 4", "1: 1 4", "1: 2 7", "2: 2 5"]);
  const panels = sales.plot.histogram("day", { facet: "shop" });
  assert.equal(panels.spec.facet.field, "facet");
  const bins = values(panels).map(({ facet, from, rows }) => `${facet}: ${from} ${rows}`);
  assert.deepEqual(bins, ["0: 1 1", "0: 2 1", "0: 3 1", "1: 1 2", "1: 2 1", "2: 2 1"]);
  assert.deepEqual(values(sales.plot.scatter("day", "amount", { color: "shop" }))[2], { x: 1, y: 8, color: 0 });
});

test("sums are stacked, and means stand side by side", () => {
  const sums = sales.plot.bar("day", "amount", { color: "shop" });
  const bars = (plot) => values(plot).map(({ label, color, value }) => `${label} ${color} ${value}`);
  assert.deepEqual(bars(sums), ["1 0 8", "1 1 4", "2 0 3", "2 1 7", "2 2 5", "3 0 4"]);
  assert.equal(sums.spec.encoding.xOffset, undefined);
  const means = sales.plot.bar("day", "amount", { color: "shop", aggregate: "mean" });
  assert.deepEqual(
    [bars(means)[1], means.spec.encoding.xOffset.field, means.spec.encoding.y.stack],
    ["1 1 2", "color", null],
  );
});

test("of many categories no row is lost in silence: colours merge, panels say so, and numbers become ranges", () => {
  const n = Array.from({ length: 210 }, (_, i) => Math.floor(Math.sqrt(2 * i + 0.25) + 0.5));
  const many = table({ n, name: n.map((size) => `g${String(size).padStart(2, "0")}`) });
  const total = (plot) => values(plot).reduce((sum, { rows }) => sum + rows, 0);
  const coloured = many.plot.histogram("n", { color: "name" });
  assert.deepEqual([labels(coloured, "color").slice(-3), total(coloured)], [["g19", "g20", "11 others"], 210]);
  const panels = many.plot.histogram("n", { facet: "name" });
  assert.deepEqual([panels.spec.title.text, total(panels)], ["name: the 12 most frequent of 20", 174]);
  const ranges = many.plot.histogram("n", { color: "n" });
  assert.deepEqual([labels(ranges, "color").slice(0, 2), total(ranges)], [["0 to 1", "2 to 3"], 210]);
});

test("a heat map has a cell for each pair", () => {
  const cells = (plot) => values(plot).map(({ x, y, value }) => `${x} ${y} ${value}`);
  assert.deepEqual(cells(sales.plot.heatmap("day", "shop")).slice(0, 2), ["0 0 1", "0 1 2"]);
  assert.deepEqual(cells(sales.plot.heatmap("day", "shop", "amount")).slice(0, 2), ["0 0 8", "0 1 2"]);
  const grid = values(large.plot.heatmap("x", "y"));
  assert.equal(array(grid.map(({ rows }) => rows)).sum(), BigInt(ROWS));
});

test("a box has exact quartiles, and whiskers that end at a value", () => {
  const plot = array([1, 2, 3, 4, 5, 6, 7, 8, 100, null], "float64").plot.box();
  assert.deepEqual(values(plot), [
    { x: 0, low: 1, q1: 3, median: 5, q3: 7, high: 8, rows: 9, outliers: 1 },
    { x: 0, outlier: 100 },
  ]);
  const medians = values(sales.plot.box("shop", "amount")).map(({ x, median }) => `${x} ${median}`);
  assert.deepEqual(medians.sort(), ["0 4", "1 2.5", "2 5"]);
});

test("every kind draws a table without rows", () => {
  const { plot } = sales.head(0);
  for (const kind of ["bar", "line", "scatter", "box"]) {
    assert.deepEqual(values(plot[kind]("day", "amount", { color: "shop" })), []);
  }
  assert.deepEqual([values(plot.heatmap("day", "shop")), values(plot.box("amount"))], [[], []]);
});

test("an expression can stand for a column, under its alias or its own text", () => {
  const plot = sales.plot.line(col("day").multiply(7).alias("week"), col("amount").negate());
  assert.deepEqual(values(plot).at(-1), { x: 21, y: -4, min: -4, max: -4 });
  assert.equal(plot.spec.encoding.x.axis.title, "week");
  assert.match(plot.spec.layer.at(-1).encoding.y.axis.title, /negate.*amount|amount.*negate/);
});

test("a band that would flatten the line is told of, and not drawn", () => {
  const flat = large.plot.line("x", "y");
  assert.equal(flat.spec.layer.length, 1);
  assert.match(flat.spec.title.text, /Single values run from 0 to 2,000/);
  assert.equal(large.plot.line("x", "y", { band: true }).spec.layer.length, 2);
  assert.equal(large.plot.line("x", "x").spec.layer.length, 2);
});

test("a range of Dates keeps the rows that filter does, in any zone", () => {
  const hours = Array.from({ length: 48 }, (_, i) => new Date(Date.UTC(2024, 0, 1, i)));
  const times = table({ at: array(hours, "timestamp[ns, tz=America/New_York]") });
  const bins = values(times.plot.histogram("at", { range: [hours[1], hours[10]], bins: 9 }));
  assert.equal(bins[0].from, Date.UTC(2023, 11, 31, 20));
  assert.deepEqual(
    bins.map(({ rows }) => rows),
    [1, 1, 1, 1, 1, 1, 1, 1, 2],
  );
});

test("a plot outlives its table, and can be collected again after an abort", async () => {
  const source = table({ x: [1, 1, 2] });
  const plot = source.plot.histogram("x");
  source.dispose();
  await assert.rejects(plot.collect({ signal: AbortSignal.abort() }), { name: "AbortError" });
  await Promise.all([plot.collect(), plot.collect()]);
  assert.equal(values(plot)[0].rows, 2);
});

test("a stream gives the same plots as its table", async () => {
  const folder = mkdtempSync(join(tmpdir(), "broadhead-plot-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const encoded = sales.withColumns({ shop: sales.column("shop").dictionaryEncode() });
  await encoded.write(join(folder, "sales.arrow"));
  const scanned = await scan(join(folder, "sales.arrow"));
  for (const draw of [
    ({ plot }) => plot.histogram("amount", { facet: "shop" }),
    ({ plot }) => plot.heatmap("day", "shop", "amount"),
    ...["bar", "line", "scatter", "box"].map(
      (kind) =>
        ({ plot }) =>
          plot[kind]("day", "amount", { color: "shop" }),
    ),
  ]) {
    const once = await stream([sales.slice(0, 3), sales.slice(3)].values());
    for (const source of [scanned, once]) assert.deepEqual((await draw(source).collect()).spec, draw(sales).spec);
  }
  assert.throws(() => scanned.plot.histogram("day").spec, /await plot\.collect\(\)/);
});

test("no option or argument is ignored", () => {
  assert.throws(() => sales.plot.line("day", "amount", { agg: "mean" }), /no option "agg". Did you mean "aggregate"/);
  assert.throws(() => sales.plot.scatter("day", "amount", { colour: "shop" }), /Did you mean "color"/);
  assert.throws(() => sales.plot.scatter("day", "amount", { color: "red" }), /"red"/);
  assert.throws(() => sales.plot.histogram("day", "amount"), /takes one object of options/);
  assert.throws(() => sales.plot.bar("day", { aggregate: "mean" }), /needs a column to take the mean of/);
});

test("mistakes are named", () => {
  assert.throws(() => small.plot.histogram("kinds"), /Did you mean "kind"/);
  assert.throws(() => small.plot.line("kind", "y"), /column "kind" is string\. For categories, use plot\.bar/);
  assert.throws(() => small.plot.scatter("x"), /plot\.scatter takes the names of columns/);
  assert.throws(() => small.plot.histogram("x", { bins: 0 }), /bins must be a whole number/);
  assert.throws(() => small.plot.histogram("x", { range: [2, 1] }), /range/);
  assert.throws(() => small.plot.bar("kind", "y", { aggregate: "total" }), /one of sum, mean/);
});

test("a narrow axis of times has at least two labels, whatever its span", async () => {
  const [{ parse, View }, { compile }] = await Promise.all([import("vega"), import("vega-lite")]);
  for (const days of [0.3, 3, 10, 45, 180, 400, 1200, 9000]) {
    const at = Array.from({ length: 50 }, (_, i) => new Date(Date.UTC(2001, 0, 1, 12) + (i * days * 864e5) / 50));
    const { spec } = table({ at, y: at.map((_, i) => i) }).plot.line("at", "y", { width: 200 });
    const svg = await new View(parse(compile(spec).spec), { renderer: "none" }).toSVG();
    const [labels] = svg.match(/role-axis-label.*?<\/g>/s);
    const shown = [...labels.matchAll(/opacity="1">([^<]+)/g)].map(([, text]) => text);
    assert.ok(new Set(shown).size >= 2 && new Set(shown).size === shown.length, `${days} days: ${shown}`);
  }
});
