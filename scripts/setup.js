// Makes a checkout ready: npm packages, the addon, the TypeScript, the common kernels, and .venv with the shim, peers
// and kernelspec. Each step runs only when its inputs have changed.

import { createHash } from "node:crypto";
import { existsSync, lstatSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { basePython, missingForBuild, missingForVenv } from "./prerequisites.js";
import { fail, filesIn, root, run, venv, venvPython } from "./shell.js";

const at = (path) => join(root, path);
const contentOf = (path) => (existsSync(at(path)) ? readFileSync(at(path), "utf8") : "");
const timeOf = (path) => `${path} ${statSync(at(path), { throwIfNoEntry: false })?.mtimeMs}`;

/** A link points to a folder that several checkouts share, so it is not this one's to change. */
const isShared = (path) => lstatSync(at(path), { throwIfNoEntry: false })?.isSymbolicLink();

/**
 * The stamp lies inside what the step makes, so that deleting that runs the step again.
 * `inputs` is asked again afterwards, because a build writes some of its own sources.
 */
async function step(title, stamp, inputs, work) {
  const digest = () =>
    createHash("sha256")
      .update([root, ...inputs()].join("\0"))
      .digest("hex");
  if (isShared(stamp.split("/")[0]) || contentOf(stamp) === digest()) return true;
  console.error(`setup: ${title}`);
  if (!(await work())) {
    console.error(`setup: ${title} failed.`);
    return false;
  }
  writeFileSync(at(stamp), digest());
  return true;
}

function require(missing) {
  if (missing) fail(missing);
}

function installPackages() {
  const inputs = () => [contentOf("package-lock.json"), process.platform, process.arch];
  return step("installing npm packages", "node_modules/.setup", inputs, () =>
    run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]),
  );
}

function build() {
  const sources = () => ["binding.gyp", "tsconfig.json", "package-lock.json", "build/Release/broadhead.node"];
  const inputs = () => [
    process.version,
    ...[...sources(), ...filesIn(["src", "kernel", "bench", "native", "scripts"])].map(timeOf),
  ];
  return step("building the addon and the TypeScript", "dist/.setup", inputs, () => {
    // An incremental build trusts its own record over the files.
    if (!existsSync(at("dist/.setup"))) rmSync(at("build/typescript.json"), { force: true });
    return run(process.execPath, ["scripts/build.js"], { env: { PATH: process.env.PATH } });
  });
}

function warm() {
  // Even with nothing to compile this takes seconds, so it waits for a change that is likely to need other kernels.
  const sources = () => filesIn(["shaders", "src/primitives", "src/cli/everyday"]);
  const inputs = () => [process.env.BROADHEAD_CACHE, ...sources().map(contentOf)];
  return step("compiling the generic kernels", "dist/.warm", inputs, () =>
    run(process.execPath, ["dist/src/cli/main.js", "warm"]),
  );
}

function installPython() {
  const inputs = () => ["requirements-dev.txt", "python-shim/pyproject.toml"].map(contentOf);
  return step("installing Python packages in .venv", ".venv/.setup", inputs, async () => {
    const pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"];
    return (
      (existsSync(join(venv, "bin/pip")) ||
        (await run(basePython(), ["-m", "venv", "--clear", venv], { env: { PATH: process.env.PATH } }))) &&
      run(venvPython, [...pip, "--requirement", "requirements-dev.txt", "--editable", "python-shim"])
    );
  });
}

/** Otherwise Node takes the scripts in .venv, such as JupyterLab's yarn, for ES modules, as the checkout's are. */
function markVenvCommonJs() {
  if (!existsSync(at(".venv/package.json"))) writeFileSync(at(".venv/package.json"), '{ "type": "commonjs" }\n');
}

function installKernel() {
  const inputs = () => [process.execPath, ...["src/cli/install.ts", ...filesIn(["labextension"])].map(contentOf)];
  return step("installing the kernelspec in .venv", ".venv/.kernelspec", inputs, () =>
    run(process.execPath, ["dist/src/cli/main.js", "install", "--prefix", venv]),
  );
}

// An environment whose interpreter has gone is made anew.
if (!existsSync(venvPython) && !isShared(".venv")) rmSync(venv, { recursive: true, force: true });
// Asking takes longer than all the rest, so it is done only where a set-up has not yet finished.
if (!existsSync(at("dist/.setup")) || !existsSync(venvPython)) require(missingForBuild());
if (!existsSync(venvPython)) require(missingForVenv());
const engine = async () => (await installPackages()) && (await build()) && warm();
const done = await Promise.all([engine(), installPython()]);
if (done.includes(false) || !(await installKernel())) process.exit(1);
markVenvCommonJs();
