// Runs pytest inside the embedded interpreter. Its arguments are pytest's; by default, all of the shim's tests.

import { fileURLToPath } from "node:url";
// The entry point gives the readers of files their link to Python.
import "broadhead";
import { python } from "#src/python/index.js";

process.env.BROADHEAD_BRIDGE = "embedded";
const given = process.argv.slice(2);
const args = given.length > 0 ? given : [fileURLToPath(new URL("../../python-shim/tests", import.meta.url))];
const session = await python();
// pytest's other ways to capture output and to report crashes would take over Node's descriptors and signals.
await session.set("args", ["-q", "-rs", "--capture=sys", "-p", "no:faulthandler", "-m", "not standalone", ...args]);
process.exitCode = await session.evaluate("int(__import__('pytest').main(args))");
