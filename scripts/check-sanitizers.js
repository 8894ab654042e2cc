// Runs the tests of native code, and then conformance, with the addon and the CPU kernels under AddressSanitizer and
// UBSan. The arguments go to conformance.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { secondRoot } from "./second-root.js";
import { fail, run, venvPython, vitest } from "./shell.js";

const FLAGS = "-O1 -g1 -fsanitize=address,undefined,float-cast-overflow -DBROADHEAD_SANITIZE";
const TESTS = ["arrow/c-data", "arrow/malformed", "python/requests", "engine/workers", "parquet/fuzz"];
/** Sums one value more than its column has. */
const OVERRUN = `
  import * as bh from "broadhead";
  import { oneChunk } from "#src/arrow/data.js";
  import { columnData, wrapColumn } from "#src/frame/column.js";
  const [data] = columnData(bh.array(new Float64Array(9))).chunks;
  wrapColumn(oneChunk({ ...data, length: 10 })).sum();`;

const compiler = process.env.CXX || "c++";
const runtimes = ["libasan.so", "libubsan.so"].map((name) =>
  execFileSync("sh", ["-c", `${compiler} -print-file-name=${name}`], { encoding: "utf8" }).trim(),
);
if (!runtimes.every(existsSync)) fail(`${compiler} has no libasan.so or libubsan.so. This check needs g++ on Linux.`);

const copy = secondRoot("sanitized");
// AddressSanitizer refuses a library that is loaded with this flag.
mkdirSync(join(copy, "site"), { recursive: true });
writeFileSync(join(copy, "site/sitecustomize.py"), "import os\ndel os.RTLD_DEEPBIND\n");

// The flags come last, to outrank the build's own. The compiler itself needs no watching.
const CXX = join(copy, "c++");
writeFileSync(CXX, `#!/bin/sh\nunset LD_PRELOAD\nexec ${compiler} "$@" ${FLAGS}\n`, { mode: 0o755 });
const node = (args, env) => run(process.execPath, args, { cwd: copy, env });
if (!(await node(["scripts/build.js", "addon"], { CXX }))) fail("The addon did not build with the sanitizers.");

// Snappy loads words from any address, on the processors that allow it.
const suppressions = join(copy, "suppressions");
writeFileSync(suppressions, "alignment:codecs/snappy/\n");

const env = {
  CXX,
  LD_PRELOAD: runtimes.join(" "),
  // Node and Python leave their memory to the system at exit. New blocks are filled with junk, as the pool's may be.
  ASAN_OPTIONS: "detect_leaks=0:allocator_may_return_null=1:max_malloc_fill_size=1048576",
  UBSAN_OPTIONS: `halt_on_error=1:print_stacktrace=1:suppressions="${suppressions}"`,
  PYTHONPATH: join(copy, "site"),
  ARROW_DEFAULT_MEMORY_POOL: "system",
  BROADHEAD_CACHE: join(copy, "cache"),
  BROADHEAD_DEVICE: "cpu",
  BROADHEAD_TEST_DEVICE: "cpu",
  BROADHEAD_PYTHON: venvPython,
  // Shared memory is one mapping, in which an overrun goes unseen.
  BROADHEAD_BRIDGE: "embedded",
};
const planted = { cwd: copy, env: { ...process.env, ...env }, input: OVERRUN, encoding: "utf8" };
const { stderr } = spawnSync(process.execPath, ["--input-type=module"], planted);
if (!stderr.includes("heap-buffer-overflow")) fail(`The sanitizers missed a planted overrun.\n${stderr}`);

const passed = [
  await vitest(
    TESTS.map((name) => `test/${name}.test.ts`),
    { cwd: copy, env },
  ),
  await node(["--import=./test/support/exact-imports.js", "test/conformance/run.js", ...process.argv.slice(2)], env),
];
if (passed.includes(false)) fail("\nFailed under the sanitizers.");
