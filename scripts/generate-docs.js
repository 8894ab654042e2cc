// Writes the pages and the Python stubs that come from declarations. They are committed, so that a wheel has its stubs
// however it is built. With --check, it fails instead if one is out of date.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { functionsPage } from "./functions-page.js";
import { computeStubs } from "./python-stubs/compute.js";
import { membersModule } from "./python-stubs/members.js";
import { root, venvPython } from "./shell.js";

function keepCurrent(path, text) {
  if (!process.argv.includes("--check")) writeFileSync(join(root, path), text);
  else if (readFileSync(join(root, path), "utf8") !== text) {
    console.error(`${path} is out of date. Run \`npm run docs\`.`);
    process.exitCode = 1;
  }
}

keepCurrent("docs/functions.md", functionsPage);
keepCurrent("python-shim/broadhead/compute.pyi", computeStubs);
keepCurrent("python-shim/broadhead/_members.py", membersModule);
keepCurrent(
  "docs/polars-coverage.md",
  execFileSync(venvPython, [join(root, "scripts/polars_coverage.py")], { encoding: "utf8" }),
);
