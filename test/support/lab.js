// Real JupyterLab in Chromium. Set BROADHEAD_SCREENSHOTS to a folder to keep pictures, such as docs/images/tour.png.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { chromium } from "playwright-core";
import { startJupyter } from "./jupyter.js";

export const executablePath = process.env.PATH.split(delimiter)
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

export async function startLab(options) {
  const jupyter = await startJupyter({ app: "jupyterlab", args: OFFLINE_LAB, ...options });
  function configure(plugin, values) {
    const file = join(
      jupyter.home,
      "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab",
      `${plugin}.jupyterlab-settings`,
    );
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, JSON.stringify(values));
  }
  configure("apputils-extension/notification", { fetchNews: "false", checkForUpdates: false });
  // Otherwise only the cells in view are drawn.
  configure("notebook-extension/tracker", { windowingMode: "none" });
  const browser = await chromium.launch({ executablePath, args: OFFLINE_BROWSER });
  const page = await browser.newPage({ viewport: { width: 1000, height: 2400 } });
  page.setDefaultTimeout(120000);
  const command = (id, args) =>
    page.evaluate(([id, args]) => window.jupyterapp.commands.execute(id, args).then(() => {}), [id, args]);

  return {
    jupyter,
    page,
    configure,
    command,
    /** Makes a notebook of these code cells. */
    write(path, sources) {
      const blank = { cell_type: "code", metadata: {}, outputs: [], execution_count: null };
      const cells = sources.map((source, i) => ({ ...blank, id: `c${i}`, source }));
      const metadata = { kernelspec: { name: "broadhead", display_name: "Broadhead" } };
      writeFileSync(join(jupyter.folder, path), JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 5 }));
    },
    async open(path, query = "") {
      await page.goto(`${jupyter.url}lab/tree/${path}?reset${query}&token=${jupyter.token}`);
      await page.getByText("TypeScript (Broadhead) | Idle").waitFor();
    },
    /** The outputs of the cell at this position. */
    outputs: (cell) => page.locator(".jp-Cell").nth(cell).locator(".jp-OutputArea-output"),
    async stop() {
      await browser.close();
      await jupyter.stop();
    },
  };
}
