// The benchmark's rows for the Jupyter kernel, which notebook.py measures.

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageRoot } from "#src/device/addon.js";
import { importHelper } from "./checkout.js";
import type { NotebookRow } from "./results.js";

/** The name that selects these rows among the cases. */
export const NOTEBOOK = "notebook";

/** A bundle has no Jupyter, and gets no rows. */
export async function measureNotebook(): Promise<NotebookRow[] | undefined> {
  const { installKernelspec, venvPython } = await importHelper("scripts/shell.js");
  if (!existsSync(venvPython)) {
    console.error("Running without the notebook's rows: they need a checkout's .venv.");
    return undefined;
  }
  const prefix = mkdtempSync(join(tmpdir(), "broadhead-"));
  try {
    const env: NodeJS.ProcessEnv = { ...process.env, JUPYTER_PATH: installKernelspec(prefix), IPYTHONDIR: prefix };
    // The single operations pin fused kernels, but a notebook is timed as its user has it.
    env.BROADHEAD_KERNELS = "auto";
    // Otherwise ipykernel would compile its source at every start.
    delete env.PYTHONDONTWRITEBYTECODE;
    return JSON.parse(execFileSync(venvPython, [join(packageRoot, "bench/notebook.py")], { env, encoding: "utf8" }));
  } finally {
    rmSync(prefix, { recursive: true });
  }
}
