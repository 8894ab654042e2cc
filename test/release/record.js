// Records what a release offers and stores: node test/release/record.js CHECKOUT
// CHECKOUT is a checkout of the release, after `npm run setup`. The record is named by its commit.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fail } from "../../scripts/shell.js";
import { commandOf, commandsOf } from "./recording/command.js";
import { programUsing } from "./recording/declarations.js";
import { manualOf, pagesOf, resultsOf, scriptsIn, supplyFiles } from "./recording/examples.js";
import { membersOf, objectsOf } from "./recording/objects.js";
import { flights, writeFiles } from "./recording/stored.js";

if (process.argv.length !== 3) fail("Usage: node test/release/record.js CHECKOUT");
const checkout = realpathSync(process.argv[2]);
const run = (program, args, env) =>
  execFileSync(program, args, { cwd: checkout, encoding: "utf8", env: { ...process.env, ...env } });

const record = join(import.meta.dirname, "recorded", run("git", ["rev-parse", "--short=7", "HEAD"]).trim());
if (existsSync(record)) fail(`${record} exists, and a record is never changed.`);
mkdirSync(join(record, "files"), { recursive: true });
const save = (name, text) => writeFileSync(join(record, name), text);
const saveJson = (name, value) => save(name, `${JSON.stringify(value, null, 2)}\n`);

/** The distinct names in the release's manual that match. */
function documented(pattern) {
  const text = pagesOf(checkout).map((page) => readFileSync(join(checkout, page), "utf8"));
  return [...new Set(text.join("\n").match(pattern))].sort();
}

/** Runs the release's own `broadhead calibrate`, with its emulator as the GPU. */
function calibrate() {
  const script = `
    import { gpuOpeners } from "#src/device/select.js";
    import { testDevice } from "./test/support/devices.js";
    gpuOpeners.cuda = gpuOpeners.metal = () => testDevice("emulator");
    process.argv = [process.execPath, "broadhead", "calibrate", "--rows", "4096"];
    await import(${JSON.stringify(commandOf(checkout))});`;
  const env = { BROADHEAD_DEVICE: "auto", BROADHEAD_CALIBRATION: join(record, "calibration.json") };
  run(process.execPath, ["--input-type=module", "-e", script], env);
}

const python = join(checkout, ".venv/bin/python");
Object.assign(process.env, { BROADHEAD_PYTHON: python, BROADHEAD_ENGINE: checkout, BROADHEAD_DEVICE: "cpu" });
const bh = await import(createRequire(join(checkout, "package.json")).resolve("broadhead"));

save("declarations.ts", programUsing(checkout));
const objects = Object.entries(await objectsOf(bh));
saveJson("members.json", Object.fromEntries(objects.map(([name, object]) => [name, membersOf(object).join(" ")])));
saveJson("names.json", {
  commands: commandsOf(checkout),
  variables: documented(/\bBROADHEAD_(?!TEST_)[A-Z_]+/g),
  magics: documented(/(?<=`)(%%[a-z]+|%[a-z]{2,})\b/g),
});
run(python, [join(import.meta.dirname, "recording/python_side.py"), record], {
  PYTHONPATH: join(checkout, "python-shim"),
});
saveJson("files.json", await writeFiles(bh, join(record, "files")));
calibrate();

const manual = manualOf(checkout);
save("manual.md", manual);
await flights(bh).write(join(record, "flights.parquet"));
const folder = mkdtempSync(join(tmpdir(), "broadhead-record-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
supplyFiles(record, folder);
process.chdir(folder);
const results = {};
for (const [page, examples] of scriptsIn(manual)) results[page] = await resultsOf(bh, examples);
saveJson("manual.json", results);
console.log(`Wrote ${record}.`);
