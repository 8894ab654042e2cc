// Writes bundle/: all that conformance, the engine's tests and the benchmark need on a host without a network.

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fail, filesIn, root } from "./shell.js";

const LIMIT_MB = 30;
const TARGETS = ["broadhead", "capsules"];
const COPIED = [
  "package.json",
  "data",
  "dist/src",
  "dist/bench",
  "dist/codecs",
  "native",
  "shaders",
  "python-shim",
  "bench",
  "test",
  "scripts",
  "vitest.config.ts",
];
/** Tests that need Jupyter, IPython, Polars or a checkout. */
const LEFT_OUT = [
  "test/kernel",
  "test/scripts",
  "test/cli",
  "test/manual",
  "test/release",
  "python-shim/tests/test_dask.py",
  "python-shim/tests/test_manual.py",
  "test/python/embedded.test.ts",
  "test/python/shared-memory.test.ts",
];
/** Dependencies of the Jupyter kernel and of the build alone, and vitest's compiler of style sheets. */
const UNUSED_PACKAGES = /^(typescript|zeromq|acorn|vega|vega-lite|node-gyp|lightningcss|@types\/.*)$/;
const UNUSED_FILES = /(\.map|\.md|\.pyc|\.egg-info|__pycache__)$/;
/** Only the tests run from their TypeScript. */
const UNUSED_TYPESCRIPT = /^(?!test\/|vitest\.config).*\.[cm]?ts$/;

const README = `# Broadhead's test bundle

Needs Node 20, g++, and Python with pyarrow and numpy. Set \`BROADHEAD_PYTHON\` if that Python is not \`python3\`.
Conformance needs pyarrow 27: an older one cannot judge some functions, and answers others differently. Run these in this folder.

| To run | Command |
|---|---|
| First, the step of installing that makes the engine's bytecode | \`node --input-type=module -e '(await import("#src/loader.js")).keepBytecode()'\` |
| Conformance on the GPU, and under Metal's limits | \`node test/conformance/run.js --device cuda,cuda-strict\` |
| The same on every type | add \`--every-type\`, or \`--full --shard 1/4\` for a part of the whole matrix |
| The engine's JavaScript tests | \`tar xzf vitest.tar.gz && node scripts/test.js javascript\` |
| The shim's tests, if pytest is there | \`node scripts/test.js python\` |
| The benchmark | \`node dist/bench/run.js --out results\` |
| Whole queries, if DuckDB, Polars and tpchgen-cli are there | \`node dist/bench/run.js tpch --scale 10 --out results\`, and the same with \`events\` |

Python packages that pip installed with \`--target FOLDER\` need FOLDER on \`PYTHONPATH\`, and tpchgen-cli needs FOLDER/bin
on \`PATH\`.

Each of the two \`run.js\` lists its options under \`--help\`. To publish the benchmark, take results.json to a checkout and
run \`npm run bench -- --from results.json --publish NAME\`, or for whole queries
\`npm run bench -- tpch --from tpch.json --publish NAME\`.

The addon was built for ${process.platform} on ${process.arch}. If it does not load, \`sh build-addon.sh\` builds it for a Linux host.
`;

const bundle = join(root, "bundle");
const readJson = (path) => JSON.parse(readFileSync(join(root, path), "utf8"));

function copy(from, to = from) {
  const isUsed = (path) => !UNUSED_FILES.test(path) && !UNUSED_TYPESCRIPT.test(path) && !LEFT_OUT.includes(path);
  const filter = (path) => isUsed(relative(root, path));
  cpSync(from.startsWith("/") ? from : join(root, from), join(bundle, to), {
    recursive: true,
    dereference: true,
    filter,
  });
}

/** A package that lies inside another's folder comes with it, but what it needs may not. */
function packagesUsed(folder = ".", found = new Set()) {
  const { dependencies, optionalDependencies } = readJson(join(folder, "package.json"));
  for (const name of Object.keys({ ...dependencies, ...optionalDependencies })) {
    const path = [join(folder, "node_modules", name), join("node_modules", name)].find((each) =>
      existsSync(join(root, each)),
    );
    if (path && !UNUSED_PACKAGES.test(name) && !found.has(path)) packagesUsed(path, found.add(path));
  }
  return found;
}

/** node-gyp needs make and a download, so the compiler is called directly, on what node-gyp's makefile lists. */
function buildCommand(target) {
  const makefile = readFileSync(join(root, `build/${target}.target.mk`), "utf8");
  const sources = [...makefile.matchAll(/\$\(TARGET\)\/(native\/\S+)\.o/g)].map(([, stem]) => `${stem}.cc`);
  const defines = new Set(makefile.match(/'-D(NAPI|NODE_A|NODE_GYP|BROADHEAD)[^']*'/g));
  const flags =
    "-O2 -std=c++20 -shared -fPIC -pthread -fvisibility=hidden -Iinclude/node -Inode_modules/node-addon-api";
  const present = sources.filter((path) => existsSync(join(root, path)));
  return `g++ ${flags} ${[...defines, ...present].join(" ")} -ldl -o build/Release/${target}.node`;
}

/** Vitest's native compiler alone is three times the size of the rest, so vitest travels compressed. */
function packVitest() {
  const packages = ["node_modules/vitest", ...packagesUsed("node_modules/vitest")];
  execFileSync("tar", ["czhf", join(bundle, "vitest.tar.gz"), "--exclude=*.map", ...packages], { cwd: root });
}

rmSync(bundle, { recursive: true, force: true });
mkdirSync(bundle);
for (const path of [...COPIED, ...packagesUsed(), ...TARGETS.map((target) => `build/Release/${target}.node`)])
  copy(path);
packVitest();
const [, nodeFolder] = readFileSync(join(root, "build/config.gypi"), "utf8").match(/"nodedir": "(.*)"/);
for (const header of ["node_api.h", "node_api_types.h", "js_native_api.h", "js_native_api_types.h"]) {
  copy(join(nodeFolder, "include/node", header), join("include/node", header));
}
writeFileSync(
  join(bundle, "build-addon.sh"),
  ["set -e", 'cd "$(dirname "$0")"', ...TARGETS.map(buildCommand), ""].join("\n"),
);
// The tests' mock of Metal is compiled against these headers and linked with the addon's objects.
copy("build/Release/obj.target/broadhead");
writeFileSync(join(bundle, "build/config.gypi"), JSON.stringify({ variables: { nodedir: "." } }));
writeFileSync(join(bundle, "README.md"), README);

const megabytes = filesIn(["bundle"]).reduce((sum, path) => sum + statSync(join(root, path)).size / 1e6, 0);
if (megabytes > LIMIT_MB) fail(`bundle/ is ${megabytes.toFixed(1)} MB, over its limit of ${LIMIT_MB}.`);
console.log(`Wrote bundle/, ${megabytes.toFixed(1)} MB. Its README.md says how to run it.`);
