// One process of a conformance run. It starts Python, whose harness calls the engine through broadhead.compute.

import { fileURLToPath } from "node:url";
import { compileDeferred, deferCompiles } from "#src/device/compile.js";
import { launchesByDevice } from "#src/device/counters.js";
import { pinTier } from "#src/device/tiers.js";
import { declarations } from "#src/functions/index.js";
import { snakeCase } from "#src/functions/options.js";
import { idsOf } from "#src/functions/type-class.js";
import { pinDevice } from "#src/primitives/routing/router.js";
import { python, wrapEngineCalls } from "#src/python/index.js";
import { testDevice } from "../support/devices.js";

/** In the fields of the harness's `Function`. */
function describe(name) {
  const { kind, args, signatures, options } = declarations.get(name);
  const variadic = args.at(-1)?.startsWith("*") ?? false;
  return {
    name,
    kind,
    signatures: signatures.map((classes) => ({ label: classes.join(", "), ids: classes.map(idsOf), variadic })),
    options_class: options?.className,
    fields: Object.entries(options?.fields ?? {}).map(([name, field]) => ({
      name: snakeCase(name),
      kind: field.kind,
      required: field.required,
      choices: field.choices,
      default: ["bool", "integer", "choice"].includes(field.kind) ? field.default : null,
    })),
  };
}

const [progressPath, ...deviceNames] = process.argv.slice(2);
try {
  for (const name of deviceNames) testDevice(name.split(":")[0]);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}

let device = testDevice("cpu");
let tier = "generic";
function select(name) {
  const [deviceName, asked = "generic"] = name.split(":");
  [device, tier] = [testDevice(deviceName), asked];
}
wrapEngineCalls((work) => deferCompiles(() => pinDevice(device, () => pinTier(tier, work))));

const session = await python();
await session.set("setup", {
  folder: fileURLToPath(new URL(".", import.meta.url)),
  declared: [...declarations.keys()],
  engine: [select, compileDeferred, () => launchesByDevice[device.name] ?? 0, progressPath],
});
await session
  .exec(`
import sys
sys.path.insert(0, setup["folder"])
from harness.engine import Engine, load_cases
load_cases(setup["declared"])
check = Engine(*setup["engine"]).check
`)
  .catch((error) => {
    console.error(error.traceback);
    process.exit(1);
  });
const check = await session.get("check");

process.on("message", async ({ names, ...settings }) => {
  process.send(JSON.parse(await check(JSON.stringify({ functions: names.map(describe), ...settings }))));
});
process.send([]);
