// Compile caches that hold only what set-up leaves.

import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageRoot } from "#src/device/addon.js";

/** A background compiler outlives its engine by a moment, and may add a file while the folder is being emptied. */
function remove(folder: string, tries = 10): void {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch (error) {
    if (tries === 0) throw error;
    remove(folder, tries - 1);
  }
}

function fill(folder: string, device: string): void {
  console.error("Filling a new compile cache, as set-up does. --keep-cache skips this.");
  const start = performance.now();
  execFileSync(process.execPath, [join(packageRoot, "dist/src/cli/main.js"), "warm"], {
    env: { ...process.env, BROADHEAD_DEVICE: device, BROADHEAD_CACHE: folder },
    stdio: ["ignore", "ignore", "inherit"],
  });
  console.error(`That took ${Math.round((performance.now() - start) / 1000)} s.`);
}

/**
 * Fills a new compile cache as set-up does, and returns a function that makes a copy of it in place of the last one. With
 * a copy of its own, a process finds no kernel that an earlier run of the same query compiled. BROADHEAD_BENCH_CACHE names
 * a folder in which to keep the filled cache for later runs.
 */
export function freshCaches(device: string): () => string {
  const scratch = mkdtempSync(join(tmpdir(), "broadhead-bench-"));
  process.on("exit", () => remove(scratch));
  const original = process.env.BROADHEAD_BENCH_CACHE || join(scratch, "filled");
  fill(original, device);
  let copy: string | undefined;
  return () => {
    if (copy) remove(copy);
    copy = mkdtempSync(join(scratch, "cache-"));
    cpSync(original, copy, { recursive: true, verbatimSymlinks: true });
    return copy;
  };
}
