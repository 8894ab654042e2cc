// `broadhead build`: does the work of the package's install script, which npm 12 does not run by default.

import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { BroadheadError } from "../errors.js";

export function run(args: string[]): void {
  parseArgs({ args });
  const script = fileURLToPath(new URL("../../../scripts/build.js", import.meta.url));
  const { status } = spawnSync(process.execPath, [script, "addon", "--warm"], { stdio: "inherit" });
  if (status !== 0) throw new BroadheadError("invalid", "The addon did not build, for the reason above.");
  console.log("The addon is built.");
}
