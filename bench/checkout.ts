// The checkout's own helpers. They are JavaScript outside the build, so they are loaded where they lie and typed here.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { packageRoot } from "#src/device/addon.js";

interface Notebook {
  /** Runs a cell, and throws if it fails. */
  ok(code: string): Promise<unknown>;
  /** The text of a cell's result. */
  value(code: string): Promise<string>;
}

interface Helpers {
  "scripts/shell.js": {
    readonly venvPython: string;
    installKernelspec(prefix: string): string;
  };
  "test/support/jupyter.js": {
    startJupyter(options: { env: NodeJS.ProcessEnv }): Promise<{ open(): Promise<Notebook>; stop(): Promise<void> }>;
  };
}

export function importHelper<Path extends keyof Helpers>(path: Path): Promise<Helpers[Path]> {
  return import(pathToFileURL(join(packageRoot, path)).href);
}
