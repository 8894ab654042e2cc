import assert from "node:assert/strict";
import { afterAll, test } from "vitest";
import { startJupyter, until } from "../support/jupyter.js";
import { watchWidgets } from "../support/widgets.js";

const jupyter = await startJupyter({ env: { BROADHEAD_DEVICE: "cpu" } });
afterAll(() => jupyter.stop());
const book = await jupyter.open();
const latest = watchWidgets(book);

await book.ok(`
  await bh.table({ n: Int32Array.from({ length: 500 }, (_, i) => i) }).write("numbers.parquet");
  const scan = await bh.scan("numbers.parquet");
  let pulled = 0;
  async function* slowly(batches) {
    for (let i = 0; i < batches; i++, pulled++) yield await new Promise((done) => setTimeout(done, 20, { n: [i] }));
  }`);

const updates = (cell) => cell.of("update_display_data").map(({ data }) => data["text/plain"]);

test("a scan shows its first rows, or those that head asks for", async () => {
  assert.match(await book.value("scan"), /^The first 10 rows of a stream × 1 column\n.* 9$/s);
  assert.match(await book.value("scan.head(30)"), /^30 rows × 1 column\n.* 29$/s);
  assert.match(await book.value('scan.agg(col("n").max())'), /^1 row × 1 column\n.*499$/s);
  assert.match(updates(await book.ok("display(scan, { rows: 2 })")).at(-1), /^The first 2 rows/);
});

test("showing a scan reads no further than its first rows", async () => {
  await book.ok(`
    require("fs").writeFileSync("long.csv", "n\\n" + "1234567\\n".repeat(8e6) + "one,too many\\n");
    const long = await bh.scan("long.csv")`);
  assert.match(await book.value("long"), /^The first 10 rows/);
  assert.match(await book.failure("await long.collect()"), /long\.csv/);
});

test("a stream that can be read only once is not used up by showing it, or by completing its columns", async () => {
  assert.match(await book.value("const once = await bh.stream(slowly(3)); once"), /^Stream of n/);
  assert.deepEqual(await book.matches('once.agg({ top: col("n").max() }).select("‸'), ["top"]);
  assert.equal(await book.value("(await once.collect()).numRows"), "3");
});

test("a stream's plot is read when it is shown", async () => {
  const cell = await book.ok('display(scan.plot.box("n")); scan.plot.histogram("n")');
  assert.ok(updates(cell).includes("[Box plot of n: 1 box]"));
  assert.match(cell.data["text/plain"], /500 rows/);
  assert.match(cell.data["image/svg+xml"], /^<svg/);
});

test("a long query shows its progress, and then removes it", async () => {
  const shown = updates(await book.ok("await (await bh.stream(slowly(70))).collect(); undefined"));
  assert.match(shown[0], /^Computing: \d+ rows$/);
  assert.equal(shown.at(-1), "");
});

test("a newer value of a control stops the query that is running", async () => {
  const cell = await book.ok(`widgets.interact({ n: widgets.slider() }, async ({ n }) =>
    (await bh.stream(slowly(n === 1 ? Infinity : 2))).plot.histogram("n"))`);
  await latest("IntSlider").set({ value: 1 });
  await until(() => updates(cell).at(-1).startsWith("Computing"), "the progress", 60);
  await latest("IntSlider").set({ value: 2 });
  await until(() => updates(cell).at(-1).includes("2 rows in"), "the next plot", 60);
  const still =
    "{ const before = pulled; await new Promise((done) => setTimeout(done, 200)); console.log(pulled - before) }";
  assert.ok(Number((await book.ok(still)).stdout) <= 1);
});
