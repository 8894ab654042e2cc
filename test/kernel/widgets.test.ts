import assert from "node:assert/strict";
import { afterAll, test } from "vitest";
import { startJupyter, until } from "../support/jupyter.js";
import { watchWidgets } from "../support/widgets.js";

const jupyter = await startJupyter({ env: { BROADHEAD_DEVICE: "cpu" } });
afterAll(() => jupyter.stop());
const book = await jupyter.open();
const latest = watchWidgets(book);

const updates = (cell) => cell.of("update_display_data").map(({ data }) => data);
const shown = (cell) => updates(cell).at(-1)["text/plain"];
const shows = (cell, pattern) => until(() => pattern.test(shown(cell)), `an output like ${pattern}`, 60);

test("a control's value travels both ways, and tells its listeners", async () => {
  const cell = await book.ok(`
    const share = widgets.slider({ min: 0, max: 0.5, label: "Share" }), seen = [];
    const city = widgets.dropdown(bh.array([10n, 20n]), { value: 20n }), name = widgets.text({ value: "a" });
    share.onChange((value) => seen.push(value));
    share`);
  const slider = latest("FloatSlider");
  assert.equal(cell.data["application/vnd.jupyter.widget-view+json"].model_id, slider.comm.commId);
  assert.deepEqual(
    [cell.data["text/plain"], slider.state.step, latest("Dropdown").state.index],
    ["[Slider Share: 0]", 0.01, 1],
  );
  await Promise.all([
    slider.set({ value: 0.25 }),
    latest("Dropdown").set({ index: 0 }),
    latest("Text").set({ value: "b" }),
  ]);
  assert.equal(await book.value("share.value = 0.5; [seen, city.value, name.value]"), "[ [ 0.25, 0.5 ], 10n, 'b' ]");
  assert.equal(slider.state.value, 0.5);
});

test("interact draws before its cell ends, and again for each value", async () => {
  const cell = await book.ok(`
    const numbers = bh.table({ n: [1, 2, 3, 4] });
    widgets.interact({ least: widgets.slider({ max: 5 }) }, ({ least }) => {
      console.log(least);
      if (least === 5) throw new Error("too far");
      return numbers.filter(col("n").greater(least)).plot.histogram("n");
    })`);
  assert.match(shown(cell), /4 rows/);
  assert.match(updates(cell).at(-1)["image/svg+xml"], /^<svg/);
  const slider = latest("IntSlider");
  assert.equal(slider.state.description, "least");
  for (const [value, pattern] of [
    [2, /2 rows/],
    [5, /too far\n +at .*Cell \[\d+\]:5/],
    [1, /3 rows/],
  ]) {
    await slider.set({ value });
    await shows(cell, pattern);
  }
  assert.equal(cell.stdout, "0\n2\n5\n1\n");
});

test("a newer value cancels the run that is going, whether or not that heeds its signal", async () => {
  const cell = await book.ok(`
    const log = [], pause = () => new Promise((done) => setTimeout(done, 10));
    widgets.interact({ n: widgets.slider() }, async ({ n }, { signal }) => {
      signal.onabort = () => log.push("abort " + n);
      console.log(n);
      try { while (n === 1) await pause() } finally { log.push("end " + n) }
      return n;
    })`);
  await latest("IntSlider").set({ value: 1 });
  await until(() => cell.stdout.includes("1"), "the endless run");
  await latest("IntSlider").set({ value: 2 });
  await shows(cell, /^2$/);
  const ended = "[ 'abort 1', 'end 0', 'end 1', 'end 2' ]";
  await until(async () => (await book.value("log.toSorted()")) === ended, "the endless run to end", 60);
  assert.deepEqual(
    updates(cell).map((data) => data["text/plain"]),
    ["0", "2"],
  );
});

test("an interrupt stops a run, and the controls go on working", async () => {
  const cell = await book.ok(
    "widgets.interact({ n: widgets.slider() }, ({ n }) => { console.log(n); while (n === 1); return n })",
  );
  await latest("IntSlider").set({ value: 1 });
  await until(() => cell.stdout.includes("1"), "the endless run");
  await book.kernel.interrupt();
  await shows(cell, /Interrupted/);
  await latest("IntSlider").set({ value: 2 });
  await shows(cell, /^2$/);
});

test("mistakes are named", async () => {
  for (const [code, cause] of [
    ["widgets.slider({ maximum: 5 })", /no option "maximum"/],
    ["widgets.slider({ min: 5, max: 1 })", /in that order, not 5 and 1/],
    ["widgets.slider({ value: 101 })", /runs from 0 to 100/],
    ['widgets.dropdown(["SFO"], { value: "SF" })', /Did you mean "SFO"/],
    ["widgets.dropdown([])", /at least one choice/],
    ["widgets.interact({ n: 5 }, () => 1)", /an object of controls/],
    ["widgets.interact({ n: widgets.text() }, () => missing)", /missing is not defined/],
  ]) {
    assert.match(await book.failure(code), cause);
  }
});
