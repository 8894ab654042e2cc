// Finds the user's Python, and whether it can share this process.

import { execFile } from "node:child_process";
import { accessSync, constants, readFileSync, statSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { packageRoot } from "../device/addon.js";
import { digest } from "../device/digest.js";
import { cacheFolder, tryToKeep } from "../device/disk-cache.js";
import { BroadheadError, messageOf } from "../errors.js";

const run = promisify(execFile);
const PROBE_MILLISECONDS = 60_000;
const SHIM = join(packageRoot, "python-shim");
const PROBE = join(SHIM, "broadhead/_probe.py");

/** What _probe.py reports of an interpreter. */
interface Description {
  readonly executable: string;
  readonly prefix: string;
  readonly libpython: string | null;
  /** Why no trial is needed. */
  readonly obstacle: string | null;
  /** The paths that change when Python or a package does. */
  readonly watched: string[];
}

export interface Verdict {
  readonly executable: string;
  readonly libpython: string | null;
  /** Why it cannot be embedded, or null if it can. */
  readonly obstacle: string | null;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function onPath(name: string): string[] {
  return (process.env.PATH ?? "").split(delimiter).map((folder) => resolve(folder, name));
}

function environmentsAbove(folder: string): string[] {
  return [join(folder, ".venv"), ...(dirname(folder) === folder ? [] : environmentsAbove(dirname(folder)))];
}

/** Links are not followed: a virtual environment's interpreter is known by where its link lies. */
export function findInterpreter(): string {
  const { BROADHEAD_PYTHON: named, VIRTUAL_ENV, CONDA_PREFIX, CONDA_DEFAULT_ENV } = process.env;
  if (named) {
    const found = (named.includes("/") ? [resolve(named)] : onPath(named)).find(isProgram);
    if (found) return found;
    throw new BroadheadError("io", `BROADHEAD_PYTHON is "${named}", but there is no such program.`);
  }
  // Many shells activate conda's base environment unasked, so it does not outrank a project's own.
  const active = [VIRTUAL_ENV, CONDA_DEFAULT_ENV === "base" ? undefined : CONDA_PREFIX];
  const nearby = [...environmentsAbove(process.cwd()), join(packageRoot, ".venv")];
  const environments = [...active, ...nearby].flatMap((folder) => (folder ? [join(folder, "bin/python")] : []));
  const found = [...environments, ...onPath("python3"), ...onPath("python")].find(isProgram);
  if (found) return found;
  throw new BroadheadError("io", "Python was not found. Install Python 3.10 or later, or set BROADHEAD_PYTHON.");
}

/** Python's arguments to call a function of the shim. It is always this package's own shim, never an installed one. */
export function shimCommand(module: string, ...args: (string | number)[]): string[] {
  const start =
    "import sys; sys.path.insert(0, sys.argv[1]); import broadhead; sys.path.append(sys.path.pop(0)); " +
    `from broadhead.${module} import main; main(*sys.argv[2:])`;
  return ["-c", start, SHIM, ...args.map(String)];
}

function lastWords(error: unknown): string {
  const { stderr, signal } = error as { stderr?: string; signal?: string };
  return signal ? `it ended with ${signal}` : stderr?.trim().split("\n").at(-1) || messageOf(error);
}

async function describe(interpreter: string): Promise<Description> {
  try {
    const { stdout } = await run(interpreter, shimCommand("_probe"), { timeout: PROBE_MILLISECONDS });
    return JSON.parse(stdout.trim().split("\n").at(-1) ?? "");
  } catch (error) {
    throw new BroadheadError("io", `${interpreter} does not run as Python 3.10 or later: ${lastWords(error)}`);
  }
}

/** Embeds the interpreter in a throwaway process, as a clash of libraries ends in a crash. */
async function tryEmbedding({ executable, libpython, prefix }: Description): Promise<string | null> {
  const trial = fileURLToPath(new URL("trial.js", import.meta.url));
  try {
    const command = [trial, String(libpython), executable, ...shimCommand("_probe", prefix)];
    await run(process.execPath, command, { timeout: PROBE_MILLISECONDS });
    return null;
  } catch (error) {
    return `a trial failed (${lastWords(error)})`;
  }
}

function stampOf(paths: readonly string[]): string {
  return paths.map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs).join();
}

/** The verdict is kept until the interpreter, its packages or Node change. */
export async function probe(interpreter: string): Promise<Verdict> {
  const settings = ["PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH", "LD_PRELOAD"].map((name) => process.env[name] ?? "");
  const key = digest(interpreter, process.execPath, process.version, readFileSync(PROBE), ...settings);
  const file = join(cacheFolder(), "python", `${key}.json`);
  try {
    const { verdict, watched, stamp } = JSON.parse(readFileSync(file, "utf8"));
    if (stamp === stampOf(watched)) return verdict;
  } catch {
    // There is no verdict yet, or it is damaged.
  }
  const described = await describe(interpreter);
  const { executable, libpython, watched } = described;
  const verdict = { executable, libpython, obstacle: described.obstacle ?? (await tryEmbedding(described)) };
  // A launcher such as pyenv's chooses its Python anew in each folder.
  if (executable !== interpreter) return verdict;
  tryToKeep(file, JSON.stringify({ verdict, watched, stamp: stampOf(watched) }));
  return verdict;
}
