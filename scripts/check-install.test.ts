// Installs the package and the shim outside the checkout, as a user would, and uses them.
// The git URL is this repository's last commit. BROADHEAD_PYTHON chooses the user's Python, and PATH the Node.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, describe, test } from "vitest";
import { basePython } from "./prerequisites.js";
import { root, venvPython } from "./shell.js";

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

const attempt = (cwd, program, ...args) => spawnSync(program, args, { cwd, env, encoding: "utf8" });

function run(cwd, program, ...args) {
  const { status, stdout, stderr, error } = attempt(cwd, program, ...args);
  assert.equal(status, 0, `${program} ${args.join(" ")}\n${error ?? ""}${stdout}${stderr}`);
  return stdout.trim();
}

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

const ROUTES = {
  "a tarball and a wheel": {
    engine: () => packed(".tgz", "npm", "pack", "--pack-destination", scratch),
    shim: () => {
      // pip leaves a build folder beside the source.
      const source = join(scratch, "shim");
      cpSync(join(root, "python-shim"), source, { recursive: true, dereference: true });
      return packed(".whl", venvPython, "-m", "pip", "wheel", "--no-deps", "-w", scratch, source);
    },
  },
  "a git URL": {
    engine: () => `${gitUrl}#${commit}`,
    shim: () => `${gitUrl}@${commit}#subdirectory=python-shim`,
  },
};

for (const [name, { engine, shim }] of Object.entries(ROUTES)) {
  describe(`from ${name}`, () => {
    const project = join(scratch, name);
    const environment = join(scratch, `python for ${name}`);
    const python = join(environment, "bin/python");

    test("the package installs, computes and has types", () => {
      mkdirSync(project);
      writeFileSync(join(project, "package.json"), JSON.stringify({ type: "module" }));
      writeFileSync(join(project, "use.ts"), SCRIPT);
      run(project, "npm", "install", "--no-audit", "--no-fund", engine());
      run(project, "npx", "--no", "--", "tsc", "--strict", "--module", "nodenext", "--target", "es2023", "use.ts");
      assert.equal(run(project, "node", "use.js"), "8");
    });

    test("the kernel runs both languages, with only pyarrow and IPython in the user's Python", () => {
      run(scratch, basePython(10), "-m", "venv", environment);
      run(scratch, python, "-m", "pip", "install", "--no-compile", "pyarrow", "ipython");
      run(project, "npx", "--no", "--", "broadhead", "install", "--prefix", environment);
      const kernels = join(environment, "share/jupyter/kernels");
      assert.equal(run(project, venvPython, "-c", CLIENT, kernels, JSON.stringify(CELLS)), `${environment}\n12`);
    });

    test("the shim installs and finds the engine, or says how to get it", () => {
      rmSync(join(environment, "share/jupyter"), { recursive: true, force: true });
      run(scratch, python, "-m", "pip", "install", shim());
      assert.equal(run(project, python, "-c", SHIM_SCRIPT), "[3, None]");
      const { status, stderr } = attempt(scratch, python, "-c", SHIM_SCRIPT);
      assert.equal(status, 1);
      assert.match(stderr, /npm install/);
    });

    test("without its addon, as when npm skips install scripts, the package says what to run", () => {
      rmSync(join(project, "node_modules/broadhead/build"), { recursive: true });
      assert.match(attempt(project, "node", "use.js").stderr, /npm rebuild broadhead/);
    });
  });
}
