import assert from "node:assert/strict";
import { join } from "node:path";
import { afterAll, test } from "vitest";
import { root } from "../../scripts/shell.js";
import { startJupyter, until } from "../support/jupyter.js";

const jupyter = await startJupyter({ env: { BROADHEAD_DEVICE: "cpu" } });
afterAll(() => jupyter.stop());
const book = await jupyter.open();

await book.ok(`const trips = bh.table({ delay: [1, 20, null], "dep time": [1.5, 2, 3], 'de"f': ["a", "b", "c"] })`);

test("tables and columns show as HTML and text, apache-arrow's too", async () => {
  const { data } = await book.ok('trips.filter(col("delay").greater(5))');
  assert.match(data["text/html"], /<table.*>delay<.*>20</s);
  assert.match(data["text/plain"], /^1 row × 3 columns\n/);
  assert.match((await book.ok('console.log(trips.column("delay"))')).stdout, /^3 rows\ndelay\nint64\n/);
  const arrow = JSON.stringify(join(root, "node_modules/apache-arrow"));
  const foreign = await book.ok(`require(${arrow}).tableFromArrays({ small: Int8Array.of(7) })`);
  assert.match(foreign.data["text/html"], /small<.*>int8<.*>7</s);
});

test("the engine's errors name their cause and their cell, and the kernel carries on", async () => {
  for (const [code, cause] of [
    ['bh.array([1]).add(bh.array(["x"]))', /add.*string/],
    ["bh.array([1]).add(bh.array([1, 2]))", /length/],
    ['trips.filter(col("dealy").greater(1))', /"dealy".*"delay"/],
    ["bh.array([1]).take([7])", /Index 7/],
  ]) {
    const [heading, frame, ...rest] = (await book.failure(code)).split("\n");
    assert.match(heading, cause);
    assert.match(frame, /^ +at Cell \[\d+\]:1:\d+$/);
    assert.equal(rest.length, 2);
  }
  assert.equal(await book.value('trips.column("delay").sum()'), "21n");
});

test("completion offers live column names and the engine's methods", async () => {
  assert.deepEqual(await book.matches('trips.filter(col("de‸'), ["delay", "dep time", 'de\\"f']);
  assert.deepEqual(await book.matches("trips.groupBy('dep t‸')"), ["dep time"]);
  assert.deepEqual(await book.matches('col("delay").greaterE‸'), ["greaterEqual"]);
  await book.ok("const untyped = [trips, JSON.parse('1')][0]");
  assert.deepEqual(await book.matches('untyped.groupBy("delay").ag‸'), ["agg"]);
  assert.match(await book.inspect("trips.filter‸"), /The rows where every condition is true/);
});

test("completion follows the columns through a chain, and runs nothing that has an effect", async () => {
  const grouped = 'trips.groupBy("delay").agg({ late: col("dep time").mean() })';
  assert.deepEqual(await book.matches(`${grouped}\n  .sort("‸")`), ["delay", "late"]);
  assert.deepEqual(await book.matches(`const next = ${grouped};\nnext.plot.bar("delay", "l‸`), ["late"]);
  assert.deepEqual(await book.matches('trips.drop("delay").withColumns(col("dep time").alias("dot")).filter(col("d‸'), [
    "dep time",
    'de\\"f',
    "dot",
  ]);
  assert.deepEqual(await book.matches('trips.withColumns({ made: unknown() }).select("m‸'), ["made"]);
  await book.matches('const a = trips.dispose(), b = trips.write("made.csv"), c = process.exit();\ntrips.select("‸');
  assert.equal(await book.value('[trips.numRows, require("fs").existsSync("made.csv")].join()'), "'3,false'");
});

test("display options hold for one output or from now on", async () => {
  await book.ok("const long = bh.table({ n: Array.from({ length: 50 }, (_, i) => i / 7) })");
  const lines = (data) =>
    data["text/plain"]
      .split("\n")
      .slice(4)
      .map((line) => line.trim());
  const once = await book.ok("display(long, { rows: 2, decimals: 1 }); long");
  assert.deepEqual([lines(once.of("display_data")[0].data), lines(once.data).length], [["0", "…", "7"], 11]);
  assert.equal(lines((await book.ok("display.options({ rows: 50 }); long")).data).length, 50);
  assert.equal(lines((await book.ok("display.options({ rows: undefined }); long")).data).length, 11);
  assert.match(await book.failure("display.options({ row: 5 })"), /Did you mean "rows"/);
});

test("every kind of plot carries a picture, with readable years and dates and with text as text", async () => {
  const cell = await book.ok(`
    const days = Array.from({ length: 1461 }, (_, i) => i);
    const t = bh.table({ day: bh.array(days.map((i) => new Date(i * 864e5)), "date32"), year: days.map((i) => 1880 + (i % 140)),
      kind: days.map((i) => (i % 2 ? '<b>&"' : null)) });
    display(t.plot.line("day", "year", { color: "kind" }));
    for (const kind of ["bar", "box"]) display(t.plot[kind]("kind", "year", { facet: "kind" }));
    display(t.plot.heatmap("day", "kind"));
    display(t.plot.scatter("day", "year"));
    t.plot.histogram("year")`);
  const pictures = [...cell.of("display_data"), cell].flatMap(({ data }) => data["image/svg+xml"] ?? []);
  assert.deepEqual([pictures.map((svg) => svg.slice(0, 4)), cell.stderr], [Array(6).fill("<svg"), ""]);
  assert.match(pictures[0], /1971<\/text>.*>1900<\/text>.*>&lt;b&gt;&amp;"<\/text>/);
  assert.match(pictures[5], />1900<\/text>/);
});

test("%%time shows wall time, devices, kernels and bytes, and counts a lazy result", async () => {
  const { stdout } = await book.ok('%%time\ntrips.select(col("delay").multiply(2))');
  assert.match(
    stdout,
    /^Wall time: [\d.]+ (µs|ms|s)\nDevices: +cpu\nKernels: +[1-9]\d* launched, \d+ compiled\nTiers: +[1-9]\d* generic, 0 fused\nBytes: +\d+ B copied, 0 B uploaded, 0 B downloaded\n$/,
  );
  assert.match((await book.ok("%%time\n1")).stdout, /Devices: +none\nKernels: +0 launched/);
});

test("an interrupt stops a long query, and the engine stays consistent", async () => {
  await book.ok(`
    const ones = bh.array(new Int32Array(4e6).fill(1));
    const query = () => { const twice = ones.add(ones), sum = twice.sum(); twice.dispose(); return sum };
    query();
    const heavy = bh.table({ a: ones });
    const chain = (n) => { let t = heavy; while (n--) t = t.select(col("a").add(1)).slice(); return t };
    chain(2).numRows`);
  // The first is one call into the engine. The second swallows its errors, so it must be terminated.
  for (const code of ["chain(20000).numRows", 'new Function("f", "for (;;) try { f() } catch {}")(query)']) {
    const cell = book.start(`console.log("going"); ${code}`);
    await until(() => cell.stdout, "the cell to start");
    await book.kernel.interrupt();
    assert.equal((await cell.done).reply.ename, "Interrupted");
    assert.equal(await book.value('[query(), chain(2).column("a").at(0)].join()'), "'8000000,3'");
  }
});
