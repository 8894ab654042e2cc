// Starts JupyterLab in the folder that npm was run from. The first time, the tour is open if it lies inside that folder.
// Further arguments go to `jupyter lab`.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { root, run, venv } from "./shell.js";

const cwd = process.env.INIT_CWD ?? process.cwd();
const tour = relative(cwd, join(root, "docs/notebooks/tour.ipynb"));
// JupyterLab remembers the open files by their relative paths, so each folder has its own workspace.
const workspaces = join(venv, "workspaces", createHash("sha256").update(cwd).digest("hex").slice(0, 16));
const options = { cwd, env: { JUPYTERLAB_WORKSPACES_DIR: workspaces } };

// Naming the tour on the command line would move the file browser into its folder, and new notebooks with it.
if (!existsSync(workspaces) && !tour.startsWith("../")) {
  const tab = `notebook:${tour}`;
  const data = {
    "layout-restorer:data": {
      main: { dock: { type: "tab-area", currentIndex: 0, widgets: [tab] }, current: tab },
      left: { collapsed: false, current: "filebrowser" },
    },
    [tab]: { data: { path: tour, factory: "Notebook" } },
  };
  const file = join(workspaces, "tour.json");
  mkdirSync(workspaces, { recursive: true });
  writeFileSync(file, JSON.stringify({ data, metadata: { id: "default" } }));
  await run("jupyter", ["lab", "workspaces", "import", file], { ...options, stdio: "ignore" });
}

// Jupyter asks before it stops, and must be left to finish.
process.on("SIGINT", () => {});
const asRoot = process.getuid() === 0 ? ["--allow-root"] : [];
const args = ["lab", "--ip=127.0.0.1", ...asRoot, ...process.argv.slice(2)];
process.exitCode = (await run("jupyter", args, options)) ? 0 : 1;
