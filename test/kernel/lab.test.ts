// The notebook in real JupyterLab.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, test } from "vitest";
import { root } from "../../scripts/shell.js";
import { until } from "../support/jupyter.js";
import { executablePath, startLab } from "../support/lab.js";
import { describeUnless } from "../support/skip.js";

describeUnless(!executablePath && "needs chromium on PATH", "JupyterLab", () => {
  let lab;
  let page;

  beforeAll(async () => {
    lab = await startLab();
    page = lab.page;
  });
  afterAll(() => lab?.stop());

  /** Opens a notebook, runs all its cells, and returns its outputs. */
  async function runAll(path) {
    await lab.open(path);
    await lab.command("notebook:run-all-cells");
    const outputs = page.locator(".jp-OutputArea-output");
    assert.deepEqual(await outputs.and(page.locator('[data-mime-type$=".stderr"]')).allInnerTexts(), []);
    return outputs;
  }

  /** Waits until exactly that many plots are drawn. */
  async function plots(count) {
    const all = page.locator(".jp-RenderedVegaLite");
    for (let i = 0; i < count; i++) await all.nth(i).locator("canvas.marks").waitFor();
    assert.equal(await all.count(), count);
  }

  async function screenshot(name) {
    const folder = process.env.BROADHEAD_SCREENSHOTS;
    if (!folder) return;
    await lab.command("application:toggle-left-area");
    // What %%time prints during a test is no measurement to publish.
    await page.addStyleTag({ content: '.jp-OutputArea-child:has([data-mime-type$=".stdout"]) { display: none }' });
    await page.locator(".jp-WindowedPanel-outer").evaluate((panel) => panel.scrollTo(0, 0));
    await page.waitForTimeout(1000);
    const { y, height } = await page.locator(".jp-RenderedVegaLite").last().boundingBox();
    const clip = { x: 0, y: 0, width: page.viewportSize().width, height: y + height + 8 };
    await page.screenshot({ path: join(folder, `${name}.png`), clip });
  }

  test("the tour runs, and shows its table and its plot", async () => {
    // A copy, because JupyterLab saves what it has run.
    mkdirSync(join(lab.jupyter.folder, "docs/notebooks"), { recursive: true });
    copyFileSync(join(root, "docs/notebooks/tour.ipynb"), join(lab.jupyter.folder, "docs/notebooks/tour.ipynb"));
    symlinkSync(join(root, "node_modules"), join(lab.jupyter.folder, "node_modules"));
    const outputs = await runAll("docs/notebooks/tour.ipynb");
    assert.match(await outputs.last().innerText(), /^Polars agrees: 229 airports/);
    assert.match(await outputs.locator("table").nth(1).innerText(), /origin\s+string_view\s+flights/);
    assert.match(await outputs.locator("table").last().innerText(), /destination\s+string_view\s+flights/);
    await plots(1);
    await screenshot("tour");
  });

  test("sliders of both languages move their outputs, a wide table scrolls, and a flood can be stopped", async () => {
    lab.write("live.ipynb", [
      '%%python\nfrom ipywidgets import interact\n@interact(n=(0, 10))\ndef twice(n=3): print("twice", 2 * n)',
      `const k = widgets.slider({ value: 4 }), unit = widgets.dropdown(["m", "ft"]), name = widgets.text();
widgets.interact({ k, unit, name }, ({ k, unit, name }) => [k * k, unit, name].join(" "))`,
      'bh.table(Object.fromEntries(Array.from({ length: 55 }, (_, i) => ["column" + (i + 1), [i]])))',
      "let count = 0; while (true) console.log(count++)",
      "[count > 0, k.value]",
      "%%sql\nselect 1",
    ]);
    await lab.open("live.ipynb");
    const cell = (index) => page.locator(".jp-Cell").nth(index);
    const finished = lab.command("notebook:run-all-cells");
    await lab.outputs(3).getByText("Too much output").waitFor();
    await lab.command("notebook:interrupt-kernel");
    await lab.outputs(3).getByText("Variables are kept").waitFor();
    await finished;

    await cell(0).getByText("twice 6").waitFor();
    await cell(0).locator(".noUi-handle").press("ArrowRight");
    await cell(0).getByText("twice 8").waitFor();
    await cell(1).locator(".noUi-handle").press("ArrowRight");
    await cell(1).locator("select").selectOption("ft");
    await cell(1).locator(".widget-text input").fill("wide");
    await cell(1).getByText("'25 ft wide'").waitFor();

    const last = lab.outputs(2).getByText("column55");
    const isInView = async () => (await last.boundingBox()).x < page.viewportSize().width;
    assert.equal(await isInView(), false);
    await lab.outputs(2).getByText("column2").first().hover();
    await page.mouse.wheel(20000, 0);
    await until(isInView, "the last column");

    await cell(4).locator(".cm-content").click();
    await lab.command("notebook:run-cell");
    assert.equal((await lab.outputs(4).innerText()).trim(), "[ true, 5 ]");

    // `def` is a keyword only in Python, `select` only in SQL, and `const` only in TypeScript.
    const colourOf = (index, word) =>
      cell(index)
        .locator(".cm-content")
        .getByText(word, { exact: true })
        .evaluate((span) => getComputedStyle(span).color);
    assert.equal(await colourOf(0, "def"), await colourOf(1, "const"));
    assert.equal(await colourOf(5, "select"), await colourOf(1, "const"));
  });

  test("every plot draws, and users' text stays text, in the dark theme", async () => {
    const name = 'a.b[0] \\" + <i>$x$</i>';
    const source = [
      `const name = ${JSON.stringify(name)}, rows = Array.from({ length: 5000 }, (_, i) => i);
const t = bh.table({ [name]: rows.map((i) => Math.sin(i / 500) + (i % 7) / 9), label: rows.map((i) => [name, "constructor", null][i % 3]),
  time: bh.array(rows.map((i) => i * 36e5), "timestamp[ms]") });
t.head(3)`,
      't.plot.bar("label", name, { aggregate: "mean", title: name, height: 120 })',
      't.plot.line("time", name, { height: 120 })',
      't.plot.scatter("time", name, { height: 120 })',
      't.head(40).plot.scatter("time", name, { height: 120 })',
      't.plot.histogram("time", { color: "label", facet: name, height: 60 })',
      't.plot.heatmap("time", "label", name, { height: 120 })',
      't.plot.box("label", name, { color: "label", height: 120 })',
    ];
    lab.write("odd.ipynb", source);
    lab.configure("apputils-extension/themes", { theme: "JupyterLab Dark" });
    const outputs = await runAll("odd.ipynb");
    await plots(7);
    assert.equal(await outputs.locator("td").nth(1).innerText(), name);
    assert.equal(await outputs.locator("table i, table mjx-container").count(), 0);
    const colour = await outputs
      .locator("td")
      .first()
      .evaluate((cell) => getComputedStyle(cell).color);
    assert.match(colour, /^rgba?\(255, 255, 255/);
    await screenshot("plots");
  });
});
