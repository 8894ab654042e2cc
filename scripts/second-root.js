// A second copy of the built package, for a check that needs another build of the addon. The engine loads the addon that
// lies beside it.

import { cpSync, existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { root } from "./shell.js";

const COPIED = [
  "package.json",
  "binding.gyp",
  "bench",
  "data",
  "dist",
  "native",
  "python-shim",
  "scripts",
  "shaders",
  "test",
  "vitest.config.ts",
];

/** Brings build/NAME up to date, and returns its path. The files keep their times, so its addon is rebuilt only in part. */
export function secondRoot(name) {
  const copy = join(root, "build", name);
  for (const path of COPIED) {
    rmSync(join(copy, path), { recursive: true, force: true });
    cpSync(join(root, path), join(copy, path), { recursive: true, preserveTimestamps: true });
  }
  for (const path of ["node_modules", ".venv"]) {
    if (!existsSync(join(copy, path))) symlinkSync(join(root, path), join(copy, path));
  }
  return copy;
}
