// Installs the package and the shim outside the checkout, as a user would, and uses them.
// The git URL is this repository's last commit. BROADHEAD_PYTHON chooses the user's Python, and PATH the Node.
// micromamba brings a second Node and Python, and without it their tests are skipped.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, test } from "vitest";
import { describeUnless, testUnless } from "../test/support/skip.ts";
import { basePython } from "./prerequisites.js";
import { filesIn, root, succeeds, venvPython } from "./shell.js";

const scratch = mkdtempSync(join(tmpdir(), "broadhead install "));
afterAll(() => rmSync(scratch, { recursive: true }));

// `npm run` puts the checkout's own programs and settings in the environment, and a user has neither.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_[a-z]|BROADHEAD_|VIRTUAL_ENV|NODE_ENV|VITEST)/.test(name)),
);
env.PATH = env.PATH.split(delimiter)
  .filter((folder) => !folder.startsWith(root))
  .join(delimiter);
env.BROADHEAD_CACHE = join(scratch, "cache");

/** Runs programs with these variables added to the user's environment. */
function shell(added = {}) {
  const attempt = (cwd, program, ...args) =>
    spawnSync(program, args, { cwd, env: { ...env, ...added }, encoding: "utf8" });
  function run(cwd, program, ...args) {
    const { status, stdout, stderr, error } = attempt(cwd, program, ...args);
    assert.equal(status, 0, `${program} ${args.join(" ")}\n${error ?? ""}${stdout}${stderr}`);
    return stdout.trim();
  }
  return { attempt, run };
}
const { run } = shell();

/** The oldest version that the manual promises. */
const oldest = (name) =>
  new RegExp(`${name} ([\\d.]+) or later`).exec(readFileSync(join(root, "docs/install.md"), "utf8"))[1];

const SCRIPT = `import * as bh from "broadhead";
const total: bigint | number | null = bh.array([1, null, 3], "int64").multiply(2).sum() as bigint;
console.log(String(total));
// @ts-expect-error
export const misspelt = () => bh.array([1]).multiplied(2);
`;

const CELLS = [
  `const doubled = bh.array([1, 2, 3], "int64").multiply(2);`,
  `%%python
import sys, pyarrow as pa, broadhead.compute as bc
total = bc.sum(pa.array(ts.doubled)).as_py()
print(sys.prefix)`,
  "console.log(String(await py.total));",
  'await bh.table({ n: [1, 2] }).write("t.csv"); console.log((await bh.read("t.csv")).numRows);',
];

const CLIENT = `import json, sys
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager
manager = KernelManager(kernel_name="broadhead", kernel_spec_manager=KernelSpecManager(kernel_dirs=[sys.argv[1]]))
manager.start_kernel()
try:
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(120)
    for cell in json.loads(sys.argv[2]):
        assert client.execute_interactive(cell, timeout=120)["content"]["status"] == "ok"
finally:
    manager.shutdown_kernel()
`;

const SHIM_SCRIPT = "import pyarrow as pa, broadhead.compute as bc; print(bc.add(pa.array([1, None]), 2).to_pylist())";

const gitUrl = `git+${pathToFileURL(root).href.replace(/\/$/, "")}`;
const commit = run(root, "git", "rev-parse", "HEAD");

function packed(extension, ...command) {
  run(root, ...command);
  return join(
    scratch,
    readdirSync(scratch).find((name) => name.endsWith(extension)),
  );
}

const FROM_ARCHIVES = {
  engine: () => [packed(".tgz", "npm", "pack", "--pack-destination", scratch)],
  shim: () => {
    // pip leaves a build folder beside the source.
    const source = join(scratch, "shim");
    cpSync(join(root, "python-shim"), source, { recursive: true, dereference: true });
    return packed(".whl", venvPython, "-m", "pip", "wheel", "--no-deps", "-w", scratch, source);
  },
};

const FROM_GIT = {
  engine: () => ["--allow-git=root", `${gitUrl}#${commit}`],
  shim: () => `${gitUrl}@${commit}#subdirectory=python-shim`,
};

/** The steps of docs/install.md, each of which needs those before it. */
function testInstalling(name, { engine, shim, variables, base = basePython(10), pyarrow = "pyarrow" }) {
  const { attempt, run } = shell(variables);
  const project = join(scratch, name);
  const environment = join(scratch, `python for ${name}`);
  const python = join(environment, "bin/python");
  const broadhead = (...args) => run(project, "npx", "--no", "--", "broadhead", ...args);
  const addon = join(project, "node_modules/broadhead/build/Release/broadhead.node");

  test("the package installs, computes and has types", () => {
    mkdirSync(project);
    writeFileSync(join(project, "package.json"), JSON.stringify({ type: "module" }));
    writeFileSync(join(project, "use.ts"), SCRIPT);
    run(project, "npm", "install", "--no-audit", "--no-fund", ...engine());
    const runsScripts = Number.parseInt(run(project, "npm", "--version"), 10) < 12;
    assert.equal(existsSync(addon), runsScripts);
    broadhead("build");
    run(project, "npx", "--no", "--", "tsc", "--strict", "--module", "nodenext", "--target", "es2023", "use.ts");
    assert.equal(run(project, "node", "use.js"), "8");
  });

  test("without its addon, the package names a command that builds it", () => {
    rmSync(addon);
    const [, advice] = /^Error: .* Run `(.*?)`/m.exec(attempt(project, "node", "use.js").stderr);
    run(project, ...advice.split(" "));
    assert.equal(run(project, "node", "use.js"), "8");
  });

  test("the kernel runs both languages, with only pyarrow and IPython in the user's Python", () => {
    run(scratch, base, "-m", "venv", environment);
    run(scratch, python, "-m", "pip", "install", "--no-compile", pyarrow, "ipython");
    // Installing the kernel builds an addon that is missing.
    rmSync(addon);
    broadhead("install", "--prefix", environment);
    const kernels = join(environment, "share/jupyter/kernels");
    assert.equal(run(project, venvPython, "-c", CLIENT, kernels, JSON.stringify(CELLS)), `${environment}\n12\n2`);
  });

  test("the shim installs and finds the engine, or says how to get it", () => {
    rmSync(join(environment, "share/jupyter"), { recursive: true, force: true });
    run(scratch, python, "-m", "pip", "install", shim());
    assert.equal(run(project, python, "-c", SHIM_SCRIPT), "[3, None]");
    const { status, stderr } = attempt(scratch, python, "-c", SHIM_SCRIPT);
    assert.equal(status, 1);
    assert.match(stderr, /npm install/);
  });
}

describe("from a tarball and a wheel", () => testInstalling("archives", FROM_ARCHIVES));

const noMicromamba = !succeeds("micromamba", "--version") && "needs micromamba, to install from conda-forge";

// Where the next suite runs, it tries the git URL, which builds everything twice.
if (noMicromamba) describe("from a git URL", () => testInstalling("git", FROM_GIT));

describeUnless(noMicromamba, "with Node 26 that shares libuv, npm 12, and the oldest Python and pyarrow", () => {
  // Not every program in a conda environment works below a folder with a space in its name.
  const prefix = join(mkdtempSync(join(tmpdir(), "broadhead-conda-")), "environment");
  // A user's `nodedir` setting would build against another Node's headers.
  const variables = { PATH: join(prefix, "bin") + delimiter + env.PATH, npm_config_nodedir: prefix };
  const { attempt, run } = shell(variables);

  beforeAll(() => {
    const packages = ["nodejs=26", `python=${oldest("Python")}`];
    run(scratch, "micromamba", "create", "--yes", "--prefix", prefix, "--channel", "conda-forge", ...packages);
    run(scratch, "npm", "install", "--global", "--prefix", prefix, "npm@12");
    assert.match(run(scratch, "npm", "--version"), /^12\./);
    assert.equal(run(scratch, "node", "--print", "process.config.variables.node_shared_libuv"), "true");
    assert.ok(!existsSync(join(prefix, "include/node/uv.h")));
  });
  afterAll(() => rmSync(join(prefix, ".."), { recursive: true }));

  const pyarrow = `pyarrow==${oldest("pyarrow")}`;
  testInstalling("git", { ...FROM_GIT, variables, base: join(prefix, "bin/python"), pyarrow });

  test("cells import local files, and again after an edit, without a warning", () => {
    const folder = join(scratch, "notebook");
    mkdirSync(folder);
    const files = {
      "top.ts": 'import { n } from "./n.cjs"; import list from "./list.json"; export const sum: number = n + list[0]',
      "n.cjs": 'exports.n = require("./inner.cjs")',
      "inner.cjs": "module.exports = 1",
      "list.json": "[10]",
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    run(folder, "node", join(root, "dist/src/cli/main.js"), "install", "--prefix", folder, "--python", venvPython);
    const load = 'import { sum } from "./top"; console.log(sum);';
    const cells = JSON.stringify([load, 'require("fs").writeFileSync("list.json", "[20]");', load]);
    const { stdout, stderr } = attempt(folder, venvPython, "-c", CLIENT, join(folder, "share/jupyter/kernels"), cells);
    assert.deepEqual({ stdout, stderr }, { stdout: "11\n21\n", stderr: "" });
  });
});

describe("the oldest versions that the manual states", () => {
  test("the shim asks for the same", () => {
    const project = readFileSync(join(root, "python-shim/pyproject.toml"), "utf8");
    assert.ok(project.includes(`"pyarrow>=${oldest("pyarrow")}"`));
    assert.ok(project.includes(`requires-python = ">=${oldest("Python")}"`));
  });

  const isTooNew = succeeds(venvPython, "-c", "import sys; sys.exit(sys.version_info < (3, 14))");
  testUnless(
    isTooNew && "they have no wheels for the Python in .venv",
    "pyarrow and DuckDB pass the tests of files",
    () => {
      const packages = join(scratch, "oldest");
      const pins = ["pyarrow", "DuckDB"].map((name) => `${name}==${oldest(name)}`);
      run(scratch, venvPython, "-m", "pip", "install", "--no-compile", "--no-deps", "--target", packages, ...pins);
      const before = shell({ PYTHONPATH: packages });
      const version = before.run(root, venvPython, "-c", "import pyarrow; print(pyarrow.__version__)");
      assert.equal(version, `${oldest("pyarrow")}.0.0`);
      before.run(
        root,
        venvPython,
        "-m",
        "pytest",
        "-q",
        "--tb=short",
        ...filesIn(["python-shim/tests"], /test_files\w*\.py$/),
      );
    },
  );
});
