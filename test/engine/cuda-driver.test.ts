// The CUDA device over a mock of the driver and of NVRTC: their errors, the choice of a compiler, and the pool.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, test } from "vitest";
import { digest } from "#src/device/digest.js";
import { root } from "../../scripts/shell.js";
import { written } from "../parquet/files.js";
import { builtOnce } from "../support/built-once.js";
import { whyAbsent } from "../support/devices.js";
import { describeUnless } from "../support/skip.js";

const folder = mkdtempSync(join(tmpdir(), "broadhead-cuda-"));
afterAll(() => rmSync(folder, { recursive: true }));

const files = written("long-pages");

function install(major, place, name) {
  const source = join(root, "python-shim/tests/mock_cuda.cc");
  const flags = ["-std=c++17", "-shared", "-fPIC", `-DNVRTC_MAJOR=${major}`, source];
  const built = builtOnce(digest(readFileSync(source), String(major)), (path) =>
    execFileSync("c++", [...flags, "-o", path]),
  );
  mkdirSync(join(folder, place), { recursive: true });
  copyFileSync(built, join(folder, place, name));
}

/** `pythons` names the environments on the PATH, by the NVRTC that pip has put in each. */
function run(code, env = {}, pythons = ["12"]) {
  const input = `
    import { readFileSync } from "node:fs";
    import * as bh from "broadhead";
    import { openCuda } from "#src/device/cuda.js";
    import { tryToKeep } from "#src/device/disk-cache.js";
    import { verdictPath } from "#src/device/self-check.js";
    const warnings = [];
    process.on("warning", ({ message }) => warnings.push(message));
    const value = await (async () => { ${code} })().catch(({ kind, message }) => ({ kind, message }));
    setImmediate(() => console.log(JSON.stringify({ value, warnings })));`;
  const settings = {
    LD_LIBRARY_PATH: join(folder, "driver"),
    PATH: [...pythons.map((name) => join(folder, name, "bin")), process.env.PATH].join(":"),
    BROADHEAD_DEVICE: "auto",
    BROADHEAD_CACHE: join(folder, "cache"),
    BROADHEAD_CALIBRATION: join(folder, "none.json"),
    NODE_NO_WARNINGS: "1",
    ...env,
  };
  const options = { cwd: root, input, encoding: "utf8", env: { ...process.env, ...settings } };
  return JSON.parse(execFileSync(process.execPath, ["--input-type=module"], options));
}

/** The second use of a column is worth its upload. */
const SUMS = "const x = bh.array(new Float64Array(2 ** 20).fill(1)); return [x.sum(), x.sum(), x.sum()];";
const RIGHT = [2 ** 20, 2 ** 20, 2 ** 20];

const COMPILES = `
  const { compiler } = openCuda();
  compiler.compile([""], [${JSON.stringify(join(folder, "code"))}]);
  return compiler.identity.replace(/ -default.* -w/, "") + " " + readFileSync(${JSON.stringify(join(folder, "code"))});`;

const obstacle = (process.platform !== "linux" && "needs Linux") || (!whyAbsent("cuda") && "a real NVRTC is installed");

describeUnless(obstacle, "over a mock driver", () => {
  beforeAll(() => {
    install(12, "driver", "libcuda.so.1");
    install(12, "12/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib", "libnvrtc.so.12");
    install(13, "13/lib/python3.11/site-packages/nvidia/cu13/lib", "libnvrtc.so.13");
  });

  test.each([700, 702])("after a launch fails with %i, the CPU answers, with one warning", (status) => {
    const { value, warnings } = run(`tryToKeep(verdictPath(openCuda()), ""); ${SUMS}`, { MOCK_LAUNCH: status });
    assert.deepEqual(value, RIGHT);
    assert.equal(warnings.length, 1);
    assert.match(warnings[0], new RegExp(`using the CPU, because cuda failed: .*launching a kernel.*\\(${status}\\)`));
  });

  test("a driver that does not match its kernel module is named with the remedy, and an absent GPU is not", () => {
    const { value, warnings } = run(SUMS, { MOCK_INIT: 803 });
    assert.deepEqual(value, RIGHT);
    assert.match(warnings.join(), /cuda cannot start: .*\(803\).*Restart the machine/);
    assert.deepEqual(run(SUMS, { MOCK_INIT: 100 }), { value: RIGHT, warnings: [] });
  });

  test("pip's NVRTC is found, and the one that knows the GPU and suits the driver is taken", () => {
    const taken = (MOCK_ARCHITECTURE, pythons, MOCK_DRIVER = 13) =>
      run(COMPILES, { MOCK_ARCHITECTURE, MOCK_DRIVER }, pythons).value;
    assert.equal(taken(86, ["13", "12"]), "NVRTC 13.0 -arch=sm_86 CUBIN");
    assert.equal(taken(86, ["13", "12"], 12), "NVRTC 12.0 -arch=sm_86 CUBIN");
    assert.equal(taken(70, ["13", "12"]), "NVRTC 12.0 -arch=sm_70 CUBIN");
    assert.equal(taken(120, ["12", "13"]), "NVRTC 13.0 -arch=sm_120 CUBIN");
    assert.equal(taken(120, ["12"]), "NVRTC 12.0 -arch=compute_89 PTX");
    assert.match(taken(70, ["13"]).message, /NVRTC 13.0 cannot .* capability 7.0 .*nvidia-cuda-nvrtc-cu12/);
    assert.match(taken(61, ["12"]).message, /needs compute capability 7.0 or later.* has 6.1/);
  });

  test("bytes reach the GPU and come back, in any number of stages", () => {
    const { value } = run(`
      const { HostMemory } = await import("#src/device/host-memory.js");
      const gpu = openCuda();
      return [100, 2 ** 16 + 1, 2 ** 21, 20_000_003].map((size) => {
        const bytes = Buffer.alloc(size, "a text of a prime length, 29.");
        return bytes.equals(gpu.detach(gpu.attach(HostMemory.wrap(bytes))).bytes(0, size));
      });`);
    assert.deepEqual(value, [true, true, true, true]);
  });

  test.each(["long", "short"])("other threads upload the %s pages of a Parquet file as they read them", (stem) => {
    const { value } = run(`
      const { onDevice } = await import("#src/device/current.js");
      const { readFooter } = await import("#src/io/parquet/footer/footer.js");
      const { columnNodes } = await import("#src/io/parquet/footer/schema.js");
      const { PageLoader } = await import("#src/io/parquet/pages.js");
      const { StoredFile, withFiles } = await import("#src/io/parquet/stored-file.js");
      return withFiles((files) => {
        const { schema, rowGroups } = readFooter(files, new StoredFile(${JSON.stringify(join(files, `${stem}.parquet`))}));
        const chunks = rowGroups.map(({ chunks: [chunk], rows }) => ({ chunk, rows }));
        const load = () => new PageLoader().take(files, { leaf: columnNodes(schema)[0].leaf, chunks });
        const [host, gpu] = [load().bytes, onDevice(openCuda(), load).bytes];
        return [gpu.isOnHost, host.size > 700_000 * 8, Buffer.compare(gpu.bytes(), host.bytes())];
      });`);
    assert.deepEqual(value, [false, true, 0]);
  });

  test("the pool gives freed memory back once it is idle", () => {
    const { value } = run(`
      const { heldBytes } = (await import("#src/device/addon.js")).addonPart("cuda");
      let tick;
      const timer = { unref: () => timer, refresh: () => timer };
      globalThis.setTimeout = (callback) => ((tick = callback), timer);
      const gpu = openCuda();
      const [kept, freed] = [gpu.allocate(2 ** 20), gpu.allocate(2 ** 22)];
      freed.free();
      return [() => {}, () => {}, () => kept.free()].map((step) => (step(), tick(), heldBytes() / 2 ** 20));`);
    assert.deepEqual(value, [5, 1, 0]);
  });

  test("BROADHEAD_GPU_MEMORY bounds the pool, whose idle blocks make room", () => {
    const code = `
      const gpu = openCuda();
      gpu.allocate(2 ** 22).free();
      const held = gpu.allocate(3 * 2 ** 21);
      try { gpu.allocate(2 ** 22); } catch ({ kind }) { return [gpu.capacity, held.size, kind]; }`;
    assert.deepEqual(run(code, { BROADHEAD_GPU_MEMORY: 2 ** 23 }).value, [2 ** 23, 3 * 2 ** 21, "memory"]);
    assert.match(run(SUMS, { BROADHEAD_GPU_MEMORY: "4GB" }).warnings.join(), /BROADHEAD_GPU_MEMORY is "4GB"/);
  });
});
