// The tour in real JupyterLab. Set BROADHEAD_SCREENSHOTS to a folder to keep pictures, such as docs/images/tour.png.

import assert from "node:assert/strict";
import { copyFileSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, test } from "vitest";
import { root } from "../../scripts/shell.js";
import { startJupyter } from "../support/jupyter.js";
import { describeUnless } from "../support/skip.js";

const executablePath = process.env.PATH.split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find((path) => existsSync(path));

const OFFLINE_LAB = [
  "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
  "--LabApp.news_url=None",
  "--LabApp.extension_manager=readonly",
  "--LabApp.expose_app_in_browser=True",
];
const OFFLINE_BROWSER = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

describeUnless(!executablePath && "needs chromium on PATH", "JupyterLab", () => {
  let jupyter;
  let browser;
  let page;

  function configure(plugin, values) {
    const file = join(
      jupyter.home,
      "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab",
      `${plugin}.jupyterlab-settings`,
    );
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, JSON.stringify(values));
  }

  beforeAll(async () => {
    jupyter = await startJupyter({ app: "jupyterlab", args: OFFLINE_LAB });
    configure("apputils-extension/notification", { fetchNews: "false", checkForUpdates: false });
    // Otherwise only the cells in view are drawn.
    configure("notebook-extension/tracker", { windowingMode: "none" });
    browser = await chromium.launch({ executablePath, args: OFFLINE_BROWSER });
    page = await browser.newPage({ viewport: { width: 1000, height: 2400 } });
    page.setDefaultTimeout(120000);
  });

  afterAll(async () => {
    await browser?.close();
    await jupyter?.stop();
  });

  const command = (id, args) =>
    page.evaluate(([id, args]) => window.jupyterapp.commands.execute(id, args).then(() => {}), [id, args]);

  /** Opens a notebook, runs all its cells, and returns its outputs. */
  async function runAll(path) {
    await page.goto(`${jupyter.url}lab/tree/${path}?reset&token=${jupyter.token}`);
    await page.getByText("TypeScript (Broadhead) | Idle").waitFor();
    await command("notebook:run-all-cells");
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
    await command("application:toggle-left-area");
    await page.locator(".jp-WindowedPanel-outer").evaluate((panel) => panel.scrollTo(0, 0));
    await page.waitForTimeout(1000);
    const { y, height } = await page.locator(".jp-RenderedVegaLite").last().boundingBox();
    const clip = { x: 0, y: 0, width: page.viewportSize().width, height: y + height + 8 };
    await page.screenshot({ path: join(folder, `${name}.png`), clip });
  }

  test("the tour runs, and shows its table and its plot", async () => {
    // A copy, because JupyterLab saves what it has run.
    mkdirSync(join(jupyter.folder, "docs/notebooks"), { recursive: true });
    copyFileSync(join(root, "docs/notebooks/tour.ipynb"), join(jupyter.folder, "docs/notebooks/tour.ipynb"));
    symlinkSync(join(root, "node_modules"), join(jupyter.folder, "node_modules"));
    const outputs = await runAll("docs/notebooks/tour.ipynb");
    assert.match(await outputs.last().innerText(), /^Polars agrees: 229 airports/);
    assert.match(await outputs.locator("table").nth(1).innerText(), /origin\s+string_view\s+flights/);
    await plots(1);
    await screenshot("tour");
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
      't.plot.histogram("time", { height: 120 })',
    ];
    const cells = source.map((code, i) => ({
      cell_type: "code",
      id: `c${i}`,
      source: code,
      metadata: {},
      outputs: [],
      execution_count: null,
    }));
    const metadata = { kernelspec: { name: "broadhead", display_name: "Broadhead" } };
    writeFileSync(
      join(jupyter.folder, "odd.ipynb"),
      JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 5 }),
    );
    configure("apputils-extension/themes", { theme: "JupyterLab Dark" });
    const outputs = await runAll("odd.ipynb");
    await plots(5);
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
