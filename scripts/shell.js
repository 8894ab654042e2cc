// What the scripts of a checkout share. It imports no package, because set-up runs before there are any.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const venv = join(root, ".venv");
export const venvPython = join(venv, "bin/python");

/** Ends the script with one line. */
export function fail(message) {
  console.error(message);
  process.exit(1);
}

export function succeeds(program, ...args) {
  return spawnSync(program, args, { stdio: "ignore" }).status === 0;
}

/** The environment with .venv active. */
export function activeEnvironment() {
  const folders = [join(venv, "bin"), join(root, "node_modules/.bin"), process.env.PATH];
  // Set-up compiles no bytecode, so Python must keep what it compiles, or each of its starts takes seconds.
  const active = { VIRTUAL_ENV: venv, PATH: folders.join(delimiter), PYTHONDONTWRITEBYTECODE: undefined };
  return { ...process.env, ...active };
}

/** Runs a program in the checkout, with .venv active, and resolves to whether it succeeded. */
export function run(program, args, options = {}) {
  const env = { ...activeEnvironment(), ...options.env };
  return new Promise((resolve) => {
    spawn(program, args, { cwd: root, stdio: "inherit", ...options, env })
      .on("error", (error) => {
        console.error(`${program} did not start: ${error.message}`);
        resolve(false);
      })
      .on("close", (status) => resolve(status === 0));
  });
}

/** Runs vitest once with these arguments, and resolves to whether the tests passed. */
export function vitest(args, options) {
  return run(process.execPath, ["node_modules/vitest/vitest.mjs", "run", ...args], options);
}

/** Installs this checkout's kernelspec under `prefix`, and returns the JUPYTER_PATH that finds it before any other. */
export function installKernelspec(prefix, python = venvPython) {
  const command = [join(root, "dist/src/cli/main.js"), "install", "--prefix", prefix, "--python", python];
  execFileSync(process.execPath, command);
  return join(prefix, "share/jupyter");
}

/** The files under these folders of the checkout whose paths match, relative to its root and sorted. */
export function filesIn(folders, pattern = /\.\w+$/) {
  return folders
    .filter((folder) => existsSync(join(root, folder)))
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((path) => join(folder, path)))
    .filter((path) => pattern.test(path))
    .sort();
}

/** Runs the steps that the command line names, or else all. A failure stops none of the later ones. */
export async function runSteps(steps) {
  const asked = process.argv.slice(2);
  const unknown = asked.find((name) => !Object.hasOwn(steps, name));
  if (unknown) fail(`There is no step "${unknown}". Choose from ${Object.keys(steps).join(", ")}.`);
  const failed = [];
  for (const name of asked.length > 0 ? asked : Object.keys(steps)) {
    console.log(`\n== ${name}`);
    if (!(await steps[name]())) failed.push(name);
  }
  if (failed.length > 0) fail(`\nFailed: ${failed.join(", ")}`);
}
