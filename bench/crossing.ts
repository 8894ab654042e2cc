// The benchmark's rows for crossing between Python and the engine, which crossing.py measures.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { packageRoot } from "#src/device/addon.js";
import { python } from "#src/python/index.js";
import type { CrossingRow } from "./results.js";

/** The name that selects these rows among the cases. */
export const CROSSING = "crossing";

export async function measureCrossing(): Promise<CrossingRow[]> {
  const session = await python();
  const script = join(packageRoot, "bench/crossing.py");
  await session.set("script", script);
  const embedded =
    session.link === "embedded" ? await session.evaluate("__import__('runpy').run_path(script)['measure']()") : [];
  const env = {
    ...process.env,
    PYTHONPATH: [join(packageRoot, "python-shim"), process.env.PYTHONPATH].filter(Boolean).join(":"),
  };
  return [
    ...(embedded as CrossingRow[]),
    ...JSON.parse(execFileSync(session.executable, [script], { env, encoding: "utf8" })),
  ];
}
